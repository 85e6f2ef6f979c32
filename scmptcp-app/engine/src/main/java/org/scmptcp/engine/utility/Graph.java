package org.scmptcp.engine.utility;

import java.util.Arrays;
import org.scmptcp.engine.topology.MinHeap;

/** Numbered nodes and directed links, in plain arrays: the optimiser spends most of its time in searches over them. */
final class Graph {
    static final int NO_LINK = -1;

    final int[] from;
    final int[] to;
    /** The links that leave each node, and those that enter it. */
    final int[][] outgoing;
    final int[][] incoming;
    private final MinHeap heap = new MinHeap();

    /** Only the open links are followed. */
    Graph(int nodes, int[] from, int[] to, int[] open) {
        this.from = from;
        this.to = to;
        outgoing = byNode(nodes, from, open);
        incoming = byNode(nodes, to, open);
    }

    private static int[][] byNode(int nodes, int[] nodeOf, int[] links) {
        int[] counts = new int[nodes];
        Arrays.stream(links).forEach(link -> counts[nodeOf[link]]++);
        int[][] lists = new int[nodes][];
        Arrays.setAll(lists, node -> new int[counts[node]]);
        Arrays.stream(links)
                .forEach(link -> lists[nodeOf[link]][lists[nodeOf[link]].length - counts[nodeOf[link]]--] = link);
        return lists;
    }

    int nodes() {
        return outgoing.length;
    }

    /** Finds the cheapest path from each node to one, by Dijkstra's search. */
    void search(int target, double[] linkCost, Tree tree) {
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
                double through = reached + linkCost[link];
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
