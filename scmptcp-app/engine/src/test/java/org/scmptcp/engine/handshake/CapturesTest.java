package org.scmptcp.engine.handshake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** Real traffic. The lab captures' answers are tshark's; the public ones are tcpdump's test files. */
class CapturesTest {
    private static final Path OURS = Paths.get("src/test/resources/captures");
    private static final Path PUBLIC = Paths.get(System.getProperty("scmptcp.publicCaptures", "none"));

    private final Fabric fabric = new Fabric(Graphs.lattice(1, 2));
    /** The records when they last had the most subflows. FINs end them. */
    private List<Connection> fullest = List.of();

    @ParameterizedTest
    @ValueSource(strings = {"mptcp-v1-ipv4", "mptcp-v1-ipv6", "mptcp-v1-server-join"})
    void findsTheTokensAndSubflowsThatTsharkFinds(String name) throws IOException {
        play(OURS.resolve(name + ".pcap"));
        List<String[]> rows = Files.readAllLines(OURS.resolve(name + ".tsv")).stream().skip(1)
                .map(line -> line.split("\t", -1)).collect(toList());

        Connection connection = Iterables.getOnlyElement(fullest);
        assertEquals(Optional.of(Integer.parseUnsignedInt(rows.get(1)[11])), connection.serverToken());
        assertEquals(Optional.of(Integer.parseUnsignedInt(rows.get(2)[11])), connection.clientToken());
        assertEquals(
                rows.stream().filter(row -> row[6].equals("0x0002")).map(row -> Tuple.of(-1, Address.parse(row[1]),
                        Integer.parseInt(row[2]), Address.parse(row[3]), Integer.parseInt(row[4]))).collect(toList()),
                connection.subflows().stream().map(subflow -> subflow.ends().tuple()).collect(toList()));
        assertEquals(name.endsWith("server-join"), Iterables.getLast(connection.subflows()).openedByServer());
        assertEquals(List.of(), fabric.connections(), "after the FINs");
    }

    @Test
    void seesTheFallback() throws IOException {
        play(OURS.resolve("mptcp-fallback.pcap"));
        assertEquals(List.of(), fullest);
        assertEquals(1, fabric.counted(Counter.FALLBACK));
    }

    @ParameterizedTest
    @CsvSource({"v0,V0,3833528642,2", "v1,V1,2740809090,1", "aa-v1,V1,1597986193,1", "aa-echo,,,0", "tcprst,,,0"})
    void readsThePublicCaptures(String name, Version version, String serverToken, int subflows) throws IOException {
        assumeTrue(Files.isDirectory(PUBLIC), "the public captures are absent");
        play(PUBLIC.resolve("tcpdump-mptcp-" + name + ".pcap"));

        assertEquals(subflows, subflows(fullest));
        assertEquals(0, fabric.counted(Counter.MALFORMED_OPTION) + fabric.counted(Counter.UNKNOWN_OPTION));
        if (subflows > 0) {
            assertEquals(version, Iterables.getOnlyElement(fullest).version());
            assertEquals(Optional.of(Integer.parseUnsignedInt(serverToken)),
                    Iterables.getOnlyElement(fullest).serverToken());
        }
    }

    @ParameterizedTest
    @CsvSource({"mptcp-v1-ipv4,1e10,4", "mptcp-v1-ipv6,1e18,23", "mptcp-v1-server-join,1e18,4",
        "tcpdump-mptcp-v0,1e10,11", "tcpdump-mptcp-v0,1e18,23"})
    void oneWrongBitInARealJoinsHmacKeepsItOut(String name, String option, int hmacByte) throws IOException {
        Path file = (name.startsWith("tcpdump") ? PUBLIC : OURS).resolve(name + ".pcap");
        assumeTrue(Files.exists(file), "the public captures are absent");
        play(file, frame -> {
            if (Frames.segment(frame).options().hasJoin() && !Frames.segment(frame).isSyn()) {
                int at = Bytes.indexOf(frame, Frames.hex(option + "10"));
                frame[Math.max(0, at) + hmacByte] ^= at < 0 ? 0 : 1;
            }
        });

        assertEquals(1, Iterables.getOnlyElement(fullest).subflows().size());
        assertEquals(0, fabric.counted(Counter.JOINS));
        assertNotEquals(0, fabric.counted(Counter.JOIN_HMAC_WRONG));
    }

    private void play(Path file) throws IOException {
        play(file, frame -> { });
        assertEquals(0, fabric.counted(Counter.JOIN_HMAC_WRONG));
    }

    /** Gives each address an interface of its own, and sends the capture's TCP between them. */
    private void play(Path file, Consumer<byte[]> tampering) throws IOException {
        ByteBuffer pcap = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        int linkHeaderBytes = Map.of(1, 14, 113, 16, 101, 0).get(pcap.getInt(20));
        Map<Address, Nic> nics = new HashMap<>();
        Function<Address, Nic> nic = address -> nics.computeIfAbsent(
                address, key -> fabric.host(1 + nics.size() % 2, key.toString(), 1e9));
        for (int at = 24; at < pcap.limit(); at += 16 + pcap.getInt(at + 8)) {
            byte[] ip = Arrays.copyOfRange(pcap.array(), at + 16 + linkHeaderBytes, at + 16 + pcap.getInt(at + 8));
            boolean ipv6 = ip[0] >> 4 == 6;
            if (ip[ipv6 ? 6 : 9] == 6) {
                int etherType = ipv6 ? Frame.IPV6 : Frame.IPV4;
                Tuple tuple = Frames.segment(Frames.ethernet(0, 0, -1, etherType, ip)).tuple();
                Nic from = nic.apply(tuple.src());
                Nic to = nic.apply(tuple.dst());
                byte[] frame = Frames.ethernet(from.mac, to.mac, -1, etherType, ip);
                tampering.accept(frame);
                assertArrayEquals(frame, fabric.carry(from, to, frame));
                fullest = subflows(fabric.connections()) >= subflows(fullest) ? fabric.connections() : fullest;
            }
        }
    }

    private static int subflows(List<Connection> connections) {
        return connections.stream().mapToInt(connection -> connection.subflows().size()).sum();
    }
}
