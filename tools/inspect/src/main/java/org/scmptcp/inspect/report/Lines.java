package org.scmptcp.inspect.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** The text of one finding. */
final class Lines {
    private Lines() {
    }

    static List<String> of(Section section, JsonNode finding) {
        if (section == Section.CONNECTIONS) {
            return connection(finding);
        }
        if (section == Section.COUNTERS) {
            return List.of("agent " + finding.get("agent").asText() + ", ifIndex " + finding.get("ifIndex") + ": "
                    + finding.get("inOctets") + " octets in, " + finding.get("outOctets") + " out"
                    + optional(finding, "outDiscards", ", %s discards"));
        }
        return List.of(
                "packet " + finding.get("packet") + ": " + tuple(finding)
                        + optional(finding, "connection", ", of the connection at packet %s")
                        + optional(finding, "token", ", token %s"),
                "  " + finding.get("explanation").asText());
    }

    private static List<String> connection(JsonNode connection) {
        List<String> lines = new ArrayList<>();
        lines.add("packet " + connection.get("packet") + ": MPTCP v" + connection.get("version")
                + optional(connection, "clientToken", ", client token %s")
                + optional(connection, "serverToken", ", server token %s") + optional(connection, "time", ", at %s"));
        for (JsonNode subflow : connection.get("subflows")) {
            lines.add("  " + tuple(subflow) + "  " + subflow.get("state").asText()
                    + (subflow.get("openedByServer").asBoolean() ? ", opened by the server" : "")
                    + optional(subflow, "pathId", ", path %s") + (subflow.get("backup").asBoolean() ? ", backup" : "")
                    + ", " + subflow.get("bytesSent") + " bytes sent, " + subflow.get("bytesReceived") + " received"
                    + optional(subflow, "resetReason", ", MP_TCPRST: %s"));
        }
        if (connection.get("subflowsOmitted").asLong() > 0) {
            lines.add("  and " + connection.get("subflowsOmitted") + " more subflows");
        }
        for (JsonNode address : connection.get("addresses")) {
            lines.add("  ADD_ADDR from the " + (address.get("fromServer").asBoolean() ? "server: " : "client: ")
                    + address.get("address").asText() + optional(address, "port", " port %s")
                    + ", id " + address.get("id") + (address.get("echoed").asBoolean() ? ", echoed" : ""));
        }
        lines.add("  " + connection.get("explanation").asText());
        return lines;
    }

    private static String tuple(JsonNode flow) {
        return endpoint(flow, "src") + " > " + endpoint(flow, "dst") + optional(flow, "vlan", " vlan %s");
    }

    private static String endpoint(JsonNode flow, String end) {
        String address = flow.get(end).asText();
        return (address.contains(":") ? "[" + address + "]" : address) + ":" + flow.get(end + "Port");
    }

    private static String optional(JsonNode finding, String field, String format) {
        return finding.hasNonNull(field) ? String.format(format, finding.get(field).asText()) : "";
    }
}
