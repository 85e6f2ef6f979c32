package org.scmptcp.engine.routing;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.MinHeap;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/**
 * For traffic that asks for low delay, whatever the policy in force: a path of least configured delay, and no further
 * subflows.
 *
 * <p>A lattice has many such paths, and a network without configured delays has no others. Dijkstra's search over just
 * their links takes the one with the fewest bottlenecks, and then the fewest hops. A link that such traffic uses
 * already counts a little less, which leaves more links to bulk.
 */
public final class QuickestPolicy implements RoutingPolicy {
    /** Sums of the same delays in another order differ by less. */
    private static final double TIE_MS = 1e-6;
    /** In hops. */
    private static final double BOTTLENECK_COST = 1e6;
    private static final double SHARED_COST = 0.999;

    @Override
    public Optional<RoutePlan> plan(RouteRequest request, NetworkView network) {
        int from = network.topology().indexOf(request.source());
        int to = network.topology().indexOf(request.target());
        return (from < 0 || to < 0 ? Optional.<List<Link>>empty() : search(network, from, to))
                .map(links -> Route.of(request.source(), links, request.target()))
                .map(route -> RoutePlan.of(request.choose(route, network.load()), List.of()));
    }

    private static Optional<List<Link>> search(NetworkView network, int from, int to) {
        Topology topology = network.topology();
        double[] leftMs = network.shortestPaths().leastDelaysMs(to);
        if (Double.isInfinite(leftMs[from])) {
            return Optional.empty();
        }
        double[] costs = new double[leftMs.length];
        Arrays.fill(costs, Double.POSITIVE_INFINITY);
        costs[from] = 0;
        Edge[] reachedBy = new Edge[leftMs.length];
        MinHeap heap = new MinHeap();
        for (heap.add(from, 0); heap.leastKey() < costs[to];) {
            int at = heap.removeLeast();
            for (Edge edge : topology.outgoing(at)) {
                double through = costs[at] + cost(network, edge);
                if (edge.delayMs() + leftMs[edge.to()] <= leftMs[at] + TIE_MS && through < costs[edge.to()]) {
                    costs[edge.to()] = through;
                    reachedBy[edge.to()] = edge;
                    heap.add(edge.to(), through);
                }
            }
        }
        List<Link> backwards = new ArrayList<>();
        for (Edge edge = reachedBy[to]; edge != null; edge = reachedBy[edge.from()]) {
            backwards.add(edge.link());
        }
        return Optional.of(Lists.reverse(backwards));
    }

    private static double cost(NetworkView network, Edge edge) {
        LinkLoad forth = network.load().of(edge, Direction.FORWARD);
        boolean full = forth.isBottleneck() || network.load().of(edge, Direction.REVERSE).isBottleneck();
        return (full ? BOTTLENECK_COST : 0) + (forth.carriesLowDelay() ? SHARED_COST : 1);
    }
}
