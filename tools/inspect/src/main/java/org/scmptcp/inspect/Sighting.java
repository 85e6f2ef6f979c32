package org.scmptcp.inspect;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.scmptcp.engine.wire.Defect;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.IpHeader;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.inspect.capture.IpPacket;
import org.scmptcp.inspect.capture.LinkHeader;

/** A TCP segment at its place in a capture. */
final class Sighting {
    private static final int BASE_HEADER_BYTES = 20;
    private static final int FIN = 0x01;

    final long number;
    final long timeUs;
    final LinkHeader link;
    /** Without its payload, since it may be kept. */
    final Segment segment;
    final Options options;
    final Signals signals;
    /** The snap length cut the options short. Those before the cut are read; the absence of one proves nothing. */
    final boolean optionsCut;
    final boolean fin;
    final int window;

    /** Reads a packet whose IP header says that it is TCP. */
    Sighting(IpPacket packet, IpHeader ip) throws DefectException {
        number = packet.number;
        timeUs = packet.timeUs;
        link = packet.link;
        byte[] bytes = packet.frame;
        int optionsAt = ip.payloadOffset + BASE_HEADER_BYTES;
        int optionsEnd = bytes.length < optionsAt
                ? 0 : ip.payloadOffset + (bytes[ip.payloadOffset + 12] >> 4 & 0xf) * 4;
        optionsCut = optionsEnd > bytes.length;
        signals = new Signals();
        int wholeEnd = signals.read(bytes, optionsAt, Math.min(optionsEnd, bytes.length));
        if (optionsCut) {
            // Zeros end the list of options.
            bytes = Arrays.copyOf(Arrays.copyOf(bytes, wholeEnd), optionsEnd);
        }
        segment = Segment.parse(Frame.parse(bytes)).orElseThrow().withoutPayload();
        options = segment.options();
        fin = (bytes[ip.payloadOffset + 13] & FIN) != 0 && !segment.isReset();
        window = ByteBuffer.wrap(bytes).getChar(ip.payloadOffset + 14);
    }

    byte[] optionBytes() {
        byte[] headers = segment.frame().bytes();
        return Arrays.copyOfRange(headers, segment.ip().payloadOffset + BASE_HEADER_BYTES, headers.length);
    }

    /** Data, an acknowledgement or a FIN. */
    boolean isOrdinary() {
        return segment.hasAck() && !hasSynFlag() && !segment.isReset();
    }

    boolean hasSynFlag() {
        return segment.isSyn() || segment.isSynAck();
    }

    boolean isMalformed() {
        return options.defect().orElse(null) == Defect.MALFORMED_OPTION;
    }

    /** Tells whether the cut may have taken the option that a step of a handshake is judged by. */
    boolean isInconclusive() {
        return optionsCut && options.capable().isEmpty() && !options.hasJoin();
    }
}
