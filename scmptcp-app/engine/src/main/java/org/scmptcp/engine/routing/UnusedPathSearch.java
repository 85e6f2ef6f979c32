package org.scmptcp.engine.routing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Topology;

/**
 * Finds the best loop-free path between two switches that is not one of some given paths. Paths rank by how many
 * shunned links they have, then by hops, then by delay.
 *
 * <p>Any other path follows a given one for a while and then branches off, as in Yen's algorithm (Management Science,
 * 1971). So it takes at most one Dijkstra search for each hop of the given paths. Branches are tried in the order of a
 * lower bound, and on a lattice the first nearly always meets it. JGraphT's Yen would find all the earlier paths
 * again, with every one of those searches.
 */
final class UnusedPathSearch {
    /** Each outweighs the next on any path of under 10,000 hops and 10,000 s, and their sums fit a long. */
    private static final long SHUNNED_WEIGHT = 100_000_000_000_000L;
    private static final long HOP_WEIGHT_US = 10_000_000_000L;
    private static final long UNREACHED = Long.MAX_VALUE;

    private final Topology topology;
    private final List<Edge> edges;
    private final int source;
    private final int target;
    private final BitSet shunned;

    /** {@code shunned} holds edge indexes. */
    UnusedPathSearch(Topology topology, int source, int target, BitSet shunned) {
        this.topology = topology;
        this.source = source;
        this.target = target;
        this.shunned = shunned;
        edges = topology.edges();
    }

    /** Returns nothing if every path is among the used ones, each of which leads from the source to the target. */
    Optional<List<Edge>> find(List<List<Edge>> used) {
        if (source == target) {
            return used.isEmpty() ? Optional.of(List.of()) : Optional.empty();
        }
        long[] unhindered = weightsToTarget(new BitSet());
        List<Branch> branches = branches(used);
        branches.forEach(branch -> branch.bound = branch.weight(unhindered));
        branches.sort(Comparator.comparingLong(branch -> branch.bound));
        List<Edge> best = null;
        long bestWeight = UNREACHED;
        for (Branch branch : branches) {
            if (branch.bound >= bestWeight) {
                break;
            }
            long[] toTarget = used.isEmpty() ? unhindered : weightsToTarget(branch.visited);
            long weight = branch.weight(toTarget);
            if (weight < bestWeight) {
                bestWeight = weight;
                best = branch.path(toTarget);
            }
        }
        return Optional.ofNullable(best);
    }

    private List<Branch> branches(List<List<Edge>> used) {
        Map<List<Edge>, Branch> byStem = new LinkedHashMap<>();
        byStem.computeIfAbsent(List.of(), Branch::new);
        for (List<Edge> path : used) {
            for (int hops = 0; hops < path.size(); hops++) {
                byStem.computeIfAbsent(path.subList(0, hops), Branch::new).taken.add(path.get(hops));
            }
        }
        return new ArrayList<>(byStem.values());
    }

    private long weight(Edge edge) {
        return (shunned.get(edge.index()) ? SHUNNED_WEIGHT : 0) + HOP_WEIGHT_US
                + Math.min(HOP_WEIGHT_US, Math.round(edge.delayMs() * 1000));
    }

    /** Dijkstra's search, backwards from the target and around the closed switches. */
    private long[] weightsToTarget(BitSet closed) {
        long[] weights = new long[topology.switches().size()];
        Arrays.fill(weights, UNREACHED);
        weights[target] = 0;
        PriorityQueue<Reached> queue = new PriorityQueue<>(Comparator.comparingLong(reached -> reached.weight));
        for (Reached next = new Reached(target, 0); next != null; next = queue.poll()) {
            for (Edge back : topology.outgoing(next.at)) {
                long through = next.weight + weight(edges.get(back.reverseIndex()));
                if (through < weights[back.to()] && !closed.get(back.to())) {
                    weights[back.to()] = through;
                    queue.add(new Reached(back.to(), through));
                }
            }
        }
        return weights;
    }

    /** The best edge out of a switch, or null. Ties go to the lowest next switch, as on the plain route. */
    private Edge step(int at, long[] toTarget, List<Edge> barred, BitSet closed) {
        return topology.outgoing(at).stream()
                .filter(edge -> toTarget[edge.to()] != UNREACHED && !barred.contains(edge) && !closed.get(edge.to()))
                .min(Comparator.<Edge>comparingLong(edge -> weight(edge) + toTarget[edge.to()])
                        .thenComparingInt(Edge::to)).orElse(null);
    }

    /** The paths that begin with a stem and then take an edge which no used path with that stem takes. */
    private final class Branch {
        final List<Edge> stem;
        final List<Edge> taken = new ArrayList<>();
        final BitSet visited = new BitSet();
        final int fork;
        long bound;

        Branch(List<Edge> stem) {
            this.stem = stem;
            fork = stem.isEmpty() ? source : stem.get(stem.size() - 1).to();
            visited.set(source);
            stem.forEach(edge -> visited.set(edge.to()));
        }

        long weight(long[] toTarget) {
            Edge first = step(fork, toTarget, taken, visited);
            return first == null ? UNREACHED : stem.stream().mapToLong(UnusedPathSearch.this::weight).sum()
                    + UnusedPathSearch.this.weight(first) + toTarget[first.to()];
        }

        List<Edge> path(long[] toTarget) {
            List<Edge> path = new ArrayList<>(stem);
            for (int at = fork; at != target; at = path.get(path.size() - 1).to()) {
                path.add(step(at, toTarget, taken, visited));
            }
            return path;
        }
    }

    private static final class Reached {
        final int at;
        final long weight;

        Reached(int at, long weight) {
            this.at = at;
            this.weight = weight;
        }
    }
}
