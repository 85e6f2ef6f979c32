package org.scmptcp.inspect.capture;

import java.nio.ByteOrder;

/** The classic pcap format, in both byte orders and with both time units. */
final class Pcap implements Format {
    private static final int MICROSECONDS = 0xa1b2c3d4;
    private static final int NANOSECONDS = 0xa1b23c4d;
    private static final int FILE_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;

    private final Input in;
    private final int unitsPerUs;
    private final int linkType;

    Pcap(Input in) throws CaptureException {
        this.in = in;
        in.require(FILE_HEADER_BYTES, "the pcap header");
        in.setOrder(isMagic(in.magic(0)) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        unitsPerUs = (int) in.u32(0) == NANOSECONDS ? 1000 : 1;
        if (in.u16(4) != 2) {
            throw in.error(4, "the pcap version is " + in.u16(4) + ", not 2");
        }
        linkType = (int) in.u32(20) & 0xffff; // The upper bits describe the frame check sequence.
        if (!Framing.isKnown(linkType)) {
            throw in.error(20, Framing.describeUnknown(linkType));
        }
        in.skip(FILE_HEADER_BYTES, "the pcap header");
    }

    static boolean beginsWith(int magic) {
        return isMagic(magic) || isMagic(Integer.reverseBytes(magic));
    }

    private static boolean isMagic(int magic) {
        return magic == MICROSECONDS || magic == NANOSECONDS;
    }

    @Override
    public Captured next(long number) throws CaptureException {
        if (!in.has(1)) {
            return null;
        }
        in.require(RECORD_HEADER_BYTES, "a packet");
        long length = in.u32(8);
        if (length > MAX_PACKET_BYTES) {
            throw in.error(8, "a packet claims " + length + " bytes, and the limit is " + MAX_PACKET_BYTES);
        }
        in.require(RECORD_HEADER_BYTES + (int) length, "a packet");
        Captured packet = new Captured(number, in.u32(0) * 1_000_000 + in.u32(4) / unitsPerUs, 0, linkType,
                in.copy(RECORD_HEADER_BYTES, (int) length), in.u32(12));
        in.skip(RECORD_HEADER_BYTES + length, "a packet");
        return packet;
    }

    @Override
    public int interfaces() {
        return 1;
    }
}
