package org.scmptcp.engine.utility;

import com.google.auto.value.AutoValue;

/** How slow a path may be. */
@AutoValue
public abstract class DelayBounds {
    /** Sums of the same delays in another order must compare as equal. */
    private static final double ROUNDING_MS = 1e-6;

    /** How much longer than the quickest path between the same switches. */
    public abstract double extraMs();

    /** How much longer than the connection's quickest subflow, which would otherwise wait for the slow one's data. */
    public abstract double spreadMs();

    public static DelayBounds of(double extraMs, double spreadMs) {
        return new AutoValue_DelayBounds(extraMs, spreadMs);
    }

    /** The most delay that a subflow may have. Its own quickest path is always allowed. */
    double limitMs(double leastMs, double quickestSiblingMs) {
        return Math.max(leastMs, Math.min(leastMs + extraMs(), quickestSiblingMs + spreadMs())) + ROUNDING_MS;
    }
}
