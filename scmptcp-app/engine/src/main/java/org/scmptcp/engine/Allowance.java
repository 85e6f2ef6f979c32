package org.scmptcp.engine;

/** A token bucket that holds two seconds' worth. The rate is given each time, since its setting may change. */
final class Allowance {
    private static final double BURST_S = 2;

    private double used;
    private long atMs;

    /** Uses one token, and tells whether there was one. */
    boolean take(long nowMs, double perS) {
        used = used == 0 ? 0 : Math.max(0, used - (nowMs - atMs) * perS / 1000);
        atMs = nowMs;
        if (used + 1 > Math.max(1, perS * BURST_S)) {
            return false;
        }
        used++;
        return true;
    }

    void giveBack() {
        used = Math.max(0, used - 1);
    }
}
