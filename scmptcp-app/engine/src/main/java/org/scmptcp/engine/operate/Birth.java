package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.store.Ends;

/** When a subflow, and its connection, were first seen. */
@AutoValue
public abstract class Birth {
    public abstract Ends ends();

    public abstract long atMs();

    public abstract long connectionAtMs();

    public static Birth of(Ends ends, long atMs, long connectionAtMs) {
        return new AutoValue_Birth(ends, atMs, connectionAtMs);
    }
}
