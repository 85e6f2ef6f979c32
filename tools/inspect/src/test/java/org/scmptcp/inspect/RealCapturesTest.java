package org.scmptcp.inspect;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.inspect.report.TextReport;

/** Real traffic. The answers for the lab's captures are tshark's. */
class RealCapturesTest {
    private static final Path PUBLIC = Paths.get(System.getProperty("scmptcp.publicCaptures", "none"));

    @ParameterizedTest
    @ValueSource(strings = {"mptcp-v1-ipv4", "mptcp-v1-ipv6", "mptcp-v1-server-join"})
    void findsTheTokensAndSubflowsThatTsharkFinds(String name) throws Exception {
        List<List<String>> rows = table(name + ".tsv");
        JsonNode report = Captures.inspect(Captures.lab(name));

        assertEquals(1, report.get("connections").size());
        JsonNode connection = report.at("/connections/0");
        assertEquals(token(rows.get(1).get(11)), connection.get("serverToken").asText());
        assertEquals(token(rows.get(2).get(11)), connection.get("clientToken").asText());
        assertEquals(
                rows.stream().filter(row -> row.get(6).equals("0x0002")).map(row -> row.subList(0, 5))
                        .collect(toList()),
                fields(connection.get("subflows"), "packet", "src", "srcPort", "dst", "dstPort"));
        assertEquals(name.endsWith("server-join"), connection.at("/subflows/1/openedByServer").asBoolean());
        assertEquals(name.endsWith("server-join"), !connection.at("/addresses/0/fromServer").asBoolean());
        assertTrue(connection.at("/addresses/0/echoed").asBoolean());
        assertEquals("multipath", connection.get("cause").asText());
        connection.get("subflows").forEach(subflow -> assertEquals("closed", subflow.get("state").asText()));
        Stream.of("refusedJoins", "fallbacks", "otherFlows", "options", "warnings")
                .forEach(list -> assertEquals(0, report.get(list).size(), list));
    }

    @Test
    void printsNoKey() throws Exception {
        byte[] file = Captures.lab("mptcp-v1-ipv4");
        String output = Captures.inspect(file) + Captures.write(file, new TextReport(50), Filter.ALL, 10);
        for (String key : table("mptcp-v1-ipv4.tsv").get(2).subList(9, 11)) {
            assertFalse(output.contains(key) || output.contains(Long.toHexString(Long.parseUnsignedLong(key))));
        }
    }

    @Test
    void explainsTheFallback() throws Exception {
        JsonNode report = Captures.inspect(Captures.lab("mptcp-fallback"));
        assertEquals(0, report.get("connections").size());
        assertEquals(List.of(List.of("49000", "synAckWithoutOption")),
                fields(report.get("fallbacks"), "srcPort", "cause"));
    }

    @Test
    void listsTheCountersThatTsharkLists() throws Exception {
        assertEquals(
                table("ovs-sflow.counters.tsv").stream()
                        .map(row -> List.of(row.get(0), row.get(1), row.get(6), row.get(7), row.get(8), "192.0.2.1"))
                        .collect(toList()),
                fields(Captures.inspect(Captures.lab("ovs-sflow")).get("counters"),
                        "packet", "ifIndex", "inOctets", "outOctets", "outDiscards", "agent"));
    }

    @ParameterizedTest
    @CsvSource({"v0,0,3833528642,2,multipath", "v1,1,2740809090,1,noJoinAttempted",
        "aa-v1,1,1597986193,1,addressUnused"})
    void readsThePublicConnections(String name, String version, String token, int subflows, String cause)
            throws Exception {
        JsonNode connections = inspectPublic("tcpdump-mptcp-" + name + ".pcap").get("connections");
        assertEquals(List.of(List.of(version, token(token), cause)),
                fields(connections, "version", "serverToken", "cause"));
        assertEquals(subflows, connections.at("/0/subflows").size());
    }

    @ParameterizedTest
    @CsvSource({"aa-echo,null", "tcprst,unspecified error"})
    void makesNothingUpWithoutAHandshake(String name, String resetReason) throws Exception {
        JsonNode report = inspectPublic("tcpdump-mptcp-" + name + ".pcap");
        assertEquals(0, report.get("connections").size() + report.get("options").size());
        assertEquals(List.of("handshakeMissed", resetReason),
                fields(report.get("otherFlows"), "cause", "resetReason").get(0));
    }

    @ParameterizedTest
    @CsvSource({"tcpdump-sflow-print-v6.pcap,48,13,30::1:1:1", "tcpdump-sflow_expanded.pcap,0,1,''",
        "cistern-counter_sample.bin,1,0,208.85.240.52", "cistern-event_discarded_packet.bin,0,0,''",
        "cistern-flow_samples_2.bin,0,2,''", "cistern-host_sample.bin,0,0,''", "logstash-flow_sample.bin,0,1,''",
        "logstash-flow_sample_eth_vlan.bin,0,1,''", "logstash-with_lag_counters.bin,2,5,10.0.1.80"})
    void readsThePublicSflow(String name, int counters, int flowSamples, String agent) throws Exception {
        JsonNode report = inspectPublic(name);
        assertEquals(counters, report.get("counters").size());
        assertEquals(flowSamples, report.get("flowSamples").asInt());
        assertEquals(agent, report.at("/counters/0/agent").asText());
    }

    private static JsonNode inspectPublic(String name) throws Exception {
        assumeTrue(Files.isDirectory(PUBLIC), "the public captures are absent");
        JsonNode report = Captures.inspect(Files.readAllBytes(PUBLIC.resolve(name)));
        assertEquals(0, report.get("warnings").size());
        return report;
    }

    private static String token(String decimal) {
        return String.format("%08x", Long.parseLong(decimal));
    }

    private static List<List<String>> table(String name) throws IOException {
        return Files.readAllLines(Captures.LAB.resolve(name)).stream().skip(1)
                .map(line -> List.of(line.split("\t", -1))).collect(toList());
    }

    private static List<List<String>> fields(JsonNode list, String... names) {
        return Streams.stream(list).map(item -> Stream.of(names).map(name -> item.get(name).asText()).collect(toList()))
                .collect(toList());
    }
}
