package org.scmptcp.engine.fake;

import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Chars;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Builds frames, and checks their checksums, without any of the code under test. */
public final class Frames {
    public static final int FIN = 0x01;
    public static final int SYN = 0x02;
    public static final int RST = 0x04;
    public static final int ACK = 0x10;
    /** MSS, SACK, timestamps and window scale, as Linux puts them on a SYN. */
    public static final String SYN_OPTIONS = "020405b40402080a000000010000000001030307";
    public static final String TIMESTAMPS = "0101080a0000000200000001";
    public static final long BROADCAST = 0xffffffffffffL;
    /** The bytes of a header with a tag. */
    static final int MIN_TAGGED = 18;

    private Frames() {
    }

    public static byte[] hex(String text) {
        return BaseEncoding.base16().lowerCase().decode(text.replace(" ", ""));
    }

    public static byte[] tcp(Ends ends, int flags, int seq, int ack, String optionsHex, int payloadBytes) {
        byte[] options = hex(optionsHex);
        int header = 20 + (options.length + 3) / 4 * 4;
        ByteBuffer tcp = ByteBuffer.allocate(header + payloadBytes)
                .putShort((short) ends.tuple().srcPort()).putShort((short) ends.tuple().dstPort())
                .putInt(seq).putInt(ack).put((byte) (header / 4 << 4)).put((byte) flags).putShort((short) 0xfaf0)
                .putInt(0).put(options);
        for (int i = 0; i < payloadBytes; i++) {
            tcp.put(header + i, (byte) (i * 7 + seq));
        }
        return setChecksums(ip(ends, 6, tcp.array()));
    }

    /** A frame of so many bytes in all, without a checksum. */
    public static byte[] udp(Ends ends, int frameBytes) {
        int length = frameBytes - ip(ends, Tuple.UDP, new byte[0]).length;
        return ip(ends, Tuple.UDP, ByteBuffer.allocate(length).putChar((char) ends.tuple().srcPort())
                .putChar((char) ends.tuple().dstPort()).putChar((char) length).array());
    }

    public static byte[] ip(Ends ends, int protocol, byte[] payload) {
        Tuple tuple = ends.tuple();
        boolean ipv6 = tuple.src().isIpv6();
        ByteBuffer ip = ByteBuffer.allocate(ipv6 ? 40 : 20);
        if (ipv6) {
            ip.putInt(6 << 28).putShort((short) payload.length).put((byte) protocol).put((byte) 64);
        } else {
            ip.putInt(0x45000000 | 20 + payload.length).putInt(0x4000).put((byte) 64).put((byte) protocol)
                    .putChar('\0');
        }
        ip.put(tuple.src().bytes()).put(tuple.dst().bytes());
        return ethernet(ends.srcMac(), ends.dstMac(), tuple.vlan(), ipv6
                ? 0x86dd : 0x0800, concat(ip.array(), payload));
    }

    public static byte[] arp(long srcMac, long dstMac, int operation, String sender, String target) {
        return ethernet(srcMac, dstMac, Frame.UNTAGGED, 0x0806, concat(
                hex(String.format("000108000604%04x%012x", operation, srcMac)), Address.parse(sender).bytes(),
                new byte[6], Address.parse(target).bytes()));
    }

    public static byte[] ethernet(long srcMac, long dstMac, int vlan, int etherType, byte[] payload) {
        ByteBuffer frame = ByteBuffer.allocate((vlan == Frame.UNTAGGED ? 14 : 18) + payload.length)
                .put(Longs.toByteArray(dstMac), 2, 6).put(Longs.toByteArray(srcMac), 2, 6);
        if (vlan != Frame.UNTAGGED) {
            frame.putInt(0x8100 << 16 | vlan);
        }
        return frame.putShort((short) etherType).put(payload).array();
    }

    /** For a frame without IP options, extension headers or padding. */
    public static byte[] setChecksums(byte[] frame) {
        int start = ipOffset(frame);
        boolean ipv6 = frame[start] >> 4 == 6;
        int tcp = start + (ipv6 ? 40 : 20);
        ByteBuffer buffer = ByteBuffer.wrap(frame).putChar(tcp + 16, '\0');
        buffer.putChar(tcp + 16,
                (char) ~sum(Arrays.copyOfRange(frame, start + (ipv6 ? 8 : 12), frame.length), 6 + frame.length - tcp));
        if (!ipv6) {
            buffer.putChar(start + 10, '\0').putChar(start + 10, (char) ~sum(Arrays.copyOfRange(frame, start, tcp), 0));
        }
        return frame;
    }

    public static boolean hasValidChecksums(byte[] frame) {
        return Arrays.equals(frame, setChecksums(frame.clone()));
    }

    public static Segment segment(byte[] frame) {
        try {
            return Segment.parse(Frame.parse(frame)).orElseThrow();
        } catch (DefectException e) {
            throw new AssertionError(e);
        }
    }

    /** What a switch matches on, however damaged the rest is. Null for fragments of UDP, and later ones of TCP. */
    static Tuple tuple(Frame frame) {
        int protocol = offset(frame, Tuple.TCP) >= 0 ? Tuple.TCP : Tuple.UDP;
        int ports = offset(frame, protocol);
        if (ports < 0) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.wrap(frame.bytes());
        int length = frame.etherType() == Frame.IPV6 ? 16 : 4;
        int src = ipOffset(frame.bytes()) + (frame.etherType() == Frame.IPV6 ? 8 : 12);
        return Tuple.of(protocol, frame.vlan(), Address.at(frame.bytes(), src, length), bytes.getChar(ports),
                Address.at(frame.bytes(), src + length, length), bytes.getChar(ports + 2));
    }

    static Tuple tuple(byte[] frame) {
        try {
            return tuple(Frame.parse(frame));
        } catch (DefectException e) {
            return null;
        }
    }

    static boolean isTcp(byte[] frame) {
        Tuple tuple = tuple(frame);
        return tuple != null && !tuple.isUdp();
    }

    /** TCP's, or else 0. */
    static int flags(Frame frame) {
        int tcp = offset(frame, Tuple.TCP);
        return tcp < 0 ? 0 : frame.bytes()[tcp + 13];
    }

    private static int offset(Frame frame, int protocol) {
        ByteBuffer bytes = ByteBuffer.wrap(frame.bytes());
        int ip = ipOffset(frame.bytes());
        if (bytes.limit() < ip + 40) {
            return -1;
        }
        boolean ipv4 = frame.etherType() == Frame.IPV4 && bytes.get(ip + 9) == protocol
                && (bytes.getChar(ip + 6) & (protocol == Tuple.TCP ? 0x1fff : 0x3fff)) == 0;
        boolean ipv6 = frame.etherType() == Frame.IPV6 && bytes.get(ip + 6) == protocol;
        int ports = ip + (ipv6 ? 40 : (bytes.get(ip) & 0xf) * 4);
        return (ipv4 || ipv6) && bytes.limit() >= ports + (protocol == Tuple.TCP ? 20 : 8) ? ports : -1;
    }

    private static int ipOffset(byte[] frame) {
        return tag(frame) == Frame.UNTAGGED ? 14 : 18;
    }

    public static int tag(byte[] frame) {
        return Chars.fromBytes(frame[12], frame[13]) == 0x8100
                ? Chars.fromBytes(frame[14], frame[15]) & 0xfff : Frame.UNTAGGED;
    }

    /** The same frame with another tag, or with none. A tag keeps its priority bits. */
    public static byte[] retag(byte[] frame, int vlan) {
        int priority = tag(frame) == Frame.UNTAGGED ? 0 : (frame[14] & 0xf0) << 8;
        return tag(frame) == vlan ? frame : concat(Arrays.copyOf(frame, 12),
                vlan == Frame.UNTAGGED ? new byte[0] : Ints.toByteArray(0x8100 << 16 | priority | vlan),
                Arrays.copyOfRange(frame, ipOffset(frame) - 2, frame.length));
    }

    /** Changes a few bytes, and sometimes the length. */
    public static byte[] mutate(byte[] original, Random random) {
        byte[] bytes = Arrays.copyOf(original,
                random.nextInt(4) == 0 ? random.nextInt(original.length + 8) : original.length);
        for (int left = random.nextInt(4); left > 0 && bytes.length > 0; left--) {
            bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(32));
        }
        return bytes;
    }

    public static byte[] concat(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    private static int sum(byte[] bytes, long initial) {
        long sum = initial;
        for (int i = 0; i < bytes.length; i++) {
            sum += (bytes[i] & 0xff) << (i % 2 == 0 ? 8 : 0);
        }
        return (int) ((sum - 1) % 0xffff + 1);
    }
}
