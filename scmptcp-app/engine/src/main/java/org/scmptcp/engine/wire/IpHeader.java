package org.scmptcp.engine.wire;

import java.util.Set;

/** Where an IP packet's parts lie in its frame. Extension headers are skipped, eight at most. */
public final class IpHeader {
    private static final int MAX_EXTENSIONS = 8;
    private static final Set<Integer> SKIPPED_EXTENSIONS = Set.of(0, 43, 60);
    private static final int FRAGMENT_EXTENSION = 44;

    final Address src;
    final Address dst;
    public final int protocol;
    public final int payloadOffset;
    /** Where the packet ends by its own account. Ethernet padding may follow, and a capture may stop short. */
    public final int end;

    private IpHeader(Address src, Address dst, int protocol, int payloadOffset, int end) {
        this.src = src;
        this.dst = dst;
        this.protocol = protocol;
        this.payloadOffset = payloadOffset;
        this.end = end;
    }

    public static IpHeader parse(Frame frame) throws DefectException {
        return frame.etherType() == Frame.IPV4
                ? ipv4(frame.bytes(), frame.payloadOffset()) : ipv6(frame.bytes(), frame.payloadOffset());
    }

    private static IpHeader ipv4(byte[] bytes, int start) throws DefectException {
        require(bytes.length >= start + 20, Defect.TRUNCATED);
        int headerLength = (bytes[start] & 0xf) * 4;
        int length = Bytes.u16(bytes, start + 2);
        require(Bytes.u8(bytes, start) >> 4 == 4 && headerLength >= 20 && length >= headerLength,
                Defect.MALFORMED_HEADER);
        require((Bytes.u16(bytes, start + 6) & 0x3fff) == 0, Defect.FRAGMENT);
        return new IpHeader(Address.at(bytes, start + 12, 4), Address.at(bytes, start + 16, 4),
                Bytes.u8(bytes, start + 9), start + headerLength, start + length);
    }

    private static IpHeader ipv6(byte[] bytes, int start) throws DefectException {
        require(bytes.length >= start + 40, Defect.TRUNCATED);
        require(Bytes.u8(bytes, start) >> 4 == 6, Defect.MALFORMED_HEADER);
        int next = Bytes.u8(bytes, start + 6);
        int offset = start + 40;
        for (int skipped = 0; SKIPPED_EXTENSIONS.contains(next); skipped++) {
            require(skipped < MAX_EXTENSIONS, Defect.MALFORMED_HEADER);
            require(bytes.length >= offset + 8, Defect.TRUNCATED);
            next = Bytes.u8(bytes, offset);
            offset += 8 + 8 * Bytes.u8(bytes, offset + 1);
        }
        require(next != FRAGMENT_EXTENSION, Defect.FRAGMENT);
        return new IpHeader(Address.at(bytes, start + 8, 16), Address.at(bytes, start + 24, 16),
                next, offset, start + 40 + Bytes.u16(bytes, start + 4));
    }

    static void require(boolean condition, Defect otherwise) throws DefectException {
        if (!condition) {
            throw new DefectException(otherwise);
        }
    }
}
