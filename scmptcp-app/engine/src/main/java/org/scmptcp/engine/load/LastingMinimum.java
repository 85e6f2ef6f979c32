package org.scmptcp.engine.load;

/** The least value of the present period and the one before it. What is above 0 there was no passing error. */
final class LastingMinimum {
    private double earlier;
    private double present;
    private long presentSinceMs = Long.MIN_VALUE / 2;

    /** Takes a value, and tells whether it began a new period. One lasts at least {@code minPeriodMs}. */
    boolean add(long nowMs, double value, long minPeriodMs, boolean mayEnd) {
        boolean ends = mayEnd && nowMs - presentSinceMs >= minPeriodMs;
        if (ends) {
            earlier = present;
            presentSinceMs = nowMs;
        }
        present = ends ? value : Math.min(present, value);
        return ends;
    }

    /** Takes a value, and begins no period. */
    void lower(double value) {
        present = Math.min(present, value);
    }

    double get() {
        return Math.min(earlier, present);
    }
}
