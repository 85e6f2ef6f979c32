package org.scmptcp.engine.sflow;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Iterables;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

class SflowDecoderTest {
    static final Path OPEN_VSWITCH = Paths.get("src/test/resources/captures/ovs-sflow.pcap");
    private static final Path PUBLIC = Paths.get(System.getProperty("scmptcp.publicCaptures", "none"));

    @Test
    void readsEveryCounterOfOpenVswitch() throws IOException, SflowException {
        List<String> found = new ArrayList<>();
        List<Datagram> datagrams = decodeAll(OPEN_VSWITCH);
        for (int i = 0; i < datagrams.size(); i++) {
            for (InterfaceCounters counters : datagrams.get(i).counters()) {
                OpenFlowPort port = counters.openFlowPort().orElseThrow();
                found.add(List.of(i + 1, counters.ifIndex(), port.datapathId(), port.number(),
                        counters.inOctets(), counters.outOctets(), counters.outDiscards()).toString());
            }
        }
        assertEquals(Files.readAllLines(OPEN_VSWITCH.resolveSibling("ovs-sflow.counters.tsv")).stream().skip(1)
                .map(line -> line.split("\t"))
                .map(row -> List.of(row[0], row[1], row[3], row[4], row[6], row[7], row[8]).toString())
                .collect(toList()), found);
    }

    @ParameterizedTest
    @CsvSource({
        "tcpdump-sflow-print-v6.pcap, 30::1:1:1, 48, 13",
        "tcpdump-sflow_expanded.pcap, 49.49.49.49, 0, 1",
        "cistern-counter_sample.bin, 208.85.240.52, 1, 0",
        "cistern-event_discarded_packet.bin, 10.30.1.254, 0, 0",
        "cistern-flow_samples_2.bin, 208.85.240.52, 0, 2",
        "cistern-host_sample.bin, 192.168.1.7, 0, 0",
        "logstash-flow_sample.bin, 10.1.240.66, 0, 1",
        "logstash-flow_sample_eth_vlan.bin, 10.243.62.190, 0, 1",
        "logstash-with_lag_counters.bin, 10.0.1.80, 2, 5"})
    void readsOtherAgents(String name, String agent, int counters, int samples) throws IOException, SflowException {
        List<Datagram> datagrams = decodePublic(name);
        assertEquals(Address.parse(agent), datagrams.get(0).agent());
        assertEquals(counters, datagrams.stream().mapToInt(datagram -> datagram.counters().size()).sum());
        assertEquals(samples, datagrams.stream().mapToInt(datagram -> datagram.flowSamples().size()).sum());
    }

    @ParameterizedTest
    @CsvSource({
        "cistern-counter_sample.bin, 9, 79282473, 764247430, 9470970",
        "logstash-with_lag_counters.bin, 1054596, 135852990118270, 438139041512356, 425657368"})
    void readsPlainAndExpandedCounters(String name, long ifIndex, long in, long out, long unicast)
            throws IOException, SflowException {
        InterfaceCounters counters = decodePublic(name).get(0).counters().get(0);
        assertEquals(List.of(ifIndex, in, out, unicast),
                List.of(counters.ifIndex(), counters.inOctets(), counters.outOctets(), counters.outUnicastPackets()));
    }

    @ParameterizedTest
    @CsvSource({
        "logstash-flow_sample.bin, 2048, 0, 944, 490, -1, 10.243.27.17",
        "logstash-flow_sample_eth_vlan.bin, 2000, 53, 52, 62, 2422, 10.243.2.11",
        "logstash-with_lag_counters.bin, 16384, 1054596, 1049348, 68, 6, 192.168.6.10"})
    void givesEachSampledHeaderAsEthernet(String name, long rate, long in, long out, long bytes, int vlan, String src)
            throws IOException, SflowException, DefectException {
        PacketSample sample = decodePublic(name).get(0).flowSamples().get(0);
        assertEquals(List.of(rate, in, out, bytes),
                List.of(sample.samplingRate(), sample.inIfIndex(), sample.outIfIndex(), sample.frameBytes()));
        Frame frame = Frame.parse(sample.header());
        assertEquals(vlan, frame.vlan());
        assertEquals(Address.parse(src), Segment.parse(frame).orElseThrow().tuple().src());
    }

    @Test
    void skipsWhatItDoesNotKnowAndFramesAnIpv6Header() throws SflowException, DefectException {
        byte[] bytes = words(-1, 5, 1, 0x7f000001, 7, 8, 9, 2,
                4413 << 12 | 1, 5, -1, -1, // a vendor's sample of five bytes, padded
                1, 68, 1, 1, 100, 0, 0, 3, 0x80000002, 2, // a flow sample with two exits
                9999, 0, 1, 20, 12, 1500, 0, 1, 0x60000000,
                -1, -1);
        Datagram datagram = SflowDecoder.decode(bytes, 4, bytes.length - 4);

        assertEquals(List.of(7L, 8L, 9L), List.of(datagram.subAgent(), datagram.sequence(), datagram.uptimeMs()));
        PacketSample sample = Iterables.getOnlyElement(datagram.flowSamples());
        assertEquals(List.of(3L, PacketSample.NO_INTERFACE), List.of(sample.inIfIndex(), sample.outIfIndex()));
        assertEquals(Frame.IPV6, Frame.parse(sample.header()).etherType());
        assertEquals(15, sample.header().length);
    }

    @Test
    void namesThePlaceAndTheCause() {
        assertRefused("at byte 0 of the sFlow datagram: the version is 4, not 5", 4, 1);
        assertRefused("at byte 4 of the sFlow datagram: the agent's address has type 0, which is neither IPv4 nor IPv6",
                5, 0);
        assertRefused("at byte 28 of the sFlow datagram: the datagram ends too early", 5, 1, 1, 0, 0, 0, -1);
        assertRefused("at byte 32 of the sFlow datagram: a sample claims 4294967295 bytes, but its datagram has 4 left",
                5, 1, 1, 0, 0, 0, 1, 2, -1, 0);
        assertRefused("at byte 40 of the sFlow datagram: the sample ends too early", 5, 1, 1, 0, 0, 0, 1, 2, 4, 0, 0);
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void noMutationCrashesHangsOrTakesMuchMemory() throws IOException, SflowException {
        List<byte[]> seeds = payloads(OPEN_VSWITCH);
        seeds.add(words(5, 2, 1, 2, 3, 4, 0, 0, 0, 2, 4, 16, 1, 0, 1, 0,
                3, 72, 1, 0, 1, 100, 0, 0, 0, 1, 0, 2, 1, 1, 20, 11, 1500, 0, 4, 0x45000000));
        SflowDecoder.decode(Iterables.getLast(seeds), 0, Iterables.getLast(seeds).length);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long thread = Thread.currentThread().getId();
        Random random = new Random(1);
        int rounds = 50_000;
        int refused = 0;
        for (int round = 0; round < rounds; round++) {
            byte[] bytes = mutate(seeds.get(round % 4 == 0 ? seeds.size() - 1 : random.nextInt(seeds.size())), random);
            long before = threads.getThreadAllocatedBytes(thread);
            try {
                SflowDecoder.decode(bytes, 0, bytes.length);
            } catch (SflowException e) {
                refused++;
            }
            // The allowance is for the classes that the first errors load.
            assertTrue(threads.getThreadAllocatedBytes(thread) - before < 4 << 20, "round " + round);
        }
        assertTrue(refused > rounds / 10 && refused < rounds * 9 / 10, refused + " were refused");
    }

    private static byte[] mutate(byte[] seed, Random random) {
        int[] extremes = {0, 1, 2, 3, 4, -1, -4, 1004, 1 << 24, Integer.MAX_VALUE, Integer.MIN_VALUE, random.nextInt()};
        ByteBuffer bytes = ByteBuffer.wrap(seed.clone());
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            bytes.putInt(random.nextInt(seed.length / 4) * 4, extremes[random.nextInt(extremes.length)]);
        }
        return Arrays.copyOf(bytes.array(), random.nextInt(8) == 0 ? random.nextInt(seed.length) : seed.length);
    }

    private static void assertRefused(String message, int... words) {
        assertEquals(message, assertThrows(SflowException.class,
                () -> SflowDecoder.decode(words(words), 0, 4 * words.length)).getMessage());
    }

    private static byte[] words(int... words) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * words.length);
        bytes.asIntBuffer().put(words);
        return bytes.array();
    }

    private static List<Datagram> decodePublic(String name) throws IOException, SflowException {
        assumeTrue(Files.isDirectory(PUBLIC), "the public captures are absent");
        return decodeAll(PUBLIC.resolve(name));
    }

    static List<Datagram> decodeAll(Path file) throws IOException, SflowException {
        List<Datagram> datagrams = new ArrayList<>();
        for (byte[] payload : payloads(file)) {
            datagrams.add(SflowDecoder.decode(payload, 0, payload.length));
        }
        return datagrams;
    }

    /** A bare datagram, or the UDP payloads of a capture on Ethernet. */
    private static List<byte[]> payloads(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        if (file.toString().endsWith(".bin")) {
            return List.of(bytes);
        }
        ByteBuffer pcap = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        List<byte[]> payloads = new ArrayList<>();
        for (int at = 24; at < bytes.length; at += 16 + pcap.getInt(at + 8)) {
            int ip = at + 16 + 14;
            int payload = ip + (bytes[ip] >> 4 == 6 ? 40 : 20) + 8;
            payloads.add(Arrays.copyOfRange(bytes, payload, at + 16 + pcap.getInt(at + 8)));
        }
        return payloads;
    }
}
