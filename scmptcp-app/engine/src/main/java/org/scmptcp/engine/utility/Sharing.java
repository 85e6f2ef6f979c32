package org.scmptcp.engine.utility;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;

/** Predicts the rates of strands, on the assumption that TCP shares each link max-min fairly between its flows. */
final class Sharing {
    private final List<Pipe> used = new ArrayList<>();
    private final List<Strand.User> users = new ArrayList<>();
    private final List<Strand> strands = new ArrayList<>();
    private long steps;

    Strand.User addUser() {
        users.add(new Strand.User());
        return Iterables.getLast(users);
    }

    void add(Strand strand) {
        strands.add(strand);
        for (Pipe pipe : strand.pipes) {
            if (pipe.strands.isEmpty()) {
                pipe.index = used.size();
                used.add(pipe);
            }
            pipe.strands.add(strand);
        }
    }

    void remove(Strand strand) {
        strands.remove(strand);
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

    /**
     * Raises all rates together, stops those in each pipe that fills, and returns the sum of the users' logarithms.
     * A round fills every pipe that none of its strands has a tighter one than, so a few rounds usually do.
     */
    double share() {
        users.forEach(user -> user.bps = 0);
        Pipe[] pipes = used.toArray(new Pipe[0]);
        Strand[] rising = strands.toArray(new Strand[0]);
        for (Pipe pipe : pipes) {
            pipe.leftBps = pipe.capacityBps;
            pipe.rising = pipe.strands.size();
        }
        for (int open = pipes.length, count = rising.length; count > 0;) {
            open = measure(pipes, open);
            for (int i = 0; i < count; i++) {
                limit(rising[i]);
            }
            count = stop(rising, count);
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

    /** Keeps the last sharing's rates and prices, which those of later trials do not replace. */
    void keep() {
        used.forEach(Pipe::keep);
    }

    /** Finds the level of each pipe that has rising strands, moves those pipes to the front, and counts them. */
    private static int measure(Pipe[] pipes, int count) {
        int open = 0;
        for (int i = 0; i < count; i++) {
            if (pipes[i].rising > 0) {
                pipes[i].measure();
                pipes[open++] = pipes[i];
            }
        }
        return open;
    }

    private void limit(Strand strand) {
        Pipe tightest = strand.pipes[0];
        for (Pipe pipe : strand.pipes) {
            tightest = pipe.levelBps < tightest.levelBps ? pipe : tightest;
        }
        for (Pipe pipe : strand.pipes) {
            pipe.fills &= pipe.levelBps == tightest.levelBps;
        }
        strand.tightest = tightest;
        steps += strand.pipes.length;
    }

    /** Stops the strands whose tightest pipe fills, moves the others to the front, and counts those. */
    private static int stop(Strand[] strands, int count) {
        int rising = 0;
        for (int i = 0; i < count; i++) {
            Strand strand = strands[i];
            if (strand.tightest.fills) {
                strand.bps = strand.tightest.levelBps;
                strand.user.bps += strand.bps;
                for (Pipe pipe : strand.pipes) {
                    pipe.leftBps -= strand.bps;
                    pipe.rising--;
                }
            } else {
                strands[rising++] = strand;
            }
        }
        return rising;
    }
}
