package org.scmptcp.engine.load;

import com.google.auto.value.AutoValue;

/** When a link is a bottleneck, and for how long sFlow is believed. */
@AutoValue
public abstract class Thresholds {
    /** A bottleneck stays one until its utilisation is this far below the threshold, and its loss below half. */
    private static final double UTILISATION_HYSTERESIS = 0.1;

    public abstract double utilisation();

    public abstract double loss();

    public abstract long sflowFreshMs();

    public static Thresholds of(double utilisation, double loss, long sflowFreshMs) {
        return new AutoValue_Thresholds(utilisation, loss, sflowFreshMs);
    }

    boolean isBottleneck(boolean wasOne, double measuredUtilisation, double measuredLoss) {
        return measuredUtilisation >= utilisation() * (wasOne ? 1 - UTILISATION_HYSTERESIS : 1)
                || measuredLoss >= loss() * (wasOne ? 0.5 : 1);
    }
}
