package org.scmptcp.engine.topology;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The routes of an ordinary network: one tree per destination switch, by fewest hops, then least delay, then the
 * lowest next switch, so that a change elsewhere moves no route. A tree is computed when it is first needed.
 */
public final class ShortestPaths {
    /** The numbers that each of the two caches may hold. A tree has one for each switch. */
    private static final int MAX_CACHED = 1 << 20;

    private final Topology topology;
    /** By destination, the least lately used first. */
    private final Map<Integer, Edge[]> trees;
    private final Map<Integer, double[]> leastDelaysMs;

    public ShortestPaths(Topology topology) {
        this(topology, new LinkedHashMap<>(16, 0.75f, true), new LinkedHashMap<>(16, 0.75f, true));
    }

    private ShortestPaths(Topology topology, Map<Integer, Edge[]> trees, Map<Integer, double[]> leastDelaysMs) {
        this.topology = topology;
        this.trees = trees;
        this.leastDelaysMs = leastDelaysMs;
    }

    /** The paths of a later topology. What has been computed is kept if only capacities or host ports differ. */
    public ShortestPaths in(Topology later) {
        return topology.hasSameWays(later, true) ? new ShortestPaths(later, trees, leastDelaysMs)
                : new ShortestPaths(later);
    }

    /** The delay of the quickest path from each switch to one, which is infinite if there is none. Do not change it. */
    public double[] leastDelaysMs(int destination) {
        return cached(leastDelaysMs, destination, this::searchDelaysMs);
    }

    /** Tells whether {@link #leastDelaysMs} has its answer ready. */
    public boolean knowsDelaysTo(int destination) {
        return leastDelaysMs.containsKey(destination);
    }

    /** The same for {@link #tree}. */
    public boolean knowsTreeTo(int destination) {
        return trees.containsKey(destination);
    }

    public Optional<Route> route(Port source, Port target) {
        int at = topology.indexOf(source);
        int destination = topology.indexOf(target);
        if (at < 0 || destination < 0 || at != destination && tree(destination)[at] == null) {
            return Optional.empty();
        }
        Edge[] tree = tree(destination);
        List<Link> links = new ArrayList<>();
        for (Edge edge = tree[at]; edge != null; edge = tree[edge.to()]) {
            links.add(edge.link());
        }
        return Optional.of(Route.of(source, links, target));
    }

    /** The link by which each switch sends towards one, or null if there is none. Do not change it. */
    public Edge[] tree(int destination) {
        return cached(trees, destination, this::searchTree);
    }

    private <T> T cached(Map<Integer, T> cache, int destination, Function<Integer, T> search) {
        T found = cache.computeIfAbsent(destination, search);
        if ((cache.size() - 1L) * topology.switches().size() > MAX_CACHED) {
            cache.remove(cache.keySet().iterator().next());
        }
        return found;
    }

    /** Hops decide first, so the switches can be settled breadth first. Whole microseconds make equal sums equal. */
    private Edge[] searchTree(int destination) {
        HopCounts hops = new HopCounts(topology, destination);
        Edge[] tree = new Edge[topology.switches().size()];
        double[] delayUs = new double[tree.length];
        for (int rank = 1; rank < hops.reached(); rank++) {
            int at = hops.nearest(rank);
            for (Edge edge : topology.outgoing(at)) {
                double throughUs = Math.rint(edge.delayMs() * 1000) + delayUs[edge.to()];
                if (hops.leadsCloser(edge) && (tree[at] == null || throughUs < delayUs[at]
                        || throughUs == delayUs[at] && edge.to() < tree[at].to())) {
                    tree[at] = edge;
                    delayUs[at] = throughUs;
                }
            }
        }
        return tree;
    }

    /** Dijkstra's search, backwards. */
    private double[] searchDelaysMs(int destination) {
        double[] leastMs = new double[topology.switches().size()];
        Arrays.fill(leastMs, Double.POSITIVE_INFINITY);
        leastMs[destination] = 0;
        List<Edge> edges = topology.edges();
        MinHeap heap = new MinHeap();
        for (heap.add(destination, 0); !heap.isEmpty();) {
            double ms = heap.leastKey();
            int at = heap.removeLeast();
            for (Edge edge : ms > leastMs[at] ? List.<Edge>of() : topology.outgoing(at)) {
                double through = ms + edges.get(edge.reverseIndex()).delayMs();
                if (through < leastMs[edge.to()]) {
                    leastMs[edge.to()] = through;
                    heap.add(edge.to(), through);
                }
            }
        }
        return leastMs;
    }
}
