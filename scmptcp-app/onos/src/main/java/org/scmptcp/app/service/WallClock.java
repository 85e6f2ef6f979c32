package org.scmptcp.app.service;

import org.scmptcp.app.runtime.Time;

/** Turns the engine's times into times since 1970. */
final class WallClock {
    /** The offset follows only a real step of the clock, so that one moment always reads the same. */
    private static final long MAX_DRIFT_MS = 1000;

    private long offsetMs = presentOffsetMs();

    synchronized long timeMs(long engineMs) {
        if (Math.abs(presentOffsetMs() - offsetMs) > MAX_DRIFT_MS) {
            offsetMs = presentOffsetMs();
        }
        return engineMs + offsetMs;
    }

    private static long presentOffsetMs() {
        return System.currentTimeMillis() - Time.nowMs();
    }
}
