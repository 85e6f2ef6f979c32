package org.scmptcp.engine.wire;

/** Recognises address resolution: ARP, and IPv6 neighbour solicitations and advertisements. */
public final class Neighbours {
    public static final int SOLICITATION = 135;
    public static final int ADVERTISEMENT = 136;
    private static final int ICMPV6 = 58;

    private Neighbours() {
    }

    public static boolean isResolution(Frame frame) {
        int type = icmpv6Type(frame);
        return frame.etherType() == Frame.ARP || type == SOLICITATION || type == ADVERTISEMENT;
    }

    private static int icmpv6Type(Frame frame) {
        byte[] bytes = frame.bytes();
        int start = frame.payloadOffset();
        boolean fits = frame.etherType() == Frame.IPV6 && bytes.length >= start + 64;
        return fits && Bytes.u8(bytes, start + 6) == ICMPV6 ? Bytes.u8(bytes, start + 40) : -1;
    }
}
