package org.scmptcp.app;

import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the application's own faults. */
final class Faults {
    private final Logger log = LoggerFactory.getLogger(getClass());
    private final AtomicLong count = new AtomicLong();

    /** Runs a task on the caller's thread. An error is caught too, since it would end a task's repeats unseen. */
    void guarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            report(e);
        }
    }

    void report(Throwable fault) {
        // A fault that every packet hits must not fill the disk.
        if (Long.bitCount(count.incrementAndGet()) == 1) {
            log.error("Internal error number {}", count.get(), fault);
        }
    }

    long count() {
        return count.get();
    }
}
