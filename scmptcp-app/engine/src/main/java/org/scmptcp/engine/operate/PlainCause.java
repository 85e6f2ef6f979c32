package org.scmptcp.engine.operate;

/** Why a flow is no subflow to the engine. Where {@code tools/scmptcp inspect} has the same cause, it has its name. */
public enum PlainCause {
    NOT_OFFERED("Its SYN had no MP_CAPABLE: the client's socket is not MPTCP, or the option was removed before the "
            + "first switch."),
    OPTION_STRIPPED("Its handshake had a run of NOPs where an option had been. A firewall or other middlebox has "
            + "probably blanked out MPTCP's."),
    SYN_ACK_WITHOUT_OPTION("The client offered MPTCP, and the server answered without it. Its socket is not MPTCP or "
            + "has another version, or a middlebox removed the option."),
    ACK_WITHOUT_OPTION("The server accepted MPTCP, and the client's third ACK had no MPTCP option. A middlebox on the "
            + "client's side probably removed one of the two."),
    ANSWER_NOT_SEEN("The client offered MPTCP, and its third ACK had no MPTCP option. The SYN/ACK went round the "
            + "controller, and probably had none."),
    SYN_REPEATED_WITHOUT_OPTION("The client got no answer, and repeated its SYN without MP_CAPABLE. Something on the "
            + "way may drop SYNs that have it."),
    JOIN_OPTION_MISSING("It began as a join, and its handshake went on without MP_JOIN. A middlebox may have removed "
            + "the option."),
    HANDSHAKE_INCOMPLETE("It offered MPTCP, and the controller has not seen its handshake end. It is unanswered, or a "
            + "copy was lost."),
    RESET("It offered MPTCP, and its handshake was reset."),
    MALFORMED_OPTION("A TCP option of its SYN was malformed, so all were disregarded."),
    UNKNOWN_VERSION("Its SYN's MPTCP option was of an unknown version or subtype."),
    UNKNOWN_TOKEN("It is a join whose token named no connection on record. The connection began before scMPTCP did, "
            + "elsewhere or outside the scope, or was idle for longer than retentionS."),
    JOIN_HMAC_WRONG("It is a join with a connection's token, but its HMAC was not made with that connection's keys. It "
            + "is forged, or is meant for a connection with the same token that is not on record."),
    JOIN_UNPROVEN("It is a join, and no third ACK has proved that it has its connection's keys. It is unanswered or "
            + "forged, or the controller missed that segment."),
    JOIN_ANSWER_NOT_SEEN("It is a join whose SYN/ACK the controller did not see. Without the nonce in that, its HMAC "
            + "cannot be checked."),
    JOIN_KEYS_UNKNOWN("It is a join whose HMAC cannot be checked, since its connection's first handshake was not seen "
            + "in full."),
    SUBFLOW_LIMIT("Its connection already had as many live subflows as are kept."),
    CONNECTION_LIMIT("There were already maxConnections live connections on record."),
    FLOW_LIMIT("There are maxFlows flows, or maxPortFlows from its port, or it crosses the network too often. So it "
            + "stays on the plain route for now."),
    HANDSHAKE_MISSED("It carries MPTCP options, but was met in mid-stream, so its connection is not known. It began "
            + "before scMPTCP did, its handshake's copies were lost, or it was idle for longer than retentionS."),
    NO_OPTION_SEEN("It was met in mid-stream, and that segment had no MPTCP option."),
    UDP("It is UDP, which is steered once it has kept well above 32 kbit/s for a second, and until it is idle. "
            + "Multicast, fragments and whatever goes to sFlow's port never are."),
    EXCLUDED("Its traffic class is excluded from steering, so it stays on the plain route."),
    OUT_OF_SCOPE("It is outside scopePrefixes or scopePorts, so it follows the plain rules unseen."),
    OVERLOAD("New flows came faster than maxFlowRate allows, so it stays on the plain route for now."),
    OBSERVE_ONLY("In the mode observe, scMPTCP sees no handshake and routes nothing."),
    NOT_SEEN("No segment of it has lately reached the controller. It has not begun, ended long ago, does not cross "
            + "these switches, or has other addresses or ports here, as after NAT."),
    NO_ROUTE("No route is known between its hosts, or they are behind the same port."),
    FILTERED("Its route would cross a link that cannot carry labels, or meet another application's rule that must see "
            + "its frames as they were sent. So it stays on the plain route."),
    RULE_LIMIT("A switch at one of its ends had no room for more rules, so it took the plain route.");

    public final String explanation;

    PlainCause(String explanation) {
        this.explanation = explanation;
    }
}
