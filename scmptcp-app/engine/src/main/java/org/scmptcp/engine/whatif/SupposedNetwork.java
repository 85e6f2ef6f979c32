package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.network.ClosedLinks;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;

/**
 * A snapshot's network after some drains and failures, as a policy would see it. Its links begin with no load, and are
 * narrower by the traffic that is not steered.
 */
final class SupposedNetwork implements NetworkView {
    /** Those in force, and then the supposed ones. */
    private final List<Drain> drains;
    private final Topology topology;
    private final ShortestPaths shortestPaths;
    private final LoadModel load;

    /** A failure is given as the drain of the same switch or link. */
    SupposedNetwork(Snapshot snapshot, List<Drain> newDrains, List<Drain> failures) {
        drains = Stream.concat(snapshot.drains.stream(), newDrains.stream()).collect(toList());
        Topology left = failures.isEmpty() ? snapshot.whole : without(snapshot.whole, failures);
        Map<Port, Double> narrowedBps = new HashMap<>();
        snapshot.unsteeredBps.forEach((link, bps) -> {
            double capacityBps = snapshot.whole.capacityBps(link.src());
            narrowedBps.put(link.src(), Math.max(capacityBps - bps, capacityBps * LinkLoad.MIN_OPEN_SHARE));
        });
        Set<Link> closed = ClosedLinks.of(left, drains, snapshot.outlook);
        topology = left.withFigures(narrowedBps, Map.of(), Map.of()).closing(closed);
        shortestPaths = new ShortestPaths(topology);
        load = new LoadModel(snapshot.settings.thresholds());
        load.setTopology(topology);
    }

    /** A failed switch stays, without links or hosts, so that switches keep their numbers. */
    private static Topology without(Topology whole, List<Drain> failures) {
        Topology.Builder left = new Topology.Builder();
        whole.switches().forEach(left::addSwitch);
        whole.edges().stream().filter(edge -> failures.stream().noneMatch(failure -> failure.covers(edge.link())))
                .forEach(edge -> left.addLink(edge.link(), edge.delayMs())
                        .setCapacity(edge.link().src(), whole.capacityBps(edge.link().src())));
        whole.hostPorts().stream().filter(port -> failures.stream().noneMatch(failure -> failure.covers(port)))
                .forEach(port -> left.addHostPort(port).setCapacity(port, whole.capacityBps(port))
                        .setUpCapacity(port, whole.upBps(port)));
        return left.build();
    }

    /** As in the engine, a flow of a drained switch's own host keeps the link that it has there. */
    boolean mustLeave(Route route) {
        return !topology.carries(route) || route.links().stream().filter(topology::isClosed)
                .anyMatch(link -> drains.stream().anyMatch(drain ->
                        drain.covers(link) && !drain.covers(route.source()) && !drain.covers(route.target())));
    }

    @Override
    public long nowMs() {
        return 0;
    }

    @Override
    public Topology topology() {
        return topology;
    }

    @Override
    public ShortestPaths shortestPaths() {
        return shortestPaths;
    }

    @Override
    public LoadModel load() {
        return load;
    }
}
