package org.scmptcp.engine.plan;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;

/** A checked, immutable plan. It says nothing of links that it does not name, or of times outside its span. */
public final class ContactPlan {
    public static final int MAX_CONTACTS = 250_000;

    private final long startMs;
    private final long endMs;
    private final List<Contact> contacts;
    private final Map<Link, List<Pass>> links = new LinkedHashMap<>();
    private final Map<HostKey, List<Pass>> hosts = new LinkedHashMap<>();
    private final SetMultimap<String, HostKey> terminals = LinkedHashMultimap.create();
    private final Map<HostKey, String> terminalOf = new HashMap<>();
    private final List<Pass> handovers = new ArrayList<>();

    private ContactPlan(long startMs, long endMs, List<Contact> contacts) {
        this.startMs = startMs;
        this.endMs = endMs;
        this.contacts = contacts;
        Map<Link, List<Contact>> byLink = new LinkedHashMap<>();
        Map<HostKey, List<Contact>> byHost = new LinkedHashMap<>();
        for (Contact contact : contacts) {
            contact.link().ifPresent(link -> byLink.computeIfAbsent(link, key -> new ArrayList<>()).add(contact));
            contact.hostKey().ifPresent(host -> {
                byHost.computeIfAbsent(host, key -> new ArrayList<>()).add(contact);
                contact.terminal().ifPresent(terminal -> {
                    terminals.put(terminal, host);
                    terminalOf.put(host, terminal);
                });
            });
        }
        byLink.forEach((link, own) -> links.put(link, passes(own)));
        byHost.forEach((host, own) -> hosts.put(host, passes(own)));
        handovers.sort(Comparator.comparingLong(Pass::toMs));
    }

    /**
     * Checks a plan, as far as that needs no network.
     *
     * @throws Refusal whose field is the entry at fault, such as {@code contacts[3]}
     */
    public static ContactPlan of(long startMs, long endMs, List<Contact> contacts) {
        PlanChecks.requireSound(startMs, endMs, contacts);
        return new ContactPlan(startMs, endMs, List.copyOf(contacts));
    }

    /**
     * Checks the plan against a network. A link that is down cannot be seen, so its two ports have to do.
     *
     * @param isPort also true of a port that is down
     * @param peer the port to which a port is linked now
     * @throws Refusal as for {@link #of}
     */
    public void requireKnown(Predicate<String> isSwitch, Predicate<Port> isPort, Function<Port, Optional<Port>> peer) {
        PlanChecks.requireKnown(contacts, isSwitch, isPort, peer);
    }

    private List<Pass> passes(List<Contact> own) {
        own.sort(Comparator.comparingLong(Contact::fromMs));
        List<Pass> passes = new ArrayList<>();
        for (int first = 0, next = 1; next <= own.size(); next++) {
            if (next == own.size() || !own.get(next - 1).isContinuedBy(own.get(next))) {
                passes.add(new Pass(own.subList(first, next)));
                first = next;
            }
        }
        passes.stream().filter(this::hasHandover).forEach(handovers::add);
        return passes;
    }

    public long startMs() {
        return startMs;
    }

    public long endMs() {
        return endMs;
    }

    public boolean covers(long timeMs) {
        return startMs <= timeMs && timeMs < endMs;
    }

    /** As they were given. */
    public List<Contact> contacts() {
        return contacts;
    }

    public Set<Link> links() {
        return Collections.unmodifiableSet(links.keySet());
    }

    public Set<HostKey> hosts() {
        return Collections.unmodifiableSet(hosts.keySet());
    }

    /** What becomes of a link that lasts to the plan's end, the plan does not say. */
    public boolean hasHandover(Pass pass) {
        return pass.toMs() > startMs && pass.toMs() < endMs;
    }

    /** The passes that have a handover after a time, the earliest first. */
    public List<Pass> handoversAfter(long timeMs) {
        return Collections.unmodifiableList(
                handovers.subList(Pass.firstAfter(handovers, Pass::toMs, timeMs), handovers.size()));
    }

    /** The link's pass that is under way at a time, or else its next. */
    public Optional<Pass> pass(Link link, long timeMs) {
        return next(links.get(link.canonical()), timeMs);
    }

    public Optional<Pass> pass(HostKey host, long timeMs) {
        return next(hosts.get(host), timeMs);
    }

    private static Optional<Pass> next(List<Pass> passes, long timeMs) {
        return Optional.ofNullable(passes)
                .map(all -> Iterables.get(all, Pass.firstAfter(all, Pass::toMs, timeMs), null));
    }

    /** Of the terminal's other access links that are up before this one ends, the one that lasts longest. */
    public Optional<Pass> successor(Pass pass) {
        return pass.first().hostKey().map(terminalOf::get).stream().flatMap(name -> terminals.get(name).stream())
                .flatMap(antenna -> pass(antenna, pass.toMs()).stream()).filter(next -> next.fromMs() < pass.toMs())
                .max(Comparator.comparingLong(Pass::toMs));
    }
}
