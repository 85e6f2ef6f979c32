package org.scmptcp.engine.wire;

import com.google.auto.value.AutoValue;

/** The option by which a host names a subflow and states its limit. */
@AutoValue
public abstract class PathInfo {
    static final int BYTES = 5;

    public abstract int pathId();

    /** The most subflows that the host allows the connection, the first included. */
    public abstract int maxSubflows();

    public static PathInfo of(int pathId, int maxSubflows) {
        return new AutoValue_PathInfo(pathId, maxSubflows);
    }
}
