package org.scmptcp.app.runtime;

import com.google.common.util.concurrent.MoreExecutors;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.onlab.util.Tools;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The application's one kind of executor. Its threads start when they are first needed, a task's fault is logged and
 * does not end its repeats, and a task that comes after the stop is cancelled.
 */
public class Worker extends ScheduledThreadPoolExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final long STOP_WAIT_S = 30;

    private final String name;
    private final FaultLog faults;
    private final Set<Object> waiting = ConcurrentHashMap.newKeySet();

    public Worker(String name, int threads, FaultLog faults) {
        super(threads, Tools.groupedThreads("scmptcp", name + "-%d", LOG), (task, pool) -> cancel(task));
        this.name = name;
        this.faults = faults;
    }

    static void cancel(Runnable queued) {
        ((Future<?>) queued).cancel(false);
    }

    @Override
    public void execute(Runnable task) {
        after(0, task);
    }

    /** Queues a task unless one with this key has yet to begin, so that a burst of events causes one run. */
    public void coalesce(Object key, Runnable task) {
        if (waiting.add(key)) {
            execute(() -> {
                waiting.remove(key);
                task.run();
            });
        }
    }

    void after(long delayMs, Runnable task) {
        schedule(() -> faults.guarded(task), delayMs, TimeUnit.MILLISECONDS);
    }

    public void every(long periodMs, Runnable task) {
        scheduleWithFixedDelay(() -> faults.guarded(task), periodMs, periodMs, TimeUnit.MILLISECONDS);
    }

    /** Returns when the threads have ended. */
    public void stop() {
        if (!MoreExecutors.shutdownAndAwaitTermination(this, STOP_WAIT_S, TimeUnit.SECONDS)) {
            LOG.warn("A task of the worker {} did not end within {} s", name, STOP_WAIT_S);
        }
    }
}
