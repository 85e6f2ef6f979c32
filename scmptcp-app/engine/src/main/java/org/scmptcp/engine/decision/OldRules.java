package org.scmptcp.engine.decision;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.wire.Tuple;

/** A set of pinned rules that an earlier engine installed, and that the dataplane can still remove. */
@AutoValue
public abstract class OldRules {
    /** Negative, so that it is none of those that this engine gives. */
    public abstract long id();

    public abstract Tuple tuple();

    public abstract int level();

    public static OldRules of(long id, Tuple tuple, int level) {
        checkArgument(id < 0, "the id of old rules must be negative");
        return new AutoValue_OldRules(id, tuple.canonical(), level);
    }
}
