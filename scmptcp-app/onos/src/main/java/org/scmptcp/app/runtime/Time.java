package org.scmptcp.app.runtime;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The clock that never steps, which is the engine's too. */
public final class Time {
    private static final long POLL_MS = 20;

    private Time() {
    }

    public static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    /** Waits for what ONOS posts no event for, and tells whether it came true in time. */
    public static boolean await(long timeoutMs, BooleanSupplier condition) {
        long untilMs = nowMs() + timeoutMs;
        while (!condition.getAsBoolean()) {
            if (nowMs() >= untilMs) {
                return false;
            }
            Uninterruptibles.sleepUninterruptibly(POLL_MS, TimeUnit.MILLISECONDS);
        }
        return true;
    }
}
