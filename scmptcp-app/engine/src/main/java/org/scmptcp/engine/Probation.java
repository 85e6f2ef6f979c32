package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Sets;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/**
 * Times the new host ports. Until a link is discovered its ports pass for host ports, and a switch that flooded by them
 * would close a loop.
 */
final class Probation {
    /** Two of ONOS's probes for links, and a margin. */
    static final long LENGTH_MS = 7000;
    /** While the controller stalls it finds no links, so a longer gap between ticks counts as this. */
    private static final long MAX_STEP_MS = 250;

    private final Context context;
    /** When each began, by the running time, oldest first. */
    private final Map<Port, Long> serving = new LinkedHashMap<>();
    private final Set<Port> settled = new HashSet<>();
    private long runningMs;
    private Long tickedAtMs;

    Probation(Context context) {
        this.context = context;
    }

    /** An operator who gives a port VLANs has said that it leads to hosts. A contact plan can say the opposite. */
    void follow(Topology topology) {
        Set<Port> candidates = Sets.filter(topology.hostPorts(), port -> !context.schedule.isLinkPort(port));
        serving.keySet().removeIf(port -> !candidates.contains(port) || topology.vlans().containsKey(port));
        settled.removeIf(port -> !candidates.contains(port));
        for (Port port : candidates) {
            if (topology.vlans().containsKey(port)) {
                settled.add(port);
            } else if (!settled.contains(port)) {
                serving.putIfAbsent(port, runningMs);
            }
        }
    }

    /** Returns the ports whose probation has just ended. */
    List<Port> tick() {
        runningMs += tickedAtMs == null ? 0 : Math.min(MAX_STEP_MS, context.nowMs() - tickedAtMs);
        tickedAtMs = context.nowMs();
        List<Port> over = serving.entrySet().stream().takeWhile(entry -> runningMs - entry.getValue() >= LENGTH_MS)
                .map(Map.Entry::getKey).collect(toList());
        over.forEach(serving::remove);
        settled.addAll(over);
        return over;
    }

    boolean isOver(Port port) {
        return settled.contains(port);
    }

    boolean isServedBy(Port port) {
        return serving.containsKey(port);
    }

    int serving() {
        return serving.size();
    }
}
