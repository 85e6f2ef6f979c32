package org.scmptcp.engine.utility;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.routing.Choice;

/** One thing to be done to a transfer. */
@AutoValue
public abstract class Change {
    /** In the order in which they are to be done: a close may make room for an open. */
    public enum Kind { MOVE, CLOSE, OPEN }

    public abstract Kind kind();

    /** The place in the transfer of the subflow to be moved or closed, or of the one whose addresses a new one gets. */
    public abstract int subflow();

    /** The route and the predicted rate. A closed subflow has its old route, and no rate. */
    public abstract Choice choice();

    static Change of(Kind kind, int subflow, Choice choice) {
        return new AutoValue_Change(kind, subflow, choice);
    }
}
