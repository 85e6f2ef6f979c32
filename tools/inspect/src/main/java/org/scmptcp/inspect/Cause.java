package org.scmptcp.inspect;

import com.google.common.base.CaseFormat;

/** Why a flow is no working subflow, or a connection is or is not multipath. {@code inspect --help} lists them. */
enum Cause {
    MULTIPATH("Multipath: more than one subflow was established."),
    FELL_BACK("Not multipath: it fell back to TCP after its handshake."),
    JOINS_REFUSED("Not multipath: every join failed."),
    HANDSHAKE_INCOMPLETE("Not multipath: a handshake does not complete in the capture."),
    JOINS_DENIED("Not multipath: the server set the C flag, which forbids joins to its first address and port, "
            + "and announced no other."),
    LIMIT_OF_ONE("Not multipath: the client's path info allows one subflow."),
    COMMAND_IGNORED("Not multipath: the controller asked for more subflows, and no join followed. "
            + "See the host agent's log."),
    ADDRESS_UNUSED("Not multipath: an address was announced, and no join to it is in the capture. "
            + "Check the other host's add_addr_accepted limit, and its route to that address."),
    NO_JOIN_ATTEMPTED("Not multipath: the capture has no join and no ADD_ADDR. Check `ip mptcp endpoint` and "
            + "`ip mptcp limits` on both hosts, and that the capture covers every path."),

    RESET_BY_PEER("The peer reset the join."),
    RESET_BY_OPENER("The host that opened the join reset it during its handshake."),
    TOLD_TO_CLOSE("The controller told the host to close this subflow."),
    UNANSWERED("No answer to the join's SYN is in the capture."),
    UNKNOWN_TOKEN("The join's token is that of no connection in the capture."),
    JOIN_OPTION_MISSING("The join's handshake went on without a sound MP_JOIN. A middlebox may have removed it."),

    SYN_ACK_WITHOUT_OPTION("The SYN offered MPTCP, and the SYN/ACK has no MP_CAPABLE. The server's socket is not "
            + "MPTCP or has another version, or a middlebox removed the option."),
    ACK_WITHOUT_OPTION("The SYN/ACK accepted MPTCP, and the third ACK has no MPTCP option. "
            + "A middlebox probably removed one of the two."),
    ANSWER_NOT_CAPTURED("The SYN offered MPTCP, and the third ACK has no MPTCP option. "
            + "The SYN/ACK is not in the capture, and probably had none."),
    SYN_REPEATED_WITHOUT_OPTION("The client got no answer, and repeated its SYN without MP_CAPABLE. "
            + "Something on the way may drop SYNs that have it."),
    OPTION_STRIPPED("A second copy of a SYN or SYN/ACK lacks the MP_CAPABLE of the first. "
            + "Something between the points of capture removed it."),
    MALFORMED_OPTION("A TCP option in the handshake is malformed."),
    UNKNOWN_VERSION("The handshake's MPTCP option is of an unknown version or subtype."),
    DATA_WITHOUT_OPTION("After the handshake, the server sent or acknowledged data with no MPTCP option. "
            + "A middlebox probably removed the options of later segments."),
    CHECKSUM_FAILED("A host sent MP_FAIL: something on the way changed the payload."),
    INFINITE_MAPPING("A host sent an infinite mapping, which turns the connection into plain TCP."),

    NOT_OFFERED("The SYN has no MPTCP option. The client's socket is not MPTCP, or the option was removed before "
            + "the point of capture."),
    CONNECTION_RESET("The SYN offered MPTCP, and the handshake was reset."),
    HANDSHAKE_MISSED("The flow has MPTCP options, but its SYN is not in the capture, so it cannot be grouped."),
    NO_OPTION_SEEN("The flow's SYN is not in the capture, and no segment has an MPTCP option."),
    SUBFLOW_LIMIT("The join's connection has as many open subflows as the engine keeps."),
    OPTIONS_CUT_OFF("The snap length cut off TCP options, so the capture cannot tell. Capture 160 bytes or more.");

    final String label = CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
    final String explanation;

    Cause(String explanation) {
        this.explanation = explanation;
    }

    boolean isFallback() {
        return compareTo(SYN_ACK_WITHOUT_OPTION) >= 0 && compareTo(INFINITE_MAPPING) <= 0;
    }
}
