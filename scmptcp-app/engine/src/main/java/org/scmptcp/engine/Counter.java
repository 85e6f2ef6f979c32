package org.scmptcp.engine;

import com.google.common.base.CaseFormat;
import org.scmptcp.engine.wire.Defect;

/** What the engine counts. {@code docs/operating.md} explains each. */
public enum Counter {
    CONNECTIONS,
    JOINS,
    PLAIN_FLOWS,
    RESUMED,
    RECOVERED,
    CLOSED,
    ASKED_FOR_MORE,
    REFUSED,
    INJECTED,
    RELAYED,
    MOVED,
    MOVE_FAILED,
    REPAIRED,
    HANDOVERS,
    HANDED_OVER,
    HANDOVER_MISSED,
    TOLD_TO_OPEN,
    TOLD_TO_CLOSE,
    COMMAND_SENT,
    COMMAND_CONFIRMED,
    COMMAND_UNDELIVERED,

    TRUNCATED,
    MALFORMED_HEADER,
    FRAGMENT,
    MALFORMED_OPTION,
    UNKNOWN_OPTION,
    NO_OPTION_SPACE,
    UNKNOWN_TOKEN,
    JOIN_HMAC_WRONG,
    JOIN_UNPROVEN,
    REPEATED_SYN,
    PORT_REUSED,
    STRAY_SEGMENT,
    FALLBACK,
    HANDSHAKE_RESET,
    HANDSHAKE_TIMEOUT,
    NO_ROUTE,
    FLOOD_ECHO,
    UNREADABLE_SAMPLE,

    FLOW_LIMIT,
    CONNECTION_LIMIT,
    SUBFLOW_LIMIT,
    HANDSHAKE_LIMIT,
    STATION_LIMIT,
    SHED,
    IDLED_EARLY,
    RULE_LIMIT,
    TABLE_FULL,
    RULE_REFUSED,
    INSTALL_FAILED;

    static Counter of(Defect defect) {
        return valueOf(defect.name());
    }

    /** The name that operators see. */
    public String label() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
    }
}
