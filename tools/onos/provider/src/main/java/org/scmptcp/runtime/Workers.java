package org.scmptcp.runtime;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.onlab.util.Tools;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The providers' threads. */
public final class Workers {
    private static final int MAX_QUEUED_TASKS = 10_000;
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

    private Workers() {
    }

    /** One thread for work that packets cause. It drops what does not fit its queue, as a switch would. */
    public static ExecutorService lossy(String name) {
        return new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_QUEUED_TASKS),
                threads(name), new ThreadPoolExecutor.DiscardPolicy());
    }

    public static ScheduledExecutorService timer(String name) {
        return Executors.newSingleThreadScheduledExecutor(threads(name));
    }

    /** Wraps a task for a timer, which would otherwise hide its exception and never run it again. */
    public static Runnable logged(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                LOG.error("A provider's task failed", e);
            }
        };
    }

    private static ThreadFactory threads(String name) {
        return Tools.groupedThreads("onos/runtime", name, LOG);
    }
}
