package org.scmptcp.engine.operate;

import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Tuple;

/** A subflow's record, with a copy of what is measured of it. */
public final class SubflowSnapshot {
    public final Connection connection;
    public final Subflow subflow;
    /** Since the subflow was first seen, and since its connection was. */
    public final long ageMs;
    public final long connectionAgeMs;
    private final double forwardBps;
    private final double reverseBps;

    /** A rate is that of data: 0 where only acknowledgements flow, and NaN without rules or a measurement. */
    public SubflowSnapshot(Connection connection, Subflow subflow, long ageMs, long connectionAgeMs,
            double forwardBps, double reverseBps) {
        this.connection = connection;
        this.subflow = subflow;
        this.ageMs = ageMs;
        this.connectionAgeMs = connectionAgeMs;
        this.forwardBps = forwardBps;
        this.reverseBps = reverseBps;
    }

    public Tuple tuple() {
        return subflow.ends().tuple();
    }

    /** Of both directions together. */
    public Optional<Double> rateBps() {
        return Optional.of(forwardBps + reverseBps).filter(bps -> !bps.isNaN());
    }

    /** The links that its data crosses, access links included. */
    public Stream<LinkName> dataLinks() {
        return Stream.of(Direction.values()).filter(way -> (way == Direction.FORWARD ? forwardBps : reverseBps) > 0)
                .flatMap(way -> LinkName.along(subflow.route().toward(way)).stream());
    }
}
