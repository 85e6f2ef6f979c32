package org.scmptcp.engine;

import java.util.List;
import org.scmptcp.engine.load.LinkLoad;

/**
 * Tells a flow that takes what it gets from one that its application or its window holds back.
 *
 * <p>The verdict feeds the rebalancer, so one that wavered would keep subflows moving. Each time that it is taken back,
 * the next needs twice as long.
 */
final class Appetite {
    private static final long FIRST_PROOF_MS = 4000;
    private static final long MAX_PROOF_MS = 600_000;
    /** Single readings of a switch's rule counters can be far out. */
    private static final double SMOOTHING_MS = 2000;
    /** A held-back flow has less than this share of what it could have, on a path without a bottleneck. */
    private static final double FREE_SHARE = 0.7;
    /** The same at a bottleneck, where round-trip times alone can make flows differ threefold. */
    private static final double CROWDED_SHARE = 0.25;
    private static final double HYSTERESIS = 1.25;
    /** A flow that rises by this factor is still opening its window. */
    private static final double GROWTH = 1.3;

    private double bps = Double.NaN;
    private long readAtMs;
    private long proofMs = FIRST_PROOF_MS;
    private long shortSinceMs;
    private double shortFromBps;
    private boolean limited;

    /**
     * Takes the flow's latest rate.
     *
     * @param subflows how many the connection has; coupled ones together take only one share of a bottleneck
     */
    void read(long nowMs, double latestBps, List<LinkLoad> links, int subflows) {
        double weight = 1 - Math.exp((readAtMs - nowMs) / SMOOTHING_MS);
        bps = Double.isNaN(bps) ? latestBps : bps + weight * (latestBps - bps);
        readAtMs = nowMs;
        double couldBps = links.stream().mapToDouble(link -> link.availableToBps(latestBps)).min().orElse(0);
        double share = links.stream().anyMatch(LinkLoad::isBottleneck) ? CROWDED_SHARE / subflows : FREE_SHARE;
        if (bps >= couldBps * share * (limited ? HYSTERESIS : 1)) {
            proofMs = Math.min(MAX_PROOF_MS, limited ? 2 * proofMs : proofMs);
            limited = false;
            shortFromBps = 0;
        } else if (bps > shortFromBps * GROWTH) {
            shortSinceMs = nowMs;
            shortFromBps = bps;
        } else {
            limited |= nowMs - shortSinceMs >= proofMs;
        }
    }

    /** The smoothed rate, or NaN before the first reading. */
    double bps() {
        return bps;
    }

    boolean isLimited() {
        return limited;
    }

    /** Tells whether it may be held back, but has not been watched for long enough. */
    boolean isInDoubt() {
        return !limited && (shortFromBps > 0 || Double.isNaN(bps));
    }

    /** The rate that the flow is held to, which is infinite if it is not held back. */
    double limitBps() {
        return limited ? bps : Double.POSITIVE_INFINITY;
    }
}
