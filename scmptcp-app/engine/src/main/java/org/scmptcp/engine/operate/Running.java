package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.store.Ends;

/** A subflow that has rules. */
@AutoValue
public abstract class Running {
    public abstract Ends ends();

    /** Its data's rate, 0 if it carries only acknowledgements that way, or NaN until it is measured. */
    public abstract double forwardBps();

    public abstract double reverseBps();

    public static Running of(Ends ends, double forwardBps, double reverseBps) {
        return new AutoValue_Running(ends, forwardBps, reverseBps);
    }
}
