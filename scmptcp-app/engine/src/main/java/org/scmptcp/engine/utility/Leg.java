package org.scmptcp.engine.utility;

import java.util.ArrayList;
import java.util.List;
import org.scmptcp.engine.topology.Edge;

/** A subflow on one path in the model: an observed lane, on its own path or another, or a new one like it. */
final class Leg {
    final int lane;
    final boolean added;
    final List<Edge> path;
    final double delayMs;
    final List<Strand> strands = new ArrayList<>(1);

    Leg(int lane, boolean added, List<Edge> path) {
        this.lane = lane;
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
        return strands.stream().mapToDouble(strand -> strand.keptBps).max().orElseThrow();
    }

    /** Counts its rate as spare in its pipes, so many times. A negative number takes that back. */
    void leave(int times) {
        for (Strand strand : strands) {
            for (Pipe pipe : strand.pipes) {
                pipe.leavingBps += times * strand.keptBps;
            }
        }
    }
}
