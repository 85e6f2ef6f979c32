package org.scmptcp.api.policy;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Dijkstra's search over a request's hops. It looks only at the switches that are nearer than the egress. */
final class PathSearch {
    private PathSearch() {
    }

    static Optional<List<Hop>> cheapest(PolicyRequest request, ToDoubleFunction<Hop> cost) {
        Set<String> settled = new HashSet<>();
        Queue<Step> open = new PriorityQueue<>(
                Comparator.<Step>comparingDouble(step -> step.cost).thenComparingInt(step -> step.hops));
        for (Step step = new Step(null, null, 0); step != null; step = open.poll()) {
            String at = step.hop == null ? request.ingress() : step.hop.to();
            if (at.equals(request.egress())) {
                return Optional.of(step.path());
            }
            for (Hop hop : settled.add(at) ? request.hopsFrom(at) : List.<Hop>of()) {
                double more = cost.applyAsDouble(hop);
                checkArgument(more >= 0, "a hop's cost must be at least 0, not %s", more);
                if (Double.isFinite(more) && !settled.contains(hop.to())) {
                    open.add(new Step(step, hop, step.cost + more));
                }
            }
        }
        return Optional.empty();
    }

    /** A path's last hop, and the path before it. Both are null at the ingress. */
    private static final class Step {
        final Step before;
        final Hop hop;
        final double cost;
        final int hops;

        Step(Step before, Hop hop, double cost) {
            this.before = before;
            this.hop = hop;
            this.cost = cost;
            hops = before == null ? 0 : before.hops + 1;
        }

        List<Hop> path() {
            LinkedList<Hop> path = new LinkedList<>();
            for (Step step = this; step.hop != null; step = step.before) {
                path.addFirst(step.hop);
            }
            return List.copyOf(path);
        }
    }
}
