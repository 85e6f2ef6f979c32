package org.scmptcp.inspect.capture;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.scmptcp.engine.wire.Frame;

/** Finds the IP packet behind a link layer. The numbers are those of tcpdump's list of link types. */
final class Framing {
    private static final int NOT_IP = -1;
    private static final int MAX_TAGS = 8;
    private static final int PPPOE_SESSION = 0x8864;
    private static final int PPPOE_HEADER_BYTES = 6;
    private static final int PPP_IPV4 = 0x21;
    private static final int PPP_IPV6 = 0x57;
    private static final Map<Integer, ToIntFunction<Framing>> LINK_TYPES = Map.ofEntries(
            Map.entry(0, Framing::loopback),
            Map.entry(108, Framing::loopback),
            Map.entry(1, Framing::ethernet),
            Map.entry(113, frame -> frame.etherType(14, 16)), // Linux cooked
            Map.entry(276, frame -> frame.etherType(0, 20)), // Linux cooked v2
            Map.entry(9, frame -> frame.ppp(0)),
            Map.entry(50, Framing::hdlc),
            Map.entry(104, Framing::hdlc),
            Map.entry(51, frame -> frame.ppp(PPPOE_HEADER_BYTES)),
            Map.entry(204, frame -> frame.ppp(1)), // after a byte for the direction
            Map.entry(12, frame -> 0), // raw IP, as most systems numbered it in old files
            Map.entry(14, frame -> 0), // the same on OpenBSD
            Map.entry(101, frame -> 0),
            Map.entry(228, frame -> 0),
            Map.entry(229, frame -> 0));

    private final byte[] bytes;
    private int vlan = Frame.UNTAGGED;
    private int tags;
    private long dstMac = LinkHeader.NO_MAC;
    private long srcMac = LinkHeader.NO_MAC;

    private Framing(byte[] bytes) {
        this.bytes = bytes;
    }

    static boolean isKnown(int linkType) {
        return LINK_TYPES.containsKey(linkType);
    }

    static String describeUnknown(int linkType) {
        return "link type " + linkType + " is not Ethernet, Linux cooked, raw IP, loopback or PPP";
    }

    static Optional<IpPacket> unwrap(Captured packet) {
        Framing framing = new Framing(packet.bytes);
        int start = LINK_TYPES.get(packet.linkType).applyAsInt(framing);
        int version = start == NOT_IP ? 0 : framing.u8(start) >> 4;
        LinkHeader link = new LinkHeader(framing.vlan, framing.dstMac, framing.srcMac);
        return version == 4 || version == 6
                ? Optional.of(new IpPacket(packet, start, version == 6, link)) : Optional.empty();
    }

    /** A label is in the outermost tag, so an inner one is always the host's own. */
    private int ethernet() {
        int start = etherType(12, 14);
        if (tags == 1) {
            dstMac = mac(0);
            srcMac = mac(6);
        }
        return start;
    }

    private long mac(int at) {
        return (long) u16(at) << 32 | (long) u16(at + 2) << 16 | u16(at + 4);
    }

    private int etherType(int typeAt, int payloadAt) {
        int type = u16(typeAt);
        int at = payloadAt;
        for (; tags < MAX_TAGS && (type == 0x8100 || type == 0x88a8 || type == 0x9100); tags++) {
            vlan = u16(at) & 0xfff;
            type = u16(at + 2);
            at += 4;
        }
        return type == Frame.IPV4 || type == Frame.IPV6 ? at
                : type == PPPOE_SESSION ? ppp(at + PPPOE_HEADER_BYTES) : NOT_IP;
    }

    /** The address and control bytes may be left out, and so may the first byte of the protocol. */
    private int ppp(int start) {
        int at = u16(start) == 0xff03 ? start + 2 : start;
        at += u8(at) == 0 ? 1 : 0;
        return u8(at) == PPP_IPV4 || u8(at) == PPP_IPV6 ? at + 1 : NOT_IP;
    }

    /** Cisco's framing, known by its address byte, has an EtherType where PPP has its protocol. */
    private int hdlc() {
        return (u8(0) & 0x7f) == 0x0f ? etherType(2, 4) : ppp(0);
    }

    /** The address family is in either byte order, and the BSDs have three numbers for IPv6. */
    private int loopback() {
        int word = bytes.length < 4 ? 0 : ByteBuffer.wrap(bytes).getInt();
        int family = word >>> 24 == 0 ? word : Integer.reverseBytes(word);
        return family == 2 || family == 24 || family == 28 || family == 30 ? 4 : NOT_IP;
    }

    /** Bytes past the end read as 0, which is no protocol's number. */
    private int u8(int at) {
        return at < bytes.length ? bytes[at] & 0xff : 0;
    }

    private int u16(int at) {
        return u8(at) << 8 | u8(at + 1);
    }
}
