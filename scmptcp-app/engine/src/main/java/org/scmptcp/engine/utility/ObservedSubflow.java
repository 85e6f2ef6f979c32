package org.scmptcp.engine.utility;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import java.util.Map;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** A subflow that carries data, as the controller observes it. */
@AutoValue
public abstract class ObservedSubflow {
    public abstract Route route();

    /** What it counts for in the load of its links, in each direction that carries data. */
    public abstract ImmutableMap<Direction, Double> ratesBps();

    /** The rate to which its application or its window holds it. Infinite if it takes what it gets. */
    public abstract double limitBps();

    /** Tells whether its route starts at the server. */
    public abstract boolean reversed();

    /** Tells whether its host can be told to close it, or to open more like it. */
    public abstract boolean commandable();

    /** Tells whether an operator has pinned it, so that it may be neither moved nor closed. */
    public abstract boolean pinned();

    public ObservedSubflow withPinned(boolean pinned) {
        return new AutoValue_ObservedSubflow(route(), ratesBps(), limitBps(), reversed(), commandable(), pinned);
    }

    public static ObservedSubflow of(
            Route route, Map<Direction, Double> ratesBps, double limitBps, boolean reversed, boolean commandable) {
        return new AutoValue_ObservedSubflow(route, ImmutableMap.copyOf(ratesBps), limitBps, reversed, commandable,
                false);
    }
}
