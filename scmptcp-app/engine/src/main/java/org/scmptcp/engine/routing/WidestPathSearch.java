package org.scmptcp.engine.routing;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HopCounts;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Topology;

/**
 * Finds the widest path between two switches among those at most a few hops longer than the shortest.
 *
 * <p>The paper lists all such paths, which on a lattice can be millions. This search gives the same answer by dynamic
 * programming over (switch, hops so far), keeping only states from which the target is still within reach. A switch
 * is in at most {@code extraHops + 1} states, so a search takes O(extraHops x links).
 *
 * <p>The first pass finds the best width. The second finds, among the links of at least that width, the path of
 * fewest hops and then of least cost; having the fewest hops, it has no loop.
 */
final class WidestPathSearch {
    private final Topology topology;
    private final int source;
    private final int target;
    private final int switches;
    private final HopCounts hopsToTarget;
    private final int maxHops;

    WidestPathSearch(Topology topology, int source, int target, int extraHops) {
        this.topology = topology;
        this.source = source;
        this.target = target;
        switches = topology.switches().size();
        hopsToTarget = new HopCounts(topology, target);
        maxHops = hopsToTarget.reaches(source) ? hopsToTarget.from(source) + extraHops : -1;
    }

    /** Returns the path's links, or nothing if there is no path. An edge of width 0 is not used. */
    Optional<List<Link>> find(ToDoubleFunction<Edge> width, ToDoubleFunction<Edge> cost) {
        if (source == target) {
            return Optional.of(List.of());
        }
        double best = bestWidth(width);
        return best > 0 ? Optional.of(shortest(edge -> width.applyAsDouble(edge) >= best, cost)) : Optional.empty();
    }

    private double bestWidth(ToDoubleFunction<Edge> width) {
        // A state is dropped when its switch was reached as widely in fewer hops.
        double[] widest = new double[switches];
        widest[source] = Double.POSITIVE_INFINITY;
        int[] queuedAt = new int[switches];
        int[] layer = {source};
        int[] next = new int[switches];
        for (int hops = 1; hops <= maxHops && layer.length > 0; hops++) {
            double[] reached = new double[layer.length];
            for (int i = 0; i < layer.length; i++) {
                reached[i] = widest[layer[i]];
            }
            int size = 0;
            for (int i = 0; i < layer.length; i++) {
                for (Edge edge : topology.outgoing(layer[i])) {
                    double through = leadsOn(edge, hops) ? Math.min(reached[i], width.applyAsDouble(edge)) : 0;
                    if (through > widest[edge.to()] && through > widest[target]) {
                        widest[edge.to()] = through;
                        if (queuedAt[edge.to()] != hops) {
                            queuedAt[edge.to()] = hops;
                            next[size++] = edge.to();
                        }
                    }
                }
            }
            layer = Arrays.copyOf(next, size);
        }
        return widest[target];
    }

    private List<Link> shortest(Predicate<Edge> usable, ToDoubleFunction<Edge> cost) {
        int[] hops = new int[switches];
        double[] total = new double[hops.length];
        Edge[] via = new Edge[hops.length];
        int[] queue = new int[hops.length];
        queue[0] = source;
        for (int head = 0, tail = 1; queue[head] != target; head++) {
            int at = queue[head];
            for (Edge edge : topology.outgoing(at)) {
                int to = edge.to();
                boolean fresh = via[to] == null && to != source;
                if ((fresh || hops[to] == hops[at] + 1) && leadsOn(edge, hops[at] + 1) && usable.test(edge)) {
                    double through = total[at] + cost.applyAsDouble(edge);
                    if (fresh) {
                        hops[to] = hops[at] + 1;
                        queue[tail++] = to;
                    }
                    if (fresh || through < total[to]) {
                        total[to] = through;
                        via[to] = edge;
                    }
                }
            }
        }
        List<Link> backwards = new ArrayList<>();
        for (Edge edge = via[target]; edge != null; edge = via[edge.from()]) {
            backwards.add(edge.link());
        }
        return Lists.reverse(backwards);
    }

    /** Tells whether a path that takes the edge as its hop number {@code hops} can still arrive in time. */
    private boolean leadsOn(Edge edge, int hops) {
        return hops + hopsToTarget.from(edge.to()) <= maxHops;
    }
}
