package org.scmptcp.engine.sflow;

/** Adds up the steps of a counter that wraps, and that may at times be unknown. */
final class Total {
    private static final long LOW_32_BITS = 0xffffffffL;
    /** More than any port carries between two readings, and small enough for a sum not to overflow. */
    private static final long MAX_STEP = 1L << 48;

    private long last = InterfaceCounters.UNKNOWN;
    private long sum;

    /** Takes the next value. Returns false if it went back, rather than forward and round. */
    boolean advance(long value) {
        if (value == InterfaceCounters.UNKNOWN) {
            return true;
        }
        long step = last == InterfaceCounters.UNKNOWN ? 0 : value - last;
        // The values tell the width, since some agents put 32-bit counters in the 64-bit fields.
        if (step < 0 && ((value | last) & ~LOW_32_BITS) == 0) {
            step = (int) step;
        }
        last = value;
        sum += step;
        return step >= 0 && step < MAX_STEP;
    }

    long sum() {
        return sum;
    }
}
