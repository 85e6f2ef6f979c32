package org.scmptcp.engine.balance;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;

/** Watches the traffic that we did not route on each link between switches, coarsely, and notes where it grows. */
final class CrossTraffic {
    /** Rates that differ by less than this factor are the same situation. */
    private static final double RATE_STEP = 1.5;
    private static final long NONE = step(0);

    private final Network network;
    private final Set<Link> grown = new LinkedHashSet<>();
    /**
     * How many steps of capacity are lost to TCP, the step of foreign TCP, and 1 if there is low-delay traffic. A link
     * with none of them has no entry.
     */
    private Map<Link, List<Long>> steps = Map.of();

    CrossTraffic(Network network) {
        this.network = network;
    }

    static long step(double bps) {
        return Math.round(Math.log(bps) / Math.log(RATE_STEP));
    }

    /** Looks at every link, and returns a value that is equal for equal situations. */
    Object look() {
        Map<Link, List<Long>> now = new HashMap<>();
        for (Edge edge : network.topology().edges()) {
            LinkLoad load = network.load().of(edge, Direction.FORWARD);
            long lost = load.tcpCapacityBps() < load.capacityBps()
                    ? step(load.capacityBps()) - step(load.tcpCapacityBps()) : 0;
            long guarded = load.carriesLowDelay() ? 1 : 0;
            if (lost > 0 || load.foreignTcpBps() > 0 || guarded > 0) {
                long tcp = step(load.foreignTcpBps());
                now.put(edge.link(), List.of(lost, tcp, guarded));
                List<Long> before = steps.getOrDefault(edge.link(), List.of(0L, NONE, 0L));
                if (lost > before.get(0) || tcp > before.get(1) || guarded > before.get(2)) {
                    grown.add(edge.link());
                }
            }
        }
        steps = now;
        grown.retainAll(now.keySet());
        return now;
    }

    /** Takes the next of the links where it has grown. */
    Optional<Link> nextGrown() {
        Optional<Link> next = grown.stream().findFirst();
        next.ifPresent(grown::remove);
        return next;
    }

    void forgetGrown() {
        grown.clear();
    }
}
