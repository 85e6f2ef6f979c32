package org.scmptcp.engine.core;

import com.google.common.base.CaseFormat;
import org.scmptcp.engine.wire.Defect;

/** What the engine counts. */
public enum Counter {
    CONNECTIONS("First subflows, at their third ACK"),
    JOINS("Joins that proved to have their connection's keys, at their third ACK"),
    PLAIN_FLOWS("Other TCP flows that were steered"),
    UDP_FLOWS("UDP flows that were steered"),
    RESUMED("Subflows that were steered again after losing their rules"),
    RECOVERED("Subflows that were taken over after a restart or failover"),
    CLOSED("Steered flows that ended at their FINs or a RST"),
    ASKED_FOR_MORE("Commands to open more subflows that were decided at a handshake"),
    REFUSED("Commands to close a subflow that were decided at its handshake"),
    INJECTED("Commands added to SYN/ACKs"),
    RELAYED("Commands put in a join's SYN, for the receiver to pass on"),
    MOVED("Moves that were completed"),
    MOVE_FAILED("Moves that were taken back"),
    REPAIRED("Broken routes that were replaced"),
    HANDOVERS("Planned ends of links"),
    HANDED_OVER("Flows that were moved, and subflows that were told to close, for a handover"),
    HANDOVER_MISSED("Planned ends that found flows still on the link"),
    TOLD_TO_OPEN("Commands to open subflows, issued in mid-connection"),
    TOLD_TO_CLOSE("Commands to close a subflow, issued in mid-connection"),
    COMMAND_SENT("ACKs that carried a command, repeats included"),
    COMMAND_CONFIRMED("Commands whose effect was seen"),
    COMMAND_UNDELIVERED("Commands that were given up"),
    TRUNCATED("Copies that ended within their headers"),
    MALFORMED_HEADER("Copies whose headers were not valid"),
    FRAGMENT("Copies that were IP fragments"),
    MALFORMED_OPTION("Copies whose options were disregarded, since one overran the header or had a wrong length"),
    UNKNOWN_OPTION("Copies in which an unknown TCP option, MPTCP subtype or MPTCP version was skipped"),
    NO_OPTION_SPACE("SYN/ACKs that could not take a command"),
    UNKNOWN_TOKEN("Joins that named no known connection"),
    JOIN_HMAC_WRONG("Joins whose SYN/ACK or third ACK had a wrong HMAC"),
    JOIN_UNPROVEN("Joins whose proof did not come in time, or could not be checked"),
    REPEATED_SYN("Retransmitted SYNs"),
    PORT_REUSED("New handshakes on the ports of an earlier flow, which was forgotten"),
    STRAY_SEGMENT("Segments that did not fit the handshake under way, and FINs or RSTs that did not fit their flow"),
    FALLBACK("Subflows whose handshake ended as plain TCP"),
    HANDSHAKE_RESET("Handshakes that were reset"),
    HANDSHAKE_TIMEOUT("Handshakes that were unfinished after handshakeTimeoutMs"),
    NO_ROUTE("Flows and frames whose destination was cut off"),
    PLUGIN_FAILED("Routes that were left to utility, since the chosen plug-in was missing or failed"),
    FLOOD_ECHO("Floods that came back by a port on probation"),
    UNREADABLE_SAMPLE("Headers sampled by sFlow that were too short, malformed, or fragments"),
    FLOW_LIMIT("Flows left on the plain route by maxFlows or maxPortFlows, or for crossing the network over 4 times"),
    CONNECTION_LIMIT("Connections left as plain TCP, since maxConnections were live"),
    SUBFLOW_LIMIT("Subflows left as plain TCP, since their connection had 32 live ones"),
    HANDSHAKE_LIMIT("Handshakes that were forgotten, since 32,768 were under way, or 8 with one five-tuple"),
    STATION_LIMIT("Host interfaces whose frames are flooded, for maxPlainRules, maxPortStations or a full table of "
            + "hosts"),
    SHED("Flows left on the plain route by maxFlowRate"),
    IDLED_EARLY("Flows that lost their rules after shortIdleTimeoutS, since room was short"),
    RULE_LIMIT("Flows left on the plain route, since a switch had no room for their rules"),
    TABLE_FULL("Times that a switch became full"),
    RULE_REFUSED("Rules that a switch refused though it was not full"),
    INSTALL_FAILED("Flows whose rules failed");

    private final String meaning;

    Counter(String meaning) {
        this.meaning = meaning;
    }

    /** What is counted, for the manual. */
    public String meaning() {
        return meaning;
    }

    public static Counter of(Defect defect) {
        return valueOf(defect.name());
    }

    /** The name that operators see. */
    public String label() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
    }
}
