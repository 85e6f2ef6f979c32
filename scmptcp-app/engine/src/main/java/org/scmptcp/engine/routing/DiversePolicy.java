package org.scmptcp.engine.routing;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/**
 * The policies that spread a connection's subflows by the topology alone. They ignore load, and ask for no subflows.
 *
 * <p>The first subflow gets the plain route. Each later one gets, of the loop-free paths that no sibling has, the one
 * with the fewest links of certain siblings, then the shortest. They differ in which siblings those are. Once every
 * path has a subflow, the paths are given out again in turn.
 */
public final class DiversePolicy implements RoutingPolicy {
    /** The next shortest path for each subflow, however much it overlaps the others. */
    public static final RoutingPolicy K_SHORTEST = new DiversePolicy(siblings -> List.of());
    /** The shortest path without a sibling's links, or with as few as can be. */
    public static final RoutingPolicy DISJOINT = new DiversePolicy(siblings -> siblings);
    /** The Simple Multipath OpenFlow Controller: least overlap with the primary path, which is the oldest subflow's. */
    public static final RoutingPolicy SMOC =
            new DiversePolicy(siblings -> siblings.stream().limit(1).collect(toList()));

    private final UnaryOperator<List<Route>> avoided;

    private DiversePolicy(UnaryOperator<List<Route>> avoided) {
        this.avoided = avoided;
    }

    @Override
    public Optional<RoutePlan> plan(RouteRequest request, NetworkView network) {
        Topology topology = network.topology();
        int source = topology.indexOf(request.source());
        int target = topology.indexOf(request.target());
        BitSet shunned = new BitSet();
        // A route serves both directions, so a link is shared whichever way a sibling crosses it.
        avoided.apply(request.siblings()).forEach(sibling -> edges(topology, sibling).forEach(edge -> {
            shunned.set(edge.index());
            shunned.set(edge.reverseIndex());
        }));
        List<List<Edge>> used = request.siblings().stream()
                .filter(sibling -> topology.indexOf(sibling.source()) == source
                        && topology.indexOf(sibling.target()) == target
                        && sibling.links().stream().allMatch(link -> topology.edge(link).isPresent()))
                .map(sibling -> edges(topology, sibling)).collect(toList());
        return new UnusedPathSearch(topology, source, target, shunned).find(used)
                .or(() -> used.stream().min(Comparator.comparingInt(path -> Collections.frequency(used, path))))
                .map(path -> Route.of(request.source(), Lists.transform(path, Edge::link), request.target()))
                .map(route -> RoutePlan.of(request.choose(route, network.load()), List.of()));
    }

    /** A sibling that awaits repair may have links that are gone. */
    private static List<Edge> edges(Topology topology, Route route) {
        return route.links().stream().flatMap(link -> topology.edge(link).stream()).collect(toList());
    }
}
