package org.scmptcp.engine.decision;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.wire.Tuple;

/** A set of a steered flow's rules that an earlier engine installed, and that the dataplane can still remove. */
@AutoValue
public abstract class OldRules {
    /** The priority of release 0.1.0's rules, which clash with none of today's. They count as entries. */
    public static final int APART = -1;

    /** Negative, so that it is none of those that this engine gives. */
    public abstract long id();

    public abstract Tuple tuple();

    public abstract Rule.Role role();

    public abstract int priority();

    public static OldRules of(long id, Tuple tuple, Rule.Role role, int priority) {
        checkArgument(id < 0, "the id of old rules must be negative");
        return new AutoValue_OldRules(id, tuple.canonical(), role, priority);
    }
}
