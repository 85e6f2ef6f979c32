package org.scmptcp.sim.standin;

import java.nio.ByteBuffer;
import org.scmptcp.engine.wire.Frame;

/** A frame on its way, with its fields by OpenFlow's numbers. Of the network layers, it knows ARP and IPv4. */
final class Packet {
    static final int IN_PORT = 0;
    static final int METADATA = 2;
    static final int ETH_DST = 3;
    static final int ETH_SRC = 4;
    static final int ETH_TYPE = 5;
    static final int VLAN_VID = 6;
    static final int IP_PROTO = 10;
    static final int IPV4_SRC = 11;
    static final int IPV4_DST = 12;
    static final int TCP_SRC = 13;
    static final int TCP_DST = 14;
    static final int ARP_OP = 21;
    static final int ARP_SPA = 22;
    static final int ARP_TPA = 23;
    /** Open vSwitch's own fields follow those of OpenFlow 1.3. */
    static final int TCP_FLAGS = 40;
    static final int CT_MARK = 41;
    static final int CT_STATE = 42;
    static final int VLAN_PRESENT = 0x1000;
    static final int ARP = 0x0806;
    static final int MAC_BYTES = 6;

    private static final int TAGGED = 0x8100;
    private static final int TAG_BYTES = 4;
    private static final int TCP = 6;

    /** Null for a frame that travels in real time. Any other takes none, and counts as a rate. */
    final Trace trace;
    /** The links between switches that it has crossed. */
    int hops;
    private final byte[] original;
    private final int typeAt;
    /** The fields that no rule changes, which copies share. */
    private final long[] fixed;
    private long inPort;
    private long metadata;
    private long dst;
    private long src;
    private long vlan;
    private long mark;

    Packet(byte[] frame, Trace trace) {
        this.trace = trace;
        original = frame;
        fixed = new long[CT_STATE + 1];
        dst = number(frame, 0, MAC_BYTES);
        src = number(frame, MAC_BYTES, MAC_BYTES);
        boolean tagged = number(frame, 2 * MAC_BYTES, 2) == TAGGED;
        vlan = tagged ? VLAN_PRESENT | number(frame, 2 * MAC_BYTES + 2, 2) % VLAN_PRESENT : 0;
        typeAt = 2 * MAC_BYTES + (tagged ? TAG_BYTES : 0);
        readPayload(typeAt + 2);
    }

    /** A copy as it leaves a switch. */
    Packet(Packet other) {
        trace = other.trace;
        hops = other.hops;
        original = other.original;
        typeAt = other.typeAt;
        fixed = other.fixed;
        dst = other.dst;
        src = other.src;
        vlan = other.vlan;
    }

    private void readPayload(int at) {
        fixed[ETH_TYPE] = number(original, typeAt, 2);
        if (fixed[ETH_TYPE] == ARP) {
            fixed[ARP_OP] = number(original, at + 6, 2);
            fixed[ARP_SPA] = number(original, at + 14, 4);
            fixed[ARP_TPA] = number(original, at + 24, 4);
        } else if (fixed[ETH_TYPE] == Frame.IPV4) {
            fixed[IP_PROTO] = number(original, at + 9, 1);
            fixed[IPV4_SRC] = number(original, at + 12, 4);
            fixed[IPV4_DST] = number(original, at + 16, 4);
            if (isTcp()) {
                int tcpAt = at + 4 * (original[at] & 0xf);
                fixed[TCP_SRC] = number(original, tcpAt, 2);
                fixed[TCP_DST] = number(original, tcpAt + 2, 2);
                fixed[TCP_FLAGS] = number(original, tcpAt + 13, 1);
            }
        }
    }

    /** Reads a big-endian number. What lies beyond the end reads as zeros. */
    static long number(byte[] bytes, int at, int length) {
        long value = 0;
        for (int i = at; i < at + length; i++) {
            value = value << Byte.SIZE | (i < bytes.length ? bytes[i] & 0xff : 0);
        }
        return value;
    }

    static ByteBuffer putMac(ByteBuffer out, long mac) {
        return out.putChar((char) (mac >> Integer.SIZE)).putInt((int) mac);
    }

    boolean isTcp() {
        return fixed[IP_PROTO] == TCP;
    }

    long get(int field) {
        switch (field) {
            case IN_PORT:
                return inPort;
            case METADATA:
                return metadata;
            case ETH_DST:
                return dst;
            case ETH_SRC:
                return src;
            case VLAN_VID:
                return vlan;
            case CT_MARK:
                return mark;
            default:
                return fixed[field];
        }
    }

    static boolean isSettable(int field) {
        return field == METADATA || field == ETH_DST || field == ETH_SRC || field == VLAN_VID || field == CT_MARK;
    }

    /** Sets the input port, or a field that {@link #isSettable}. */
    void set(int field, long value) {
        switch (field) {
            case IN_PORT:
                inPort = value;
                break;
            case METADATA:
                metadata = value;
                break;
            case ETH_DST:
                dst = value;
                break;
            case ETH_SRC:
                src = value;
                break;
            case VLAN_VID:
                vlan = value;
                break;
            default:
                mark = value;
        }
    }

    int length() {
        return 2 * MAC_BYTES + (vlan == 0 ? 0 : TAG_BYTES) + original.length - typeAt;
    }

    byte[] bytes() {
        ByteBuffer out = putMac(putMac(ByteBuffer.allocate(length()), dst), src);
        if (vlan != 0) {
            out.putChar((char) TAGGED).putChar((char) (vlan % VLAN_PRESENT));
        }
        return out.put(original, typeAt, original.length - typeAt).array();
    }

    void countAt(Tally tally) {
        if (trace == null) {
            tally.count(length());
        } else {
            trace.tallies.add(tally);
        }
    }
}
