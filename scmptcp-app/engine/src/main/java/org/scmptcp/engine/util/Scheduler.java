package org.scmptcp.engine.util;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Runs all of the engine's recurring work, at the ticks of its clock.
 *
 * <p>In one tick, the job that was added last runs first. A part is made after those that it uses, so what it asks of
 * them is served in the same tick.
 */
public final class Scheduler {
    /** How often {@link #tick} is called, and so the shortest period. */
    public static final long TICK_MS = 20;

    private final LongSupplier clock;
    /** They are added while the engine is put together, and stay. */
    private final Deque<Job> jobs = new ArrayDeque<>();
    private Consumer<Runnable> runner = Runnable::run;

    public Scheduler(LongSupplier clock) {
        this.clock = clock;
    }

    /** Runs some work at the first tick, and then whenever so long has passed. With 0, that is at every tick. */
    public Job every(long periodMs, Runnable work) {
        jobs.addFirst(new Job(periodMs, work));
        return jobs.getFirst();
    }

    /** Has each piece of work run by another, which may time it. */
    public void runJobsBy(Consumer<Runnable> newRunner) {
        runner = newRunner;
    }

    public void tick() {
        for (Job job : jobs) {
            if (clock.getAsLong() >= job.dueMs) {
                job.runNextIn(job.periodMs);
                runner.accept(job.work);
            }
        }
    }

    /** Some recurring work. */
    public final class Job {
        private final long periodMs;
        private final Runnable work;
        private long dueMs = Long.MIN_VALUE;

        private Job(long periodMs, Runnable work) {
            this.periodMs = periodMs;
            this.work = work;
        }

        /** Makes the next run sooner or later than the period would. */
        public void runNextIn(long delayMs) {
            dueMs = clock.getAsLong() + delayMs;
        }
    }
}
