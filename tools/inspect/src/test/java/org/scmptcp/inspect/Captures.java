package org.scmptcp.inspect;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Bytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.scmptcp.inspect.capture.CaptureException;
import org.scmptcp.inspect.report.JsonReport;
import org.scmptcp.inspect.report.Report;

/** Writes capture files, with none of the code under test, and inspects them. */
final class Captures {
    static final Path LAB = Paths.get("../../scmptcp-app/engine/src/test/resources/captures");
    static final int ETHERNET = 1;
    static final int RAW = 101;
    static final int WHOLE = 1 << 18;
    /** Packet i of a written file is captured i seconds after this. */
    static final long START_S = 1_700_000_000;
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Captures() {
    }

    static String write(byte[] file, Report report, Filter filter, int maxFlows) throws CaptureException, IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        report.write(Inspection.run(new ByteArrayInputStream(file), report, filter, maxFlows), out);
        return out.toString(StandardCharsets.UTF_8);
    }

    static JsonNode inspect(byte[] file, Filter filter, int maxFlows) throws CaptureException, IOException {
        return MAPPER.readTree(write(file, new JsonReport(), filter, maxFlows));
    }

    static JsonNode inspect(byte[] file) throws CaptureException, IOException {
        return inspect(file, Filter.ALL, 1000);
    }

    static byte[] lab(String name) throws IOException {
        return Files.readAllBytes(LAB.resolve(name + ".pcap"));
    }

    /** The IP packets of one of the lab's captures, which are little-endian pcap with Ethernet. */
    static List<byte[]> labPackets(String name) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(lab(name)).order(LITTLE_ENDIAN);
        List<byte[]> packets = new ArrayList<>();
        for (int at = 24; at < file.limit(); at += 16 + file.getInt(at + 8)) {
            packets.add(Arrays.copyOfRange(file.array(), at + 16 + 14, at + 16 + file.getInt(at + 8)));
        }
        return packets;
    }

    static byte[] hex(String text) {
        return BaseEncoding.base16().lowerCase().decode(text.replace(" ", ""));
    }

    static byte[] pcap(List<byte[]> ipPackets) {
        return pcap(LITTLE_ENDIAN, false, RAW, WHOLE, ipPackets);
    }

    static byte[] pcap(ByteOrder order, boolean nanoseconds, int linkType, int snapBytes, List<byte[]> frames) {
        ByteBuffer file = ByteBuffer.allocate(24 + frames.stream().mapToInt(frame -> 16 + frame.length).sum())
                .order(order).putInt(nanoseconds ? 0xa1b23c4d : 0xa1b2c3d4).putShort((short) 2).putShort((short) 4)
                .putLong(0).putInt(snapBytes).putInt(linkType);
        for (int i = 0; i < frames.size(); i++) {
            int length = Math.min(snapBytes, frames.get(i).length);
            file.putInt((int) START_S + i).putInt(nanoseconds ? 500_000_000 : 500_000).putInt(length)
                    .putInt(frames.get(i).length).put(frames.get(i), 0, length);
        }
        return Arrays.copyOf(file.array(), file.position());
    }

    static byte[] gzip(byte[] file) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(file);
        }
        return packed.toByteArray();
    }

    /** A pcapng file, block by block. */
    static final class Ng {
        private final ByteArrayOutputStream file = new ByteArrayOutputStream();
        private ByteOrder order;

        Ng section(ByteOrder newOrder) {
            order = newOrder;
            return block(0x0a0d0d0a, fields(16).putInt(0x1a2b3c4d).putShort((short) 1).putShort((short) 0).putLong(-1));
        }

        /** Its options are a name, the time resolution, and an offset that makes its times start at 0. */
        Ng addInterface(int linkType, int resolution) {
            return block(1, fields(40).putShort((short) linkType).putShort((short) 0).putInt(0)
                    .putShort((short) 2).putShort((short) 3).put(hex("65746800"))
                    .putShort((short) 9).putShort((short) 1).put((byte) resolution).put(new byte[3])
                    .putShort((short) 14).putShort((short) 8).putLong(START_S));
        }

        Ng enhanced(int interfaceId, long time, byte[] frame) {
            return packet(6, fields(20).putInt(interfaceId), time, frame);
        }

        Ng obsolete(int interfaceId, long time, byte[] frame) {
            return packet(2, fields(20).putShort((short) interfaceId).putShort((short) 7), time, frame);
        }

        Ng simple(byte[] frame) {
            return block(3, fields(4 + frame.length).putInt(frame.length).put(frame));
        }

        Ng block(int type, ByteBuffer body) {
            int length = 12 + (body.capacity() + 3) / 4 * 4;
            file.writeBytes(fields(length).putInt(type).putInt(length).put(body.array()).putInt(length - 4, length)
                    .array());
            return this;
        }

        byte[] bytes() {
            return file.toByteArray();
        }

        private Ng packet(int type, ByteBuffer head, long time, byte[] frame) {
            head.putInt((int) (time >> 32)).putInt((int) time).putInt(frame.length).putInt(frame.length);
            return block(type, ByteBuffer.wrap(Bytes.concat(head.array(), frame)));
        }

        private ByteBuffer fields(int bytes) {
            return ByteBuffer.allocate(bytes).order(order);
        }
    }
}
