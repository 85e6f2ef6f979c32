package org.scmptcp.engine.utility;

/** A subflow on one path in the model. It is an observed one, or one that might be. */
final class Candidate {
    final Lane lane;
    /** Its edges, the way that its data goes; then its access links; then, if data goes both ways, the edges back. */
    final int[] resources;
    final int hops;
    final double delayMs;
    final double limitBps;
    boolean observed;
    /** Its rate as the {@link Market} plans it, and as the last {@link MaxMinSharing} predicted it. */
    double plannedBps;
    double bps;

    Candidate(Lane lane, int[] resources, int hops, double delayMs, double limitBps) {
        this.lane = lane;
        this.resources = resources;
        this.hops = hops;
        this.delayMs = delayMs;
        this.limitBps = limitBps;
    }

    /** How many more hops it has than it need have. */
    int detour() {
        return hops - lane.leastHops;
    }
}
