package org.scmptcp.engine.wire;

import java.util.Optional;

/** Tells apart the flows of IP traffic that is not TCP. */
public final class Conversation {
    private static final int UDP = 17;

    private Conversation() {
    }

    /** The addresses and, for UDP, the ports. Nothing if the frame is not IP, or only resolves an address. */
    public static Optional<Tuple> of(Frame frame) throws DefectException {
        if (frame.etherType() != Frame.IPV4 && frame.etherType() != Frame.IPV6 || Neighbours.isResolution(frame)) {
            return Optional.empty();
        }
        IpHeader ip = IpHeader.parse(frame);
        int ports = ip.protocol == UDP && frame.bytes().length >= ip.payloadOffset + 4
                ? Bytes.i32(frame.bytes(), ip.payloadOffset) : 0;
        return Optional.of(Tuple.of(frame.vlan(), ip.src, ports >>> 16, ip.dst, ports & 0xffff));
    }
}
