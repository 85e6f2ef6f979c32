package org.scmptcp.engine;

/** A token bucket that holds some seconds' worth. The rate is given each time, since its setting may change. */
final class Allowance {
    private final double burstS;
    private double used;
    private long atMs;

    Allowance(double burstS) {
        this.burstS = burstS;
    }

    /** Uses one token, and tells whether there was one. */
    boolean take(long nowMs, double perS) {
        used = used == 0 ? 0 : Math.max(0, used - (nowMs - atMs) * perS / 1000);
        atMs = nowMs;
        if (used + 1 > Math.max(1, perS * burstS)) {
            return false;
        }
        used++;
        return true;
    }

    void giveBack() {
        used = Math.max(0, used - 1);
    }
}
