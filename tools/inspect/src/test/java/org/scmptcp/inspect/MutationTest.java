package org.scmptcp.inspect;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Bytes;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.scmptcp.inspect.capture.CaptureException;
import org.scmptcp.inspect.report.JsonReport;
import org.scmptcp.inspect.report.TextReport;

/** Damaged input gives a report or a refusal: no crash, hang or runaway allocation. */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MutationTest {
    private static final int ROUNDS = Integer.getInteger("scmptcp.mutations", 2000);
    /** The files have under 20 kB, and the largest block that one may claim takes a window of 4 MiB. */
    private static final long MAX_ALLOCATED_BYTES = 16 << 20;
    private static final int[] WORDS = {0, 1, 4, 12, 0x100, 0xfffc, 0xffffc, 0x1ffffc, 0x7ffffffc, 0x80000000, -4, -1};
    private static final int[] LINK_TYPES = {0, 1, 9, 50, 51, 101, 113, 204, 276};

    private final Random random = new Random(8684);
    private int reports;

    @Test
    void damagedFiles() throws IOException {
        List<byte[]> packets = new ArrayList<>(Captures.labPackets("mptcp-v1-ipv6").subList(0, 24));
        byte[] sflow = Captures.labPackets("ovs-sflow").get(0);
        packets.add(sflow);
        Captures.Ng ng = new Captures.Ng().section(BIG_ENDIAN).addInterface(Captures.RAW, 9)
                .addInterface(Captures.ETHERNET, 0x8a);
        packets.subList(0, 4).forEach(ip -> ng.enhanced(0, 1, ip).simple(ip)
                .obsolete(1, 2, Bytes.concat(new byte[12], Captures.hex("8100 0001 8864 110000010000 0057"), ip)));
        ng.section(LITTLE_ENDIAN).addInterface(Captures.RAW, 6).enhanced(0, 3, sflow);
        List<byte[]> files = List.of(Captures.pcap(packets), ng.bytes(), Captures.gzip(ng.bytes()),
                Arrays.copyOfRange(sflow, 28, sflow.length));
        for (int round = 0; round < ROUNDS; round++) {
            byte[] file = files.get(round % files.size());
            survives(round, mutate(file, round % 3 == 0 ? 128 : file.length));
        }
        assertTrue(reports > ROUNDS / 4 && reports < ROUNDS, reports + " reports");
    }

    @Test
    void damagedLinkHeaders() {
        byte[] ip = new Script().connect(1).packets.get(0);
        List<String> headers = List.of("", "ff030021", "02000000", "0f000800", "00".repeat(12) + "8100000188a8000208");
        for (int round = 0; round < ROUNDS / 10; round++) {
            List<byte[]> frames = new ArrayList<>();
            headers.forEach(header -> frames.add(mutate(Bytes.concat(Captures.hex(header), ip), 24)));
            survives(round, Captures.pcap(BIG_ENDIAN, true, LINK_TYPES[round % LINK_TYPES.length],
                    random.nextInt(70), frames));
        }
    }

    /** The file stays sound, so that the damage reaches the option parsers and the engine. */
    @Test
    void damagedLostAndShuffledSegments() {
        List<List<byte[]>> stories = CausesTest.stories().map(story -> ((Script) story.get()[1]).packets)
                .collect(toList());
        for (int round = 0; round < ROUNDS; round++) {
            List<byte[]> packets = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                packets.addAll(stories.get(random.nextInt(stories.size())));
            }
            for (int changes = random.nextInt(12); changes > 0; changes--) {
                int at = random.nextInt(packets.size());
                Collections.swap(packets, at, random.nextInt(4) == 0 ? random.nextInt(packets.size()) : at);
                packets.set(at, damage(packets.get(at)));
            }
            survives(round, Captures.pcap(BIG_ENDIAN, false, Captures.RAW, 50 + random.nextInt(100), packets));
        }
        assertTrue(reports == ROUNDS);
    }

    private byte[] damage(byte[] segment) {
        byte[] copy = segment.clone();
        int kind = random.nextInt(4);
        if (kind == 0 || copy.length < 40) {
            return mutate(copy, 64);
        } else if (kind == 1) {
            copy[33] = (byte) random.nextInt(0x20); // the flags
        } else if (kind == 2 && copy.length > 42) {
            copy[42] = (byte) random.nextInt(); // the subtype
        } else {
            // The other way round.
            ByteBuffer from = ByteBuffer.wrap(segment);
            ByteBuffer.wrap(copy).putLong(12, Long.rotateLeft(from.getLong(12), 32))
                    .putInt(20, Integer.rotateLeft(from.getInt(20), 16));
        }
        return copy;
    }

    private byte[] mutate(byte[] original, int withinBytes) {
        byte[] bytes = original.clone();
        for (int changes = 1 + random.nextInt(4); changes > 0 && bytes.length >= 4; changes--) {
            int at = random.nextInt(Math.min(withinBytes, bytes.length - 3));
            int kind = random.nextInt(10);
            if (kind == 0) {
                bytes = Arrays.copyOf(bytes, at);
            } else if (kind < 5) {
                ByteBuffer.wrap(bytes).order(random.nextBoolean() ? BIG_ENDIAN : LITTLE_ENDIAN)
                        .putInt(at / 4 * 4, WORDS[random.nextInt(WORDS.length)]);
            } else {
                bytes[at] = (byte) random.nextInt();
            }
        }
        return bytes;
    }

    private void survives(int round, byte[] file) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getThreadAllocatedBytes(Thread.currentThread().getId());
        reports += assertDoesNotThrow(() -> {
            try {
                Captures.write(file, round % 5 == 0 ? new TextReport(3) : new JsonReport(), Filter.ALL, 1 + round % 7);
                return 1;
            } catch (CaptureException refusal) {
                assertTrue(refusal.getMessage().startsWith("at byte "), refusal.getMessage());
                return 0;
            }
        }, "round " + round);
        long allocated = threads.getThreadAllocatedBytes(Thread.currentThread().getId()) - before;
        // The first report also loads the classes.
        assertTrue(reports <= 1 || allocated < MAX_ALLOCATED_BYTES, "round " + round + " allocated " + allocated);
    }
}
