package org.scmptcp.engine.wire;

import java.util.Arrays;
import java.util.Optional;

/**
 * Adds a TCP option to a segment. It edits the bytes, because ONOS's own serialiser gets some checksums wrong. The
 * checksums are adjusted, not computed anew, so a segment that arrived damaged still looks damaged.
 */
public final class OptionInjector {
    /** No packet grows past IPv6's minimum MTU, since the path's own is unknown. */
    private static final int MAX_PACKET_BYTES = 1280;

    private OptionInjector() {
    }

    /** Returns a new frame with the option last in the list, or nothing if the segment cannot take it. */
    public static Optional<byte[]> inject(Segment segment, byte[] option) {
        int ipStart = segment.frame().payloadOffset();
        int tcpStart = segment.ip().payloadOffset;
        int end = segment.ip().end;
        int used = Segment.BASE_HEADER_BYTES + segment.options().usedBytes();
        int oldHeader = segment.headerBytes();
        int newHeader = Math.max(oldHeader, (used + option.length + 3) / 4 * 4);
        int growth = newHeader - oldHeader;
        if (!segment.isWhole() || !segment.options().mayGrow() || newHeader > Segment.MAX_HEADER_BYTES
                || end - ipStart + growth > MAX_PACKET_BYTES) {
            return Optional.empty();
        }

        byte[] in = segment.frame().bytes();
        byte[] out = new byte[end + growth];
        System.arraycopy(in, 0, out, 0, tcpStart + used);
        System.arraycopy(option, 0, out, tcpStart + used, option.length);
        System.arraycopy(in, tcpStart + oldHeader, out, tcpStart + newHeader, segment.payloadBytes());
        out[tcpStart + 12] = (byte) (newHeader / 4 << 4 | in[tcpStart + 12] & 0xf);
        // The growth counts once more for the length in the pseudo-header.
        Checksums.adjust(out, tcpStart + 16,
                Checksums.sum(in, tcpStart, oldHeader), Checksums.sum(out, tcpStart, newHeader) + growth);

        boolean ipv4 = segment.frame().etherType() == Frame.IPV4;
        int lengthOffset = ipStart + (ipv4 ? 2 : 4);
        int length = Bytes.u16(in, lengthOffset);
        Bytes.put16(out, lengthOffset, length + growth);
        if (ipv4) {
            Checksums.adjust(out, ipStart + 10, length, length + growth);
        }
        return Optional.of(out);
    }

    /** Returns a new frame with path control in the place of the SYN's path info, or nothing if it is signed. */
    public static Optional<byte[]> replacePathInfo(Segment syn, byte[] pathControl) {
        if (!syn.options().mayGrow() || syn.options().pathInfo().isEmpty()) {
            return Optional.empty();
        }
        byte[] in = syn.frame().bytes();
        byte[] out = in.clone();
        int offset = syn.options().pathInfoOffset();
        Arrays.fill(out, offset, offset + PathInfo.BYTES, (byte) Options.NOP);
        System.arraycopy(pathControl, 0, out, offset, pathControl.length);
        int tcpStart = syn.ip().payloadOffset;
        Checksums.adjust(out, tcpStart + 16,
                Checksums.sum(in, tcpStart, syn.headerBytes()), Checksums.sum(out, tcpStart, syn.headerBytes()));
        return Optional.of(out);
    }
}
