package org.scmptcp.engine.utility;

/** What can be said of a flow's window from its rate and its path's delay, one way. */
public final class Windows {
    /** TCP's initial window. A flow with less than this in flight is not limited by its window. */
    private static final double MIN_BITS = 10 * 1460 * 8;
    /** Stands for the access links and the hosts, whose delays are not known. */
    private static final double HOSTS_DELAY_MS = 1;

    private Windows() {
    }

    public static double inFlightBits(double bps, double delayMs) {
        return bps * 2 * (delayMs + HOSTS_DELAY_MS) / 1000;
    }

    public static boolean mayHoldBack(double bps, double delayMs) {
        return bps * 2 * delayMs / 1000 >= MIN_BITS;
    }

    /**
     * What a held-back flow would be held to on another path, if its window is the cause. If its application is, a
     * move to a quicker path gains nothing, but is not undone either: the way back looks like as great a loss.
     */
    public static double limitBps(double bps, double fromMs, double toMs) {
        return toMs > fromMs || mayHoldBack(bps, fromMs)
                ? bps * (fromMs + HOSTS_DELAY_MS) / (toMs + HOSTS_DELAY_MS) : bps;
    }
}
