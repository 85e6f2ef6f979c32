package org.scmptcp.inspect;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.inspect.Captures.RAW;
import static org.scmptcp.inspect.Captures.WHOLE;
import static org.scmptcp.inspect.Captures.gzip;
import static org.scmptcp.inspect.Captures.hex;
import static org.scmptcp.inspect.Captures.inspect;
import static org.scmptcp.inspect.Captures.labPackets;
import static org.scmptcp.inspect.Captures.pcap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.inspect.capture.CaptureException;

/** The same packets give the same answer, however they were captured. */
class FormatsTest {
    private static final String MACS = "020000000001 020000000002";

    private final List<byte[]> packets = labPackets("mptcp-v1-ipv4");
    private final JsonNode expected = inspect(pcap(packets));

    FormatsTest() throws Exception {
    }

    /** TYPE stands for the EtherType, PPP for PPP's protocol, and AF for the address family. */
    @ParameterizedTest
    @CsvSource({"1,MACS TYPE,", "1,MACS 8100 2007 TYPE,7", "1,MACS 88a8 0003 8100 0009 TYPE,9",
        "1,MACS 8864 110000010000 00PPP,", "0x24000001,MACS TYPE,", "113,0000 0001 0006 0200000000010000 TYPE,",
        "113,0000 0001 0006 0200000000010000 8100 0005 TYPE,5", "276,TYPE 0000 00000002 0001 00 06 0200000000010000,",
        "0,AF000000,", "0,000000AF,", "108,000000AF,", "9,00PPP,", "9,PPP,", "9,ff03 00PPP,", "50,ff03 00PPP,",
        "50,0f00 TYPE,", "104,8f00 TYPE,", "51,110000010000 00PPP,", "204,01 ff03 00PPP,", "12,'',", "14,'',",
        "228,'',", "229,'',"})
    void readsEveryFraming(int linkType, String header, Integer vlan) throws Exception {
        for (String name : List.of("mptcp-v1-ipv4", "mptcp-v1-ipv6", "ovs-sflow")) {
            List<byte[]> bare = labPackets(name);
            boolean ipv6 = name.endsWith("6");
            byte[] prefix = hex(header.replace("MACS", MACS).replace("TYPE", ipv6 ? "86dd" : "0800")
                    .replace("PPP", ipv6 ? "57" : "21").replace("AF", ipv6 ? "1e" : "02"));
            // The four bytes at the end stand for a frame check sequence.
            List<byte[]> frames = bare.stream().map(ip -> Bytes.concat(prefix, ip, new byte[4])).collect(toList());

            JsonNode wanted = inspect(pcap(bare));
            wanted.findParents("vlan").forEach(flow -> ((ObjectNode) flow).put("vlan", vlan));
            assertEquals(wanted, inspect(pcap(LITTLE_ENDIAN, false, linkType, WHOLE, frames)), name);
        }
    }

    /**
     * The client's SYNs have the first header, its other segments the second, and the server's the third. The labels
     * are written out, for the hosts 0x123 and 0x456.
     */
    @ParameterizedTest
    @CsvSource({"3eff12300006 HOST 8100 0fca,7eff123fffff 020000000001 8100 0fe9,7eff45600000 HOST 8100 0fc8,",
        "020a12300006 HOST 8100 afca,420a123fffff 020000000001 8100 afe9,420a45600000 HOST 8100 0fc8,10",
        "3ec912300006 HOST 8100 0fca,7ec912300006 HOST 8100 0fca,7ec945600000 HOST 8100 0fc8,4041",
        "020a12300006 HOST 8100 0fca 8100 0fc9,420a12300006 HOST 8100 0fca 8100 0fc9,MACS 8100 0fc8 8100 0fc9,4041",
        // These are hosts' own frames, in the labels' VLANs.
        "0242ac110002 HOST 8100 0fc9,0242ac110002 HOST 8100 0fc9,HOST 0242ac110002 8100 0fc9,4041",
        "0042ac110002 HOST 8100 0fc8,0042ac110002 HOST 8100 0fc8,MACS 8100 0fc8,4040",
        "020000000002 HOST 8100 0fe9,020000000002 HOST 8100 0fe9,MACS 8100 0fe9,4073"})
    void readsALabelledFrameAsItsHostSentIt(String syn, String data, String answer, Integer vlan) throws Exception {
        List<byte[]> bare = labPackets("mptcp-v1-ipv4");
        List<byte[]> frames = bare.stream().map(ip -> {
            // All its subflows go to one port.
            boolean isAnswer = !Arrays.equals(ip, 22, 24, bare.get(0), 22, 24);
            String header = isAnswer ? answer : ip[33] == 2 ? syn : data;
            return Bytes.concat(hex(header.replace("HOST", "0a1122334455").replace("MACS", MACS) + "0800"), ip);
        }).collect(toList());

        JsonNode wanted = inspect(pcap(bare));
        wanted.findParents("vlan").forEach(flow -> ((ObjectNode) flow).put("vlan", vlan));
        assertEquals(5, wanted.at("/connections/0/subflows").size());
        assertEquals(wanted, inspect(pcap(LITTLE_ENDIAN, false, Captures.ETHERNET, WHOLE, frames)));
    }

    @Test
    void readsPcapInBothOrdersAndUnitsGzippedOrNot() throws Exception {
        assertEquals("2023-11-14T22:13:20.500Z", expected.at("/connections/0/time").asText());
        for (ByteOrder order : List.of(BIG_ENDIAN, LITTLE_ENDIAN)) {
            for (boolean nanoseconds : List.of(true, false)) {
                byte[] file = pcap(order, nanoseconds, RAW, WHOLE, packets);
                assertEquals(expected, inspect(file));
                assertEquals(expected, inspect(Bytes.concat(
                        gzip(Arrays.copyOf(file, 1001)), gzip(Arrays.copyOfRange(file, 1001, file.length)))));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"6,1000000", "9,1000000000", "3,1000", "0x8a,1024"})
    void readsPcapngWithSeveralSectionsAndEveryKindOfBlock(int resolution, long unitsPerS) throws Exception {
        Captures.Ng file = new Captures.Ng();
        for (int i = 0; i < packets.size(); i++) {
            if (i % 11 == 0) {
                file.section(i % 2 == 0 ? BIG_ENDIAN : LITTLE_ENDIAN).addInterface(RAW, resolution)
                        .block(0xbad, ByteBuffer.allocate(70_001)).addInterface(Captures.ETHERNET, resolution);
            }
            long time = i * unitsPerS + unitsPerS / 2;
            byte[] ethernet = Bytes.concat(hex(MACS + "0800"), packets.get(i));
            if (i % 3 == 0) {
                file.enhanced(1, time, ethernet);
            } else if (i % 3 == 1) {
                file.obsolete(1, time, ethernet);
            } else {
                file.simple(packets.get(i));
            }
        }
        assertEquals(expected, inspect(file.bytes()));
        assertEquals(expected, inspect(gzip(file.bytes())));
    }

    @Test
    void mergesInterfacesThatWereWrittenInBatches() throws Exception {
        Captures.Ng file = new Captures.Ng().section(LITTLE_ENDIAN).addInterface(RAW, 0).addInterface(RAW, 0);
        for (int wanted = 0; wanted < 2; wanted++) {
            for (int i = 0; i < packets.size(); i++) {
                // The first handshake is on the interface that is written last.
                if ((i < 9 ? 1 : 0) == wanted) {
                    file.enhanced(wanted, i, packets.get(i));
                }
            }
        }
        assertEquals(unplaced(expected), unplaced(inspect(file.bytes())));
    }

    @Test
    void isNotMisledByTimeThatGoesBackwards() throws Exception {
        Captures.Ng file = new Captures.Ng().section(LITTLE_ENDIAN).addInterface(RAW, 0).addInterface(RAW, 0);
        for (int i = 0; i < packets.size(); i++) {
            file.enhanced(0, i % 2 * 1_000_000 + 1000 - i, packets.get(i));
        }
        assertEquals(unplaced(expected), unplaced(inspect(file.bytes())));
    }

    @Test
    void countsWhatIsCapturedTwiceOnce() throws Exception {
        List<byte[]> doubled = packets.stream().flatMap(packet -> Stream.of(packet, packet)).collect(toList());
        assertEquals(unplaced(expected), unplaced(inspect(pcap(doubled))));
    }

    @Test
    void needsNoPayloadAndNoIpLength() throws Exception {
        assertEquals(expected, inspect(pcap(LITTLE_ENDIAN, false, RAW, 80, packets)));
        packets.forEach(packet -> ByteBuffer.wrap(packet).putShort(2, (short) 0));
        assertEquals(expected, inspect(pcap(LITTLE_ENDIAN, false, RAW, 80, packets)));
    }

    @Test
    void blamesTheSnapLengthAndNotTheHostsForOptionsThatAreCutOff() throws Exception {
        for (int snapBytes = 1; snapBytes < 80; snapBytes++) {
            JsonNode report = inspect(pcap(LITTLE_ENDIAN, false, RAW, snapBytes, packets));
            assertTrue(report.at("/warnings/0").asText().contains("cut off"), "at " + snapBytes);
            assertEquals(0, report.get("fallbacks").size() + report.get("refusedJoins").size(), "at " + snapBytes);
            // A SYN needs 64 bytes for MP_CAPABLE, and a SYN/ACK or a join 72.
            assertEquals(snapBytes < 64 ? "" : snapBytes < 72 ? "optionsCutOff" : "multipath",
                    report.at("/connections/0/cause").asText(), "at " + snapBytes);
        }
    }

    @Test
    void readsEitherDirectionAlone() throws Exception {
        JsonNode forward = inspect(pcap(packets.stream().filter(ip -> ip[15] % 10 == 1).collect(toList())));
        JsonNode reverse = inspect(pcap(packets.stream().filter(ip -> ip[15] % 10 == 2).collect(toList())));
        for (JsonNode report : List.of(forward, reverse)) {
            assertEquals(expected.at("/connections/0/serverToken"), report.at("/connections/0/serverToken"));
            assertEquals("closed", report.at("/connections/0/subflows/0/state").asText());
            assertTrue(report.at("/connections/0/explanation").asText().endsWith("Only one direction is captured."));
            assertEquals(0, report.get("fallbacks").size() + report.get("refusedJoins").size());
        }
        assertEquals(5, forward.at("/connections/0/subflows").size());
        assertEquals(13_100, reverse.at("/connections/0/subflows/0/bytesReceived").asInt());
        assertEquals(4, reverse.get("otherFlows").size());
    }

    @Test
    void doesNotCallAJoinRefusedBecauseTheCaptureBeganLate() throws Exception {
        JsonNode report = inspect(pcap(packets.subList(5, packets.size())));
        assertEquals(List.of("handshakeMissed", "unknownToken", "unknownToken", "unknownToken", "unknownToken"),
                report.get("otherFlows").findValuesAsText("cause"));
        assertEquals(0, report.get("connections").size() + report.get("refusedJoins").size());
    }

    @Test
    void givesWhatWasReadOfAFileThatIsCutOff() throws Exception {
        Captures.Ng ng = new Captures.Ng().section(BIG_ENDIAN).addInterface(RAW, 6);
        packets.forEach(ng::simple);
        for (byte[] file : List.of(pcap(packets), ng.bytes(), gzip(pcap(packets)), gzip(ng.bytes()))) {
            for (int missing : List.of(1, 30, 301)) {
                JsonNode report = inspect(Arrays.copyOf(file, file.length - missing));
                assertEquals(5, report.at("/connections/0/subflows").size());
                assertEquals(1, report.get("warnings").size());
                assertTrue(report.at("/warnings/0").asText().matches("at byte \\d+: the file is cut off inside .*"));
            }
        }
    }

    @Test
    void stopsAtADamagedLengthAndSaysWhere() throws Exception {
        byte[] file = pcap(packets);
        int at = 24 + 16 + packets.get(0).length + 8;
        ByteBuffer.wrap(file).putInt(at, -1);
        assertEquals("at byte " + at + ": a packet claims 4294967295 bytes, and the limit is 1048576; "
                + "packets read before that: 1", inspect(file).at("/warnings/0").asText());
    }

    @Test
    void skipsAnInterfaceOfAnUnknownLinkTypeUnlessThereIsNoOther() throws Exception {
        Captures.Ng file = new Captures.Ng().section(BIG_ENDIAN).addInterface(RAW, 6).addInterface(127, 6)
                .enhanced(1, 0, packets.get(0));
        assertThrows(CaptureException.class, () -> inspect(file.bytes()));
        packets.forEach(file::simple);
        JsonNode report = inspect(file.bytes());
        assertEquals(unplaced(expected), unplaced(report));
        assertTrue(report.at("/warnings/0").asText().matches("link type 127 .*; packets skipped: 1"));
    }

    @Test
    void findsSflowOnAnyPortButComplainsOnlyOnItsOwn() throws Exception {
        List<byte[]> datagrams = labPackets("ovs-sflow").subList(0, 1);
        JsonNode counters = inspect(pcap(datagrams)).get("counters");
        ByteBuffer.wrap(datagrams.get(0)).putShort(22, (short) 9999);
        assertEquals(counters, inspect(pcap(datagrams)).get("counters"));
        assertEquals(counters.findValues("inOctets"),
                inspect(Arrays.copyOfRange(datagrams.get(0), 28, datagrams.get(0).length)).findValues("inOctets"));
        assertEquals(0, inspect(pcap(BIG_ENDIAN, false, RAW, 100, datagrams)).get("warnings").size());
        ByteBuffer.wrap(datagrams.get(0)).putShort(22, (short) 6343);
        assertEquals("sFlow datagrams that the snap length cut off: 1, the first in packet 1",
                inspect(pcap(BIG_ENDIAN, false, RAW, 100, datagrams)).at("/warnings/0").asText());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "''|at byte 0: the file is empty",
        "68656c6c6f|at byte 0: this is not a pcap file",
        "28b52ffd00|at byte 0: the file is compressed with zstd",
        "d4c3b2a1 0200|at byte 0: the file is cut off inside the pcap header",
        "a1b2c3d4 00030000 0000000000000000 0000ffff 00000001|at byte 4: the pcap version is 3",
        "a1b2c3d4 00020004 0000000000000000 0000ffff 0000007f|at byte 20: link type 127 is not",
        "0a0d0d0a 0000001c 11223344 00010000|at byte 8: a section header lacks",
        "1f8b0900000000000000|at byte 0: the gzip stream is damaged",
        "00000005 00000009|at byte 4 of the sFlow datagram"})
    void namesThePlaceAndTheCauseInAFileThatIsNoCapture(String bytes, String start) {
        String message = assertThrows(CaptureException.class, () -> inspect(hex(bytes))).getMessage();
        assertTrue(message.startsWith(start), message);
    }

    /** The findings, without their places in the file. */
    private static JsonNode unplaced(JsonNode report) {
        ObjectNode copy = report.deepCopy();
        copy.remove(List.of("packets", "tcpSegments", "warnings"));
        while (copy.findParent("packet") != null) {
            copy.findParent("packet").remove(List.of("packet", "time"));
        }
        return copy;
    }
}
