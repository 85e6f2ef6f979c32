package org.scmptcp.app.runtime;

import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the application's own faults. */
public final class FaultLog {
    static final int MAX_KINDS = 256;

    private final Logger log;
    private final AtomicLong count = new AtomicLong();
    /** How often each kind has happened. The longest unseen give way. */
    private final Map<List<Object>, Long> byKind =
            CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_KINDS).<List<Object>, Long>build().asMap();

    public FaultLog() {
        this(LoggerFactory.getLogger(FaultLog.class));
    }

    public FaultLog(Logger log) {
        this.log = log;
    }

    /** Runs a task on the caller's thread. An error is caught too, since it would end a task's repeats unseen. */
    public void guarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            report(e);
        }
    }

    public void report(Throwable fault) {
        long number = count.incrementAndGet();
        long ofItsKind = byKind.merge(kind(fault), 1L, Long::sum);
        // A fault that every packet hits must neither fill the disk nor hide another.
        if (Long.bitCount(ofItsKind) == 1) {
            log.error("Internal error number " + number + ", number " + ofItsKind + " of its kind", fault);
        }
    }

    public long count() {
        return count.get();
    }

    /** The class and the last place in our code. A message may differ with each packet. */
    private static List<Object> kind(Throwable fault) {
        Throwable cause = Throwables.getRootCause(fault);
        return List.of(cause.getClass(), Stream.of(cause.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("org.scmptcp.")).findFirst());
    }
}
