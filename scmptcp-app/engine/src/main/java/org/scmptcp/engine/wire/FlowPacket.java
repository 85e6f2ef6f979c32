package org.scmptcp.engine.wire;

import java.util.Optional;

/** An IP packet, as far as it names its flow. TCP's are {@link Segment}s. */
public class FlowPacket {
    private static final int UDP_HEADER_BYTES = 8;

    private final Frame frame;
    private final Tuple tuple;

    FlowPacket(Frame frame, Tuple tuple) {
        this.frame = frame;
        this.tuple = tuple;
    }

    /**
     * Reads a packet that is not TCP. Its ports are 0 unless it has a whole UDP header. There is nothing if the frame
     * is not IP, or only resolves an address.
     */
    public static Optional<FlowPacket> other(Frame frame) throws DefectException {
        if (frame.etherType() != Frame.IPV4 && frame.etherType() != Frame.IPV6 || Neighbours.isResolution(frame)) {
            return Optional.empty();
        }
        IpHeader ip = IpHeader.parse(frame);
        boolean hasPorts = ip.protocol == Tuple.UDP
                && Math.min(frame.bytes().length, ip.end) >= ip.payloadOffset + UDP_HEADER_BYTES;
        int ports = hasPorts ? Bytes.i32(frame.bytes(), ip.payloadOffset) : 0;
        return Optional.of(new FlowPacket(
                frame, Tuple.of(ip.protocol, frame.vlan(), ip.src, ports >>> 16, ip.dst, ports & 0xffff)));
    }

    public final Frame frame() {
        return frame;
    }

    public final Tuple tuple() {
        return tuple;
    }

    /** The upper six bits of IPv4's type of service, or of IPv6's traffic class. */
    public final int dscp() {
        return Bytes.u16(frame.bytes(), frame.payloadOffset()) >> (frame.etherType() == Frame.IPV4 ? 2 : 6) & 0x3f;
    }
}
