package org.scmptcp.engine.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Builds a pure ACK that a host's TCP will take for its peer's, from a segment that the peer has just sent.
 *
 * <p>It repeats that segment's acknowledgement and window, so it tells TCP nothing new. It has no timestamp, which
 * would be older than those that overtake it.
 */
public final class PureAck {
    private static final int ACK = 0x10;

    private PureAck() {
    }

    /**
     * Builds the frame.
     *
     * @param option the one option, a multiple of four bytes long
     * @param aheadBytes how much more the peer is thought to have sent by now; an older number would be refused
     */
    public static byte[] after(Segment sample, byte[] option, int aheadBytes) {
        int ipStart = sample.frame().payloadOffset();
        int tcpStart = sample.ip().payloadOffset;
        int tcpBytes = Segment.BASE_HEADER_BYTES + option.length;
        byte[] out = Arrays.copyOf(sample.frame().bytes(), tcpStart + tcpBytes);
        ByteBuffer.wrap(out).putInt(tcpStart + 4, sample.seq() + sample.payloadBytes() + aheadBytes)
                .put(tcpStart + 12, (byte) (tcpBytes / 4 << 4)).put(tcpStart + 13, (byte) ACK).putInt(tcpStart + 16, 0)
                .position(tcpStart + Segment.BASE_HEADER_BYTES).put(option);

        // A pure ACK takes no part in ECN.
        if (sample.frame().etherType() == Frame.IPV4) {
            out[ipStart + 1] &= ~0x03;
            Bytes.put16(out, ipStart + 2, out.length - ipStart);
            Bytes.put16(out, ipStart + 10, 0);
            Bytes.put16(out, ipStart + 10, ~Checksums.sum(out, ipStart, tcpStart - ipStart));
        } else {
            out[ipStart + 1] &= ~0x30;
            Bytes.put16(out, ipStart + 4, out.length - ipStart - 40);
        }
        long sum = Tuple.TCP + tcpBytes + Checksums.sum(out, tcpStart, tcpBytes);
        for (Address address : List.of(sample.ip().src, sample.ip().dst)) {
            sum += Checksums.sum(address.bytes(), 0, address.bytes().length);
        }
        Bytes.put16(out, tcpStart + 16, ~Checksums.fold(sum));
        return out;
    }
}
