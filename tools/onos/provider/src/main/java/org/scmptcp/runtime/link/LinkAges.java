package org.scmptcp.runtime.link;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.onosproject.net.DeviceId;
import org.onosproject.net.LinkKey;

/** When each link last carried a probe. It holds only links heard within the stale age. */
final class LinkAges {
    /** As on stock ONOS. */
    static final long STALE_MS = 10_000;
    static final long OVERDUE_MS = 3_000;
    /** A starved ONOS hears no probe either. So silence counts only if its switch has echoed so many meanwhile. */
    static final int ECHOES = 8;

    private final Map<LinkKey, Long> lastHeardMs = new HashMap<>();
    /** The echoes that each overdue link's far switch has given since the link was last heard. */
    private final Multiset<LinkKey> echoes = HashMultiset.create();
    private long slackMs;

    /** Lets every link be silent for so much longer, since its probes are that much rarer. */
    synchronized void setSlack(long ms) {
        slackMs = ms;
    }

    synchronized void heard(LinkKey link, long nowMs) {
        lastHeardMs.put(link, nowMs);
        echoes.setCount(link, 0);
    }

    /** The same, but only for a link that is here already. */
    synchronized void refresh(LinkKey link, long nowMs) {
        lastHeardMs.replace(link, nowMs);
        echoes.setCount(link, 0);
    }

    /** Notes that a switch has sent back a probe, and so would have passed on those that came by its links. */
    synchronized void echoed(DeviceId device, long nowMs) {
        overdue(nowMs).stream().filter(link -> link.dst().deviceId().equals(device)).forEach(echoes::add);
    }

    /**
     * Keeps only these links, which are those whose probes arrive at this node. One that is new to it, because its
     * far switch has changed masters, is aged from now.
     */
    synchronized void watch(Set<LinkKey> links, long nowMs) {
        lastHeardMs.keySet().retainAll(links);
        echoes.retainAll(links);
        links.forEach(link -> lastHeardMs.putIfAbsent(link, nowMs));
    }

    /** Returns the links whose other direction this node has not heard. */
    synchronized List<LinkKey> heardOneWay() {
        return lastHeardMs.keySet().stream()
                .filter(link -> !lastHeardMs.containsKey(LinkKey.linkKey(link.dst(), link.src())))
                .collect(Collectors.toList());
    }

    /** Returns the links that have lost a probe, and deserve more of them before they are given up. */
    synchronized List<LinkKey> overdue(long nowMs) {
        return silentSince(nowMs - OVERDUE_MS);
    }

    /** Forgets and returns the links that have been silent for too long. */
    synchronized List<LinkKey> removeStale(long nowMs) {
        List<LinkKey> stale = silentSince(nowMs - STALE_MS).stream().filter(link -> echoes.count(link) >= ECHOES)
                .collect(Collectors.toList());
        stale.forEach(lastHeardMs::remove);
        stale.forEach(echoes.elementSet()::remove);
        return stale;
    }

    private List<LinkKey> silentSince(long timeMs) {
        return lastHeardMs.entrySet().stream()
                .filter(entry -> entry.getValue() < timeMs - slackMs)
                .map(Map.Entry::getKey)
                .collect(Collectors.toList());
    }
}
