package org.scmptcp.engine.utility;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import java.util.Map;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** A subflow that carries data, as the controller observes it. */
@AutoValue
public abstract class ObservedSubflow {
    /** What can be done to it. */
    public enum Freedom {
        /** Nothing: it is pinned, or asks for low delay. */
        NONE,
        MOVE,
        /** Its host can also be told to close it, or to open more like it. */
        COMMAND
    }

    public abstract Route route();

    /** What it counts for in the load of its links, in each direction that carries data. There is at least one. */
    public abstract ImmutableMap<Direction, Double> ratesBps();

    /** The rate to which its application or its window holds it. Infinite if it takes what it gets. */
    public abstract double limitBps();

    public abstract boolean udp();

    /**
     * Tells whether it sends at its limit however full a link is. UDP with no limit is taken to yield, as QUIC does.
     */
    public boolean unyielding() {
        return udp() && Double.isFinite(limitBps());
    }

    public abstract Freedom freedom();

    public static ObservedSubflow of(
            Route route, Map<Direction, Double> ratesBps, double limitBps, boolean udp, Freedom freedom) {
        return new AutoValue_ObservedSubflow(route, ImmutableMap.copyOf(ratesBps), limitBps, udp, freedom);
    }
}
