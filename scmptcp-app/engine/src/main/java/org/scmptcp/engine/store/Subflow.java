package org.scmptcp.engine.store;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.api.SubflowInfo.State;
import org.scmptcp.engine.topology.Route;

/** One TCP flow of a connection. Its ends and route run from the host that opened it. */
@AutoValue
public abstract class Subflow {
    public abstract Ends ends();

    public abstract boolean openedByServer();

    /** The host's name for it, if its SYN carried path info and no later subflow has taken the name. */
    public abstract Optional<Integer> pathId();

    public abstract State state();

    public abstract Route route();

    /** Tells whether its receiver takes no joins at its address and port, so that there can be no more like it. */
    public abstract boolean deniesJoins();

    public static Subflow of(Ends ends, boolean openedByServer, Optional<Integer> pathId, State state, Route route) {
        return new AutoValue_Subflow(ends, openedByServer, pathId, state, route, false);
    }

    public Subflow with(State newState) {
        return new AutoValue_Subflow(ends(), openedByServer(), pathId(), newState, route(), deniesJoins());
    }

    public Subflow with(Route newRoute) {
        return new AutoValue_Subflow(ends(), openedByServer(), pathId(), state(), newRoute, deniesJoins());
    }

    public Subflow denyingJoins(boolean denies) {
        return new AutoValue_Subflow(ends(), openedByServer(), pathId(), state(), route(), denies);
    }

    public Subflow withoutPathId() {
        return new AutoValue_Subflow(ends(), openedByServer(), Optional.empty(), state(), route(), deniesJoins());
    }

    /** Tells whether its host has been told to close it, and may have done so. */
    public boolean isDismissed() {
        return state() == State.REFUSED || state() == State.CLOSED;
    }

    /** Tells whether it takes up one of the host's subflows and some of the network. */
    public boolean isLive() {
        return state() == State.OPENING || state() == State.ACTIVE;
    }
}
