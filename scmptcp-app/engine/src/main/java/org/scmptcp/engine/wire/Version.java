package org.scmptcp.engine.wire;

import java.util.Arrays;
import java.util.Optional;

/** A version of MPTCP, with what differs between them. */
public enum Version {
    /** RFC 6824, with the paper's subtype 8 for our options. */
    V0(0x83, 0x80),
    /** RFC 8684. It gave subtype 8 to MP_TCPRST, so our options have the private-use subtype. */
    V1(0xf0, 0xf0);

    private final int pathInfoType;
    private final int pathControlType;

    Version(int pathInfoType, int pathControlType) {
        this.pathInfoType = pathInfoType;
        this.pathControlType = pathControlType;
    }

    public static Optional<Version> of(int number) {
        return number >= 0 && number < values().length ? Optional.of(values()[number]) : Optional.empty();
    }

    public int number() {
        return ordinal();
    }

    int pathControlType() {
        return pathControlType;
    }

    int commandType() {
        return pathControlType + 1;
    }

    static boolean isCommand(int type) {
        return Arrays.stream(values()).anyMatch(version -> type == version.commandType());
    }

    static boolean isOurs(int type) {
        return Arrays.stream(values()).anyMatch(v -> type == v.pathInfoType || type == v.pathControlType);
    }
}
