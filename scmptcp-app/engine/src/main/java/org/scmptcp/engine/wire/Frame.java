package org.scmptcp.engine.wire;

import java.nio.ByteBuffer;

/**
 * An Ethernet frame. As in a switch, its VLAN is that of its outermost tag, and any further tag is payload. It shares
 * the caller's bytes and never changes them.
 */
public final class Frame {
    public static final int UNTAGGED = -1;
    public static final int IPV4 = 0x0800;
    public static final int ARP = 0x0806;
    public static final int IPV6 = 0x86dd;
    private static final int VLAN = 0x8100;
    /** The outer tag of IEEE 802.1ad. */
    private static final int SERVICE_VLAN = 0x88a8;
    private static final int VLAN_ID = 0xfff;
    private static final int LLDP = 0x88cc;
    private static final int BDDP = 0x8942;
    private static final long RESERVED_GROUPS = 0x0180c200000L;

    private final byte[] bytes;
    private final int payloadOffset;

    private Frame(byte[] bytes, int payloadOffset) {
        this.bytes = bytes;
        this.payloadOffset = payloadOffset;
    }

    public static Frame parse(byte[] bytes) throws DefectException {
        int type = bytes.length >= 14 ? Bytes.u16(bytes, 12) : 0;
        int payloadOffset = type == VLAN || type == SERVICE_VLAN ? 18 : 14;
        if (bytes.length < payloadOffset) {
            throw new DefectException(Defect.TRUNCATED);
        }
        return new Frame(bytes, payloadOffset);
    }

    public byte[] bytes() {
        return bytes;
    }

    public long dstMac() {
        return Bytes.read(bytes, 0, 6);
    }

    public long srcMac() {
        return Bytes.read(bytes, 6, 6);
    }

    /** Tells whether the destination is a broadcast or multicast address. */
    public boolean isToGroup() {
        return (bytes[0] & 1) != 0;
    }

    public boolean isFromGroup() {
        return (bytes[6] & 1) != 0;
    }

    /** Tells whether it is meant for the next switch alone: a probe for links, or what IEEE 802.1D reserves. */
    public boolean isLinkLocal() {
        return dstMac() >>> 4 == RESERVED_GROUPS || etherType() == LLDP || etherType() == BDDP;
    }

    /** The same frame with other bytes after its Ethernet header. */
    public Frame with(byte[] changed) {
        return new Frame(changed, payloadOffset);
    }

    /** Its bytes in another VLAN, or without a tag. A tag that it has keeps its type and its priority. */
    public byte[] inVlan(int vlan) {
        if (vlan == vlan()) {
            return bytes;
        }
        int typeOffset = payloadOffset - 2;
        ByteBuffer out = ByteBuffer.allocate(bytes.length - typeOffset + (vlan == UNTAGGED ? 12 : 16));
        out.put(bytes, 0, 12);
        if (vlan != UNTAGGED) {
            out.putInt((vlan() == UNTAGGED ? VLAN << 16 : Bytes.i32(bytes, 12) & ~VLAN_ID) | vlan);
        }
        return out.put(bytes, typeOffset, bytes.length - typeOffset).array();
    }

    /** A copy with other addresses, and with another tag or none. */
    public Frame readdressed(long dstMac, long srcMac, int vlan) {
        byte[] changed = inVlan(vlan).clone();
        ByteBuffer.wrap(changed).putLong(dstMac << 16 | srcMac >>> 32).putInt((int) srcMac);
        return new Frame(changed, vlan == UNTAGGED ? 14 : 18);
    }

    public int vlan() {
        return payloadOffset == 14 ? UNTAGGED : Bytes.u16(bytes, 14) & VLAN_ID;
    }

    public int etherType() {
        return Bytes.u16(bytes, payloadOffset - 2);
    }

    int payloadOffset() {
        return payloadOffset;
    }
}
