package org.scmptcp.engine.utility;

import java.util.ArrayList;
import java.util.List;
import org.scmptcp.engine.topology.Edge;

/** A subflow on one path in the model: an observed subflow, on its own path or another, or a new one like it. */
final class Candidate {
    final int subflow;
    final boolean added;
    final List<Edge> path;
    final double delayMs;
    final List<Share> shares = new ArrayList<>(1);

    Candidate(int subflow, boolean added, List<Edge> path) {
        this.subflow = subflow;
        this.added = added;
        this.path = path;
        double ms = 0;
        for (Edge edge : path) {
            ms += edge.delayMs();
        }
        delayMs = ms;
    }

    /** The rate of its busier direction in the sharing that was kept. */
    double bps() {
        return shares.stream().mapToDouble(share -> share.keptBps).max().orElseThrow();
    }

    /** Counts its rate as spare in its resources, so many times. A negative number takes that back. */
    void leave(int times) {
        for (Share share : shares) {
            for (Resource resource : share.resources) {
                resource.leavingBps += times * share.keptBps;
            }
        }
    }
}
