package org.scmptcp.engine.operate;

import java.util.Optional;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.load.LinkLoad;

/** A copy of one direction of a link's load, as it was last measured, for other threads to read. */
public final class LinkSnapshot {
    public final LinkName name;
    public final double capacityBps;
    public final double delayMs;
    public final double rateBps;
    public final double loss;
    public final int flows;
    /** For how long it has been a bottleneck, or -1. */
    public final long congestedForMs;
    public final Optional<LinkInfo.Source> source;
    public final long ageMs;
    public final boolean drained;

    public LinkSnapshot(LinkName name, LinkLoad load, long nowMs, double delayMs, boolean drained) {
        this.name = name;
        this.delayMs = delayMs;
        this.drained = drained;
        capacityBps = load.capacityBps();
        rateBps = load.measuredBps();
        loss = load.loss();
        flows = load.activeFlows();
        congestedForMs = load.congestedForMs();
        source = load.source();
        ageMs = Math.max(0, load.ageMs(nowMs));
    }

    public boolean isBottleneck() {
        return congestedForMs >= 0;
    }
}
