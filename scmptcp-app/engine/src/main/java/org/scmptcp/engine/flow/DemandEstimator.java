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
    /** On a long path, TCP takes many seconds to fill a link again after its losses. */
    private static final long REFILL_MS = 10_000;
    /** A flow that rises by this factor is not held back, or is still opening its window. */
    private static final double GROWTH = 1.3;
    /** With this share, a flow cannot show what it wants. Its limit is then believed for so many times the proof. */
    private static final double SQUEEZED_SHARE = 0.9;
    private static final int SQUEEZED_PROOFS = 15;
    /** Under heavy loss, time-outs that double can keep a bulk flow silent for so long. */
    private static final long STARVED_MS = 30_000;

    private double bps = Double.NaN;
    /** Until when a fall in its rate may be starvation. */
    private long mayStarveUntilMs = Long.MIN_VALUE;
    /** The rate at which it took well over its share of a bottleneck, for as long as it keeps to that; or 0. */
    private double pushingBps;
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
     * @param siblingsBps what its connection's other subflows carry. Coupled ones together take only one share of a
     *     bottleneck, and a host gives little to a subflow that holds the others up.
     */
    void read(long nowMs, double latestBps, List<LinkLoad> links, double siblingsBps) {
        double weight = 1 - Math.exp((readAtMs - nowMs) / SMOOTHING_MS);
        bps = Double.isNaN(bps) ? latestBps : bps + weight * (latestBps - bps);
        readAtMs = nowMs;
        double availableBps = links.stream().mapToDouble(link -> link.availableToBps(latestBps)).min().orElseThrow();
        if (bps > pushingBps * GROWTH || bps * GROWTH < pushingBps) {
            pushingBps = links.stream().anyMatch(link -> link.isBottleneck() && link.tcpFlows() > 1
                    && bps > GROWTH * link.tcpCapacityBps() / link.tcpFlows()) ? bps : 0;
        }
        // Under heavy loss, a bulk flow can fall as short as any.
        boolean lossy = links.stream().anyMatch(LinkLoad::isLossy);
        boolean crowded = links.stream().anyMatch(link -> link.isBottleneck() || link.calmForMs() < REFILL_MS);
        if (isLimited()) {
            review(lossy ? 1 : bps / availableBps);
        } else if (lossy || (crowded ? (bps + siblingsBps) / CROWDED_SHARE : bps / FREE_SHARE) >= availableBps) {
            shortFromBps = 0;
        } else if (bps > shortFromBps * GROWTH || bps * GROWTH < shortFromBps) {
            shortSinceMs = nowMs;
            shortFromBps = bps;
        } else if (nowMs - shortSinceMs >= proofMs) {
            shortFromBps = bps;
            limitBps = bps;
            limitSeenAtMs = nowMs;
        }
    }

    /** Gives the limit that its window would have on a new path. Growth up to that proves nothing. */
    public void setLimitAfterMove(double newLimitBps) {
        if (isLimited()) {
            limitBps = newLimitBps;
            shortFromBps = Math.max(shortFromBps, limitBps);
        }
    }

    /** Notes that its data goes the way that it is counted. */
    void confirm(long nowMs) {
        mayStarveUntilMs = nowMs + STARVED_MS;
    }

    /**
     * Tells whether a rate that is no data, or is data the other way, may be that of a bulk flow in a time-out. It will
     * be back, and a plan that gave its place away would have to be undone.
     */
    boolean mayBeStarved(long nowMs, double latestBps, List<LinkLoad> links) {
        return !isLimited() && nowMs < mayStarveUntilMs && links.stream().anyMatch(LinkLoad::isLossy)
                && links.stream().allMatch(link -> latestBps < link.availableToBps(latestBps) * FREE_SHARE);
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

    /** Tells whether it keeps to a rate of its own. Unless it is TCP, it may then not give way to others either. */
    public boolean keepsItsRate() {
        return isLimited() || pushingBps > 0;
    }

    public boolean isLimited() {
        return Double.isFinite(limitBps);
    }

    /** Tells whether it takes much less than it could, with or without a verdict. */
    public boolean isShort() {
        return !isLimited() && shortFromBps > 0;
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
