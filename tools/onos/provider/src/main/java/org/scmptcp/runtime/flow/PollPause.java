package org.scmptcp.runtime.flow;

/**
 * Stops one switch's polls while its rules change quickly, by stock ONOS's measure. An application that relies on
 * counters under churn must then fail here as it would there.
 */
final class PollPause {
    private static final int BURST_S = 2;
    private static final int CALM_S = 15;
    private static final int MEAN_S = 60;
    /** Flow-mods and barriers a second. Between these two, a burst is what exceeds twice the mean. */
    private static final int NEVER_UP_TO = 50;
    private static final int ALWAYS_ABOVE = 500;

    /** A ring with the count of each second. */
    private final int[] messages = new int[MEAN_S];
    private long second;
    private boolean paused;
    private long resumedAt = -1;

    synchronized void sent(int count) {
        messages[slot(second)] += count;
    }

    /** Ends a second. */
    synchronized void tick() {
        if (inBurst()) {
            paused = true;
        } else if (paused && rate(CALM_S) < rate(MEAN_S)) {
            paused = false;
            resumedAt = second + 1;
        }
        messages[slot(++second)] = 0;
    }

    /** After a pause, the first poll waits for a whole period. */
    synchronized boolean allowsPoll(int periodS) {
        return !paused && !inBurst() && (resumedAt < 0 || second - resumedAt >= periodS);
    }

    private boolean inBurst() {
        return rate(BURST_S) > Math.max(NEVER_UP_TO, Math.min(2 * rate(MEAN_S), ALWAYS_ABOVE));
    }

    private double rate(int windowS) {
        long seconds = Math.min(windowS, second + 1);
        double sum = 0;
        for (int age = 0; age < seconds; age++) {
            sum += messages[slot(second - age)];
        }
        return sum / seconds;
    }

    private static int slot(long second) {
        return (int) (second % MEAN_S);
    }
}
