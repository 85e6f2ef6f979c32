package org.scmptcp.engine.wire;

/** What keeps a frame from being understood in full. */
public enum Defect {
    /** The frame ends before its headers, or before the length that its IP header states. */
    TRUNCATED,
    /** An IP or TCP header contradicts itself. */
    MALFORMED_HEADER,
    FRAGMENT,
    /** An option overruns the header, or has a length or value that its type does not allow. */
    MALFORMED_OPTION,
    /** An option of a TCP kind, MPTCP subtype or MPTCP version that we do not know. It is skipped. */
    UNKNOWN_OPTION
}
