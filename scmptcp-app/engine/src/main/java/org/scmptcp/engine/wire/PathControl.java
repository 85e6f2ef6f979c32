package org.scmptcp.engine.wire;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.value.AutoValue;

/** The option by which the controller tells a host to open or close subflows. */
@AutoValue
public abstract class PathControl {
    public static final int MAX_COUNT = 7;
    static final int MAX_PATH_ID = 15;
    static final int BYTES = 4;

    public abstract boolean opens();

    public abstract int count();

    public abstract int pathId();

    /** Asks for {@code count} more subflows between the addresses of the subflow {@code pathId}. */
    public static PathControl open(int pathId, int count) {
        checkArgument(count >= 1 && count <= MAX_COUNT, "count %s", count);
        return new AutoValue_PathControl(true, count, pathId);
    }

    public static PathControl close(int pathId) {
        return new AutoValue_PathControl(false, 1, pathId);
    }

    static PathControl decode(int command) {
        return new AutoValue_PathControl(command >> 7 == 1, command >> 4 & MAX_COUNT, command & MAX_PATH_ID);
    }

    public byte[] encode(Version version) {
        return new byte[] {Options.MPTCP, BYTES, (byte) version.pathControlType(), command()};
    }

    /** The byte that the wire protocol calls C. */
    byte command() {
        return (byte) ((opens() ? 0x80 : 0) | count() << 4 | pathId());
    }
}
