package org.scmptcp.engine.flow;

import java.util.List;
import org.scmptcp.engine.load.LinkLoad;

/**
 * Tells a flow that takes what it gets from one that its application or its window holds back.
 *
 * <p>The verdict feeds the rebalancer, so one that wavered would keep subflows moving. It stands until the flow shows
 * that it wants more, and each time that it is taken back, the next needs twice as long.
 */
public final class DemandEstimator {
    private static final long FIRST_PROOF_MS = 4000;
    private static final long MAX_PROOF_MS = 600_000;
    /** Single readings of a switch's rule counters can be far out. */
    private static final double SMOOTHING_MS = 2000;
    /** A held-back flow has less than this share of what it could have, on a path without a bottleneck. */
    private static final double FREE_SHARE = 0.7;
    /** The same at a bottleneck, where round-trip times alone can make flows differ threefold. */
    private static final double CROWDED_SHARE = 0.25;
    /** A flow that rises by this factor is not held back, or is still opening its window. */
    private static final double GROWTH = 1.3;
    /** With this share, a flow cannot show what it wants. Its limit is then believed for so many times the proof. */
    private static final double SQUEEZED_SHARE = 0.9;
    private static final int SQUEEZED_PROOFS = 15;

    private double bps = Double.NaN;
    private long readAtMs;
    private long proofMs = FIRST_PROOF_MS;
    /** The rate at which it began to fall short, or 0 if it does not. */
    private double shortFromBps;
    private long shortSinceMs;
    private double limitBps = Double.POSITIVE_INFINITY;
    private long limitSeenAtMs;

    /**
     * Takes the flow's latest rate.
     *
     * @param subflows how many the connection has; coupled ones together take only one share of a bottleneck
     */
    void read(long nowMs, double latestBps, List<LinkLoad> links, int subflows) {
        double weight = 1 - Math.exp((readAtMs - nowMs) / SMOOTHING_MS);
        bps = Double.isNaN(bps) ? latestBps : bps + weight * (latestBps - bps);
        readAtMs = nowMs;
        double share = bps / links.stream().mapToDouble(link -> link.availableToBps(latestBps)).min().orElseThrow();
        if (isLimited()) {
            review(share);
        } else if (share >= (links.stream().anyMatch(LinkLoad::isBottleneck) ? CROWDED_SHARE / subflows : FREE_SHARE)) {
            shortFromBps = 0;
        } else if (bps > shortFromBps * GROWTH) {
            shortSinceMs = nowMs;
            shortFromBps = bps;
        } else if (nowMs - shortSinceMs >= proofMs) {
            shortFromBps = bps;
            limitBps = bps;
            limitSeenAtMs = nowMs;
        }
    }

    private void review(double share) {
        if (bps > shortFromBps * GROWTH || readAtMs - limitSeenAtMs > SQUEEZED_PROOFS * proofMs) {
            limitBps = Double.POSITIVE_INFINITY;
            shortFromBps = 0;
            proofMs = Math.min(MAX_PROOF_MS, 2 * proofMs);
        } else if (share < SQUEEZED_SHARE) {
            limitBps = bps;
            limitSeenAtMs = readAtMs;
        }
    }

    /** The smoothed rate, or NaN before the first reading. */
    public double bps() {
        return bps;
    }

    public boolean isLimited() {
        return Double.isFinite(limitBps);
    }

    /** Tells whether it may be held back, but has not been watched for long enough. */
    public boolean isInDoubt() {
        return !isLimited() && (shortFromBps > 0 || Double.isNaN(bps));
    }

    /** The rate that the flow is held to, which is infinite if it is not held back. */
    public double limitBps() {
        return limitBps;
    }
}
