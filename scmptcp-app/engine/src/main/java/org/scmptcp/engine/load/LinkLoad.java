package org.scmptcp.engine.load;

import java.util.LinkedHashMap;
import java.util.Map;
import org.scmptcp.engine.topology.Topology;

/**
 * The load on one direction of a link, access links included.
 *
 * <p>Counters lag, so a flow's expected rate is added to the measured one until a whole measuring window lies after
 * its start. Otherwise a burst of connections would all take the same "empty" link.
 */
public final class LinkLoad {
    /** The time that a new flow is given to reach its rate. */
    private static final long RAMP_MS = 2000;
    /** Port and rule counters are read at different moments, so a smaller gap between them means nothing. */
    private static final double MIN_FOREIGN_SHARE = 0.2;
    /** Even beside a flood, a flow gets something. */
    private static final double MIN_OPEN_SHARE = 0.01;

    private final RateMeter meter = new RateMeter();
    private final Map<Placement, Allowance> allowances = new LinkedHashMap<>();
    private double capacityBps = Topology.ASSUMED_CAPACITY_BPS;
    private double rateBps;
    private double routedBps;
    private int activeFlows;

    public double capacityBps() {
        return capacityBps;
    }

    /** The measured rate, plus what is expected of flows too new to show in it. */
    public double rateBps() {
        return rateBps;
    }

    public double utilisation() {
        return rateBps / capacityBps;
    }

    public int activeFlows() {
        return activeFlows;
    }

    /** The part of the rate that the routed flows do not explain. */
    public double foreignBps() {
        double bps = meter.bps() - routedBps;
        return bps < capacityBps * MIN_FOREIGN_SHARE ? 0 : bps;
    }

    /**
     * The paper's estimate of what one more flow would get: the spare capacity, or an equal share if that is more.
     * Foreign traffic has an unknown number of flows and may not yield at all, so only the rest is shared.
     */
    public double availableBps() {
        double sharedBps = Math.max(capacityBps - foreignBps(), capacityBps * MIN_OPEN_SHARE);
        return Math.max(capacityBps - rateBps, sharedBps / (activeFlows + 1));
    }

    void setCapacity(double bps) {
        capacityBps = bps;
    }

    void read(long nowMs, long totalBytes) {
        if (meter.read(nowMs, totalBytes)) {
            allowances.values().removeIf(allowance -> allowance.placedAtMs + RAMP_MS <= meter.windowStartMs());
            recompute();
        }
    }

    void addRouted(int flows, double bps) {
        activeFlows += flows;
        routedBps = activeFlows == 0 ? 0 : routedBps + bps;
    }

    void allow(Placement placement, long nowMs, double expectedBps) {
        allowances.put(placement, new Allowance(nowMs, meter.bps(), expectedBps));
        rateBps += expectedBps;
    }

    void disallow(Placement placement) {
        if (allowances.remove(placement) != null) {
            recompute();
        }
    }

    /** Adds each allowance to what was measured before it, so that a flow which partly shows does not count twice. */
    private void recompute() {
        double bps = 0;
        for (Allowance allowance : allowances.values()) {
            bps = Math.max(bps, allowance.measuredBeforeBps) + allowance.expectedBps;
        }
        rateBps = Math.max(bps, meter.bps());
    }

    private static final class Allowance {
        final long placedAtMs;
        final double measuredBeforeBps;
        final double expectedBps;

        Allowance(long placedAtMs, double measuredBeforeBps, double expectedBps) {
            this.placedAtMs = placedAtMs;
            this.measuredBeforeBps = measuredBeforeBps;
            this.expectedBps = expectedBps;
        }
    }
}
