package org.scmptcp.engine.util;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/**
 * A long computation that is done a slice at a time. Its work is counted in steps, so a slice is the same on any
 * machine. What a task adds is done, in the order of adding, before the tasks that were waiting.
 */
public final class Agenda {
    /** Each tells whether it is finished. */
    private final Deque<BooleanSupplier> tasks = new ArrayDeque<>();
    private final Deque<BooleanSupplier> added = new ArrayDeque<>();
    private long steps;
    private long sliceEnd;

    public void then(Runnable task) {
        added.push(() -> {
            task.run();
            return true;
        });
    }

    /** Adds a task that is done for each number from 0. It may be interrupted between any two. */
    public void forEach(int count, IntConsumer task) {
        int[] next = {0};
        added.push(() -> {
            for (; next[0] < count && steps < sliceEnd; steps++) {
                task.accept(next[0]++);
            }
            return next[0] == count;
        });
    }

    /** Adds a task that is repeated for as long as it returns true. */
    public void repeat(BooleanSupplier task) {
        added.push(() -> {
            boolean more = true;
            for (; more && steps < sliceEnd; steps++) {
                more = task.getAsBoolean();
            }
            return !more;
        });
    }

    /** Counts work. A step is a few nanoseconds, such as a look at one link. */
    public void spend(long moreSteps) {
        steps += moreSteps;
    }

    public long steps() {
        return steps;
    }

    /** Goes on for about so many steps, and tells whether all is done. */
    public boolean run(long sliceSteps) {
        sliceEnd = steps + Math.min(sliceSteps, Long.MAX_VALUE - steps);
        while (true) {
            while (!added.isEmpty()) {
                tasks.push(added.pop());
            }
            if (tasks.isEmpty() || steps >= sliceEnd) {
                return tasks.isEmpty();
            }
            if (tasks.element().getAsBoolean()) {
                tasks.pop();
            }
        }
    }
}
