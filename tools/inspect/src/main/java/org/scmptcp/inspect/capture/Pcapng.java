package org.scmptcp.inspect.capture;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** The pcapng format. Each section has its own byte order and interfaces. Blocks of other types are skipped. */
final class Pcapng implements Format {
    static final int SECTION = 0x0a0d0d0a;
    private static final int INTERFACE = 1;
    private static final int OBSOLETE_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int ENHANCED_PACKET = 6;
    private static final int BYTE_ORDER_MAGIC = 0x1a2b3c4d;
    private static final int TIME_RESOLUTION = 9;
    private static final int TIME_OFFSET = 14;
    /** The type, and the length before and after the body. */
    private static final int EMPTY_BLOCK_BYTES = 12;
    private static final int MAX_BLOCK_BYTES = 2 * MAX_PACKET_BYTES;
    private static final int MAX_INTERFACES = 65_536;

    private final Input in;
    private final List<Interface> interfaces = new ArrayList<>();
    /** A simple packet block has no time, so it gets that of the packet before it. */
    private long timeUs;

    Pcapng(Input in) throws CaptureException {
        this.in = in;
        block(0);
    }

    @Override
    public Captured next(long number) throws CaptureException {
        Captured packet = null;
        while (packet == null && in.has(1)) {
            packet = block(number);
        }
        return packet;
    }

    @Override
    public int interfaces() {
        return interfaces.size();
    }

    /** Reads one block, and returns its packet if it has one. */
    private Captured block(long number) throws CaptureException {
        in.require(EMPTY_BLOCK_BYTES, "a block");
        int type = (int) in.u32(0);
        if (type == SECTION) {
            section();
        }
        long length = in.u32(4);
        if (length < EMPTY_BLOCK_BYTES + fixedBytes(type) || length % 4 != 0) {
            throw in.error(4, "a block of type " + in.u32(0) + " cannot have the length " + length);
        }
        Captured packet = null;
        if (type != SECTION && fixedBytes(type) > 0) {
            if (length > MAX_BLOCK_BYTES) {
                throw in.error(4, "a block claims " + length + " bytes, and the limit is " + MAX_BLOCK_BYTES);
            }
            in.require((int) length, "a block");
            int bodyEnd = (int) length - 4;
            if (type == INTERFACE) {
                addInterface(bodyEnd);
            } else {
                packet = type == SIMPLE_PACKET ? simplePacket(number, bodyEnd) : packet(number, type, bodyEnd);
            }
        }
        in.skip(length - 4, "a block");
        in.require(4, "a block");
        if (in.u32(0) != length) {
            throw in.error(0, "a block begins with the length " + length + " and ends with " + in.u32(0));
        }
        in.skip(4, "a block");
        return packet;
    }

    /** The size of a block's fixed fields, or 0 if the type is not one that we read. */
    private static int fixedBytes(int type) {
        switch (type) {
            case SECTION:
                return 16;
            case INTERFACE:
                return 8;
            case SIMPLE_PACKET:
                return 4;
            case OBSOLETE_PACKET:
            case ENHANCED_PACKET:
                return 20;
            default:
                return 0;
        }
    }

    private void section() throws CaptureException {
        in.require(EMPTY_BLOCK_BYTES + 4, "a section header");
        in.setOrder(in.magic(8) == BYTE_ORDER_MAGIC ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        if (in.u32(8) != BYTE_ORDER_MAGIC) {
            throw in.error(8, "a section header lacks pcapng's byte-order mark");
        }
        if (in.u16(12) != 1) {
            throw in.error(12, "the pcapng version is " + in.u16(12) + ", not 1");
        }
        interfaces.clear();
    }

    private void addInterface(int bodyEnd) throws CaptureException {
        if (interfaces.size() == MAX_INTERFACES) {
            throw in.error(0, "a section has more than " + MAX_INTERFACES + " interfaces");
        }
        Interface added = new Interface(in.u16(8), in.u32(12));
        for (int at = 16; at + 4 <= bodyEnd && in.u16(at) != 0; at += 4 + (in.u16(at + 2) + 3) / 4 * 4) {
            int length = in.u16(at + 2);
            if (at + 4 + length > bodyEnd) {
                throw in.error(at, "an interface's option overruns its block");
            } else if (in.u16(at) == TIME_RESOLUTION && length == 1) {
                added.unitsPerUs = Math.pow(in.u8(at + 4) < 0x80 ? 10 : 2, in.u8(at + 4) & 0x7f) / 1e6;
            } else if (in.u16(at) == TIME_OFFSET && length == 8) {
                added.offsetS = in.i64(at + 4);
            }
        }
        interfaces.add(added);
    }

    private Captured packet(long number, int type, int bodyEnd) throws CaptureException {
        long id = type == ENHANCED_PACKET ? in.u32(8) : in.u16(8);
        Interface source = described(id);
        if (in.u32(20) > bodyEnd - 28) {
            throw in.error(20, "a packet of " + in.u32(20) + " bytes overruns its block");
        }
        timeUs = source.timeUs(in.u32(12) << 32 | in.u32(16));
        return new Captured(number, timeUs, (int) id, source.linkType, in.copy(28, (int) in.u32(20)), in.u32(24));
    }

    private Captured simplePacket(long number, int bodyEnd) throws CaptureException {
        Interface source = described(0);
        long length = Math.min(Math.min(in.u32(8), bodyEnd - 12), source.snapBytes);
        return new Captured(number, timeUs, 0, source.linkType, in.copy(12, (int) length), in.u32(8));
    }

    private Interface described(long id) throws CaptureException {
        if (id >= interfaces.size()) {
            throw in.error(8, "a packet is from interface " + id + ", which the section does not describe");
        }
        return interfaces.get((int) id);
    }

    private static final class Interface {
        final int linkType;
        final long snapBytes;
        double unitsPerUs = 1;
        long offsetS;

        Interface(int linkType, long snapBytes) {
            this.linkType = linkType;
            this.snapBytes = snapBytes == 0 ? Long.MAX_VALUE : snapBytes;
        }

        long timeUs(long units) {
            // A double cannot hold today's date in nanoseconds, so whole ratios are divided exactly.
            boolean whole = unitsPerUs == (long) unitsPerUs;
            return offsetS * 1_000_000
                    + (whole ? Long.divideUnsigned(units, (long) unitsPerUs) : (long) (units / unitsPerUs));
        }
    }
}
