package org.scmptcp.engine;

/** A token bucket that holds two seconds' worth. The rate is given each time, since its setting may change. */
final class Allowance {
    private static final double BURST_S = 2;

    private double used;
    private long atMs;

    Allowance(long nowMs) {
        atMs = nowMs;
    }

    /** Uses one token, and tells whether there was one. */
    boolean take(long nowMs, double perS) {
        refill(nowMs, perS);
        if (used + 1 > Math.max(1, perS * BURST_S)) {
            return false;
        }
        used++;
        return true;
    }

    /** The share of the bucket that is used, from 0 to 1. */
    double usedShare(long nowMs, double perS) {
        refill(nowMs, perS);
        return used / Math.max(1, perS * BURST_S);
    }

    private void refill(long nowMs, double perS) {
        used = Math.max(0, used - (nowMs - atMs) * perS / 1000);
        atMs = nowMs;
    }
}
