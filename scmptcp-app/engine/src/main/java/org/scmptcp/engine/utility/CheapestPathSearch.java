package org.scmptcp.engine.utility;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.MinHeap;
import org.scmptcp.engine.topology.Topology;

/**
 * Finds cheap paths within a limit on delay.
 *
 * <p>The exact problem is NP-hard. This is an A* search by cost, which drops every step after which the target is out
 * of reach in time. It finds the cheapest path if that is within the limit, and otherwise some path that is.
 */
final class CheapestPathSearch {
    private final Topology topology;
    private final MinHeap heap = new MinHeap();
    private final double[] total;
    private final double[] delayMs;
    private final Edge[] via;
    /** The last search that reached each switch, or the negative of one that has settled it. */
    private final int[] reachedBy;
    private int searches;
    private long edgesSeen;

    CheapestPathSearch(Topology topology) {
        this.topology = topology;
        total = new double[topology.switches().size()];
        delayMs = new double[total.length];
        via = new Edge[total.length];
        reachedBy = new int[total.length];
    }

    /**
     * Finds a path.
     *
     * @param leastMs from each switch to the target. The limit must exceed the source's.
     * @param estimates of the cost from each switch to the target, or null. One that is too high may hide a path.
     * @param cost positive and finite
     */
    List<Edge> find(int source, int target, double[] leastMs, double limitMs, double[] estimates,
            ToDoubleFunction<Edge> cost) {
        reachedBy[source] = ++searches;
        total[source] = 0;
        delayMs[source] = 0;
        heap.clear();
        for (int at = source; at != target; at = heap.removeLeast()) {
            if (reachedBy[at] != searches) {
                continue;
            }
            reachedBy[at] = -searches;
            for (Edge edge : topology.outgoing(at)) {
                int to = edge.to();
                edgesSeen++;
                if (reachedBy[to] != -searches && delayMs[at] + edge.delayMs() + leastMs[to] <= limitMs) {
                    double through = total[at] + cost.applyAsDouble(edge);
                    if (reachedBy[to] != searches || through < total[to]) {
                        reachedBy[to] = searches;
                        total[to] = through;
                        delayMs[to] = delayMs[at] + edge.delayMs();
                        via[to] = edge;
                        heap.add(to, through + (estimates == null ? 0 : estimates[to]));
                    }
                }
            }
        }
        List<Edge> path = new ArrayList<>();
        for (int at = target; at != source; at = via[at].from()) {
            path.add(via[at]);
        }
        Collections.reverse(path);
        return path;
    }

    long edgesSeen() {
        return edgesSeen;
    }
}
