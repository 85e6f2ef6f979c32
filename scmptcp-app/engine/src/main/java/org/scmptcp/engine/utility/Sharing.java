package org.scmptcp.engine.utility;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;

/** Predicts the rates of strands, on the assumption that TCP shares each link max-min fairly between its flows. */
final class Sharing {
    private final List<Pipe> used = new ArrayList<>();
    private final List<Strand.User> users = new ArrayList<>();
    private final MinHeap heap = new MinHeap();
    private long steps;

    Strand.User addUser() {
        users.add(new Strand.User());
        return Iterables.getLast(users);
    }

    void add(Strand strand) {
        for (Pipe pipe : strand.pipes) {
            if (pipe.strands.isEmpty()) {
                pipe.index = used.size();
                used.add(pipe);
            }
            pipe.strands.add(strand);
        }
    }

    void remove(Strand strand) {
        for (Pipe pipe : strand.pipes) {
            pipe.strands.remove(strand);
            if (pipe.strands.isEmpty()) {
                Pipe last = Iterables.getLast(used);
                last.index = pipe.index;
                used.set(last.index, last);
                used.remove(used.size() - 1);
            }
        }
    }

    /** How often a strand has been looked at in a pipe, in all. */
    long steps() {
        return steps;
    }

    /** Raises all rates together, stops those in each pipe that fills, and returns the sum of the users' logarithms. */
    double share() {
        users.forEach(user -> user.bps = 0);
        for (Pipe pipe : used) {
            pipe.leftBps = pipe.capacityBps;
            pipe.rising = pipe.strands.size();
            for (int i = 0; i < pipe.rising; i++) {
                pipe.strands.get(i).bps = -1;
            }
            heap.add(pipe.index, pipe.levelBps());
            steps += pipe.rising;
        }
        while (!heap.isEmpty()) {
            Pipe pipe = used.get(heap.removeLeast());
            // A pipe's level only rises as strands stop elsewhere, so its place in the heap is mended when it comes up.
            if (pipe.rising > 0 && pipe.levelBps() > heap.leastKey()) {
                heap.add(pipe.index, pipe.levelBps());
            } else if (pipe.rising > 0) {
                fill(pipe, pipe.levelBps());
            }
        }
        double utility = 0;
        for (Strand.User user : users) {
            utility += user.bps > 0 ? Math.log(user.bps) : 0;
        }
        for (Pipe pipe : used) {
            utility += pipe.bystandersUtility();
        }
        return utility;
    }

    private static void fill(Pipe full, double levelBps) {
        for (Strand strand : full.strands) {
            if (strand.bps < 0) {
                strand.bps = levelBps;
                strand.user.bps += levelBps;
                for (Pipe pipe : strand.pipes) {
                    pipe.leftBps -= levelBps;
                    pipe.rising--;
                }
            }
        }
    }
}
