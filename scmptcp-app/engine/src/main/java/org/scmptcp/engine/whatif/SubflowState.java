package org.scmptcp.engine.whatif;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import java.util.Map;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** A subflow, real or supposed. It runs from the client, whichever host opened it. */
@AutoValue
public abstract class SubflowState {
    public abstract Ends ends();

    public abstract Route route();

    /** Of each direction that carries data. Empty if it is silent. */
    public abstract ImmutableMap<Direction, Double> ratesBps();

    /** The rate to which its hosts hold it. Infinite if it takes what it gets. */
    public abstract double limitBps();

    /** Tells whether its host can be told to close it, or to open more like it. */
    public abstract boolean commandable();

    abstract boolean pinned();

    public static SubflowState of(Ends ends, Route route, Map<Direction, Double> ratesBps, double limitBps,
            boolean commandable, boolean pinned) {
        return new AutoValue_SubflowState(ends, route, ImmutableMap.copyOf(ratesBps), limitBps, commandable, pinned);
    }

    boolean isBusy() {
        return !ratesBps().isEmpty();
    }

    SubflowState on(Route newRoute) {
        return of(ends(), newRoute, ratesBps(), limitBps(), commandable(), pinned());
    }

    SubflowState carrying(Map<Direction, Double> newRatesBps) {
        return of(ends(), route(), newRatesBps, limitBps(), commandable(), pinned());
    }

    SubflowState heldTo(double newLimitBps) {
        return of(ends(), route(), ratesBps(), newLimitBps, commandable(), pinned());
    }
}
