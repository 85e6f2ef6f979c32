package org.scmptcp.engine.utility;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.List;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.MinHeap;
import org.scmptcp.engine.topology.Topology;

/** Numbered nodes and directed links, in plain arrays: the optimiser spends most of its time in searches over them. */
final class Graph {
    static final int NO_LINK = -1;

    final int[] from;
    final int[] to;
    /** The open links that enter each node. */
    private final int[][] incoming;
    private final MinHeap heap = new MinHeap();

    /** Only the open links are followed. */
    Graph(int nodes, int[] from, int[] to, int[] open) {
        this.from = from;
        this.to = to;
        ListMultimap<Integer, Integer> byEnd = Multimaps.index(Ints.asList(open), link -> to[link]);
        incoming = new int[nodes][];
        Arrays.setAll(incoming, node -> Ints.toArray(byEnd.get(node)));
    }

    /** The links have their edges' numbers. */
    static Graph of(Topology topology) {
        List<Edge> edges = topology.edges();
        return new Graph(topology.switches().size(), edges.stream().mapToInt(Edge::from).toArray(),
                edges.stream().mapToInt(Edge::to).toArray(),
                edges.stream().filter(edge -> !topology.isClosed(edge.link())).mapToInt(Edge::index).toArray());
    }

    int nodes() {
        return incoming.length;
    }

    /** Finds the cheapest path from each node to one, by Dijkstra's search. */
    void search(int target, double[] linkCost, double hopCost, Tree tree) {
        double[] cost = tree.cost;
        Arrays.fill(cost, Double.POSITIVE_INFINITY);
        cost[target] = 0;
        tree.next[target] = NO_LINK;
        for (heap.add(target, 0); !heap.isEmpty();) {
            double reached = heap.leastKey();
            int at = heap.removeLeast();
            if (reached > cost[at]) {
                continue;
            }
            for (int link : incoming[at]) {
                double through = reached + linkCost[link] + hopCost;
                if (through < cost[from[link]]) {
                    cost[from[link]] = through;
                    tree.next[from[link]] = link;
                    heap.add(from[link], through);
                }
            }
        }
    }

    /** The cheapest paths to one node. */
    final class Tree {
        /** Infinite at a node that has no path. */
        final double[] cost = new double[nodes()];
        /** The first link of each node's path. */
        final int[] next = new int[nodes()];
    }
}
