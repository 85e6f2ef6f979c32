package org.scmptcp.engine.wire;

import java.util.Arrays;
import java.util.Optional;

/** A TCP segment inside a frame. Its headers are whole; its payload need not be. */
public final class Segment extends FlowPacket {
    static final int BASE_HEADER_BYTES = 20;
    static final int MAX_HEADER_BYTES = 60;
    private static final int FIN = 0x01;
    private static final int SYN = 0x02;
    private static final int RST = 0x04;
    private static final int ACK = 0x10;

    private final IpHeader ip;
    private final Options options;

    private Segment(Frame frame, IpHeader ip) {
        super(frame, Tuple.of(frame.vlan(), ip.src, Bytes.u16(frame.bytes(), ip.payloadOffset), ip.dst,
                Bytes.u16(frame.bytes(), ip.payloadOffset + 2)));
        this.ip = ip;
        byte[] bytes = frame.bytes();
        int start = ip.payloadOffset;
        options = new Options(bytes, start + BASE_HEADER_BYTES, start + headerBytes(), has(SYN), has(ACK));
    }

    /** Returns the frame's segment, or nothing if the frame holds something other than TCP. */
    public static Optional<Segment> parse(Frame frame) throws DefectException {
        if (frame.etherType() != Frame.IPV4 && frame.etherType() != Frame.IPV6) {
            return Optional.empty();
        }
        IpHeader ip = IpHeader.parse(frame);
        if (ip.protocol != Tuple.TCP) {
            return Optional.empty();
        }
        byte[] bytes = frame.bytes();
        IpHeader.require(bytes.length >= ip.payloadOffset + BASE_HEADER_BYTES, Defect.TRUNCATED);
        int headerBytes = headerBytes(bytes, ip.payloadOffset);
        IpHeader.require(headerBytes >= BASE_HEADER_BYTES && ip.payloadOffset + headerBytes <= ip.end,
                Defect.MALFORMED_HEADER);
        IpHeader.require(bytes.length >= ip.payloadOffset + headerBytes, Defect.TRUNCATED);
        return Optional.of(new Segment(frame, ip));
    }

    /** The same segment with only its headers' bytes, for keeping. */
    public Segment withoutPayload() {
        int length = ip.payloadOffset + headerBytes();
        return length == frame().bytes().length ? this
                : new Segment(frame().with(Arrays.copyOf(frame().bytes(), length)), ip);
    }

    public Options options() {
        return options;
    }

    public int seq() {
        return Bytes.i32(frame().bytes(), ip.payloadOffset + 4);
    }

    public int ack() {
        return Bytes.i32(frame().bytes(), ip.payloadOffset + 8);
    }

    /** The first segment of a handshake. */
    public boolean isSyn() {
        return has(SYN) && !has(ACK) && !has(RST);
    }

    public boolean isSynAck() {
        return has(SYN) && has(ACK) && !has(RST);
    }

    public boolean isFin() {
        return has(FIN) && has(ACK) && !has(SYN | RST);
    }

    public boolean hasAck() {
        return has(ACK);
    }

    public boolean isReset() {
        return has(RST);
    }

    /** An ordinary segment of an open flow, with data or without. */
    public boolean isPlainAck() {
        return has(ACK) && !has(SYN | FIN | RST);
    }

    public int payloadBytes() {
        return ip.end - ip.payloadOffset - headerBytes();
    }

    /** Some hosts put one byte into a keep-alive. MPTCP's data always has a mapping beside it. */
    public boolean hasData() {
        return payloadBytes() > (options.hasDss() ? 0 : 1);
    }

    /** Tells whether the frame holds all the bytes that its IP header promises. */
    public boolean isWhole() {
        return ip.end <= frame().bytes().length;
    }

    public IpHeader ip() {
        return ip;
    }

    int headerBytes() {
        return headerBytes(frame().bytes(), ip.payloadOffset);
    }

    private static int headerBytes(byte[] bytes, int start) {
        return (Bytes.u8(bytes, start + 12) >> 4) * 4;
    }

    private boolean has(int flag) {
        return (frame().bytes()[ip.payloadOffset + 13] & flag) != 0;
    }
}
