package org.scmptcp.app;

import com.google.common.util.concurrent.MoreExecutors;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.onlab.util.Tools;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Threads for what may block. They start when they are first needed, and a task's fault does not end its repeats. */
final class Chores implements Executor {
    private static final long STOP_WAIT_S = 30;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Faults faults;
    private final ScheduledExecutorService threads;

    Chores(String name, int count, Faults faults) {
        this.faults = faults;
        threads = new ScheduledThreadPoolExecutor(count, Tools.groupedThreads("scmptcp", name + "-%d", log));
    }

    @Override
    public void execute(Runnable task) {
        try {
            threads.execute(() -> faults.guarded(task));
        } catch (RejectedExecutionException e) {
            log.debug("A chore came after the stop", e);
        }
    }

    void every(long periodMs, Runnable task) {
        threads.scheduleWithFixedDelay(() -> faults.guarded(task), periodMs, periodMs, TimeUnit.MILLISECONDS);
    }

    /** Returns when the threads have ended. */
    void stop() {
        if (!MoreExecutors.shutdownAndAwaitTermination(threads, STOP_WAIT_S, TimeUnit.SECONDS)) {
            log.warn("A chore did not end within {} s", STOP_WAIT_S);
        }
    }
}
