package org.scmptcp.inspect;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.inspect.Script.JOIN;
import static org.scmptcp.inspect.Script.SYN;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.inspect.report.TextReport;

/** What happens at the edge of each table. */
class LimitsTest {
    private final Script script = new Script();

    @Test
    void endedConnectionsMakeRoomAndAreListedInTheOrderOfTheirStart() throws Exception {
        int last = Flows.MAX_ENDED + 500;
        script.connect(1);
        IntStream.rangeClosed(2, last).forEach(port -> script.handshake(port, Script.OFFER,
                String.format("1e0c0101%016x", port), Script.DATA_ACK).close(port));
        JsonNode report = Captures.inspect(Captures.pcap(script.join(60_000).packets), Filter.ALL, 2);

        assertEquals(IntStream.rangeClosed(1, last).boxed().collect(toList()),
                report.get("connections").findValues("subflows").stream()
                        .map(subflows -> subflows.at("/0/srcPort").asInt()).collect(toList()));
        assertEquals("multipath", report.at("/connections/0/cause").asText());
        assertEquals(0, report.get("warnings").size() + report.get("otherFlows").size());
    }

    @Test
    void theQuietestOpenFlowGivesWayWithAWarning() throws Exception {
        script.connect(1).client(2, SYN, "").client(1, Script.ACK, Script.DATA_ACK).join(3);
        JsonNode report = Captures.inspect(Captures.pcap(script.packets), Filter.ALL, 2);
        assertEquals("multipath", report.at("/connections/0/cause").asText());
        assertEquals("notOffered", report.at("/otherFlows/0/cause").asText());
        assertEquals("open flows reported early, to stay within --max-flows: 1", report.at("/warnings/0").asText());
    }

    @Test
    void subflowsThatEndedOrWereNeverAnsweredKeepNoLaterOnesOut() throws Exception {
        script.connect(1);
        IntStream.range(100, 150).forEach(port -> script.client(port, SYN, JOIN));
        IntStream.range(200, 500).forEach(port -> script.join(port).close(port));
        JsonNode report = script.inspect();
        assertEquals(Story.MAX_LISTED_SUBFLOWS, report.at("/connections/0/subflows").size());
        assertEquals(351 - Story.MAX_LISTED_SUBFLOWS, report.at("/connections/0/subflowsOmitted").asInt());
        assertEquals(50, report.get("refusedJoins").size());
        assertEquals(0, report.get("otherFlows").size());
    }

    @Test
    void saysWhenTheEngineTakesNoMoreSubflows() throws Exception {
        script.connect(1);
        IntStream.range(100, 100 + Connection.MAX_SUBFLOWS).forEach(script::join);
        assertEquals(List.of("subflowLimit"), script.inspect().get("otherFlows").findValuesAsText("cause"));
    }

    @Test
    void aFilterKeepsAConnectionWhole() throws Exception {
        byte[] file = Captures.pcap(script.connect(1).join(2).connect(3).client(4, SYN, "").packets);
        assertEquals(List.of("1", "2"),
                Captures.inspect(file, new Filter(Address.parse("10.0.0.2"), 2), 10).findValuesAsText("srcPort"));
        assertEquals(List.of(),
                Captures.inspect(file, new Filter(Address.parse("10.0.0.3"), null), 10).findValuesAsText("srcPort"));
    }

    @Test
    void theTextCountsEverythingAndShowsTheFirst() throws Exception {
        script.connect(1).connect(2).connect(3).close(3).close(2);
        String text = Captures.write(Captures.pcap(script.packets), new TextReport(2), Filter.ALL, 10);
        assertTrue(text.matches("(?s).*Connections: 3 \\(noJoinAttempted 3\\).*"
                + "10.0.0.1:1 > 10.0.0.2:80  active.*10.0.0.1:2 > 10.0.0.2:80  closed.*There are more.*"), text);
        assertFalse(text.contains("10.0.0.1:3"), text);
    }

    @Test
    void theTextHasTheLastRecordOfEachInterface() throws Exception {
        String text = Captures.write(Captures.lab("ovs-sflow"), new TextReport(50), Filter.ALL, 10);
        assertEquals(List.of("  agent 192.0.2.1, ifIndex 9: 559741 octets in, 17391676 out, 233 discards"),
                text.lines().filter(line -> line.contains("ifIndex 9:")).collect(toList()));
    }
}
