package org.scmptcp.inspect;

import java.nio.ByteBuffer;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/**
 * Makes the copies that a switch would send of one flow. Only its addresses, ports and options are the capture's. That
 * may lack a segment or its MAC addresses, and its numbers have been checked already.
 */
final class Copies {
    static final int OPENER_MAC = 1;
    static final int PEER_MAC = 2;
    private static final int FIN = 0x01;
    private static final int SYN = 0x02;
    private static final int ACK = 0x10;
    private static final int ETHERNET_BYTES = 14;
    private static final int TCP_BYTES = 20;
    /** What stands in for a segment that is not captured: MP_CAPABLE, and a data acknowledgement. */
    private static final byte[] OFFER = {30, 4, 1, 1};
    private static final byte[] DATA_ACK = {30, 8, 0x20, 1, 0, 0, 0, 0};

    private final Tuple fromOpener;
    /** Both ends' first number. No earlier flow on these ports has had it. */
    private final int seq;

    Copies(Trace trace) {
        fromOpener = trace.tuple;
        seq = (int) trace.firstPacket;
    }

    /** Here and in the third ACK, null options are made up. */
    byte[] syn(byte[] options) {
        return frame(true, SYN, options == null ? OFFER : options);
    }

    byte[] synAck(byte[] options) {
        return frame(false, SYN | ACK, options);
    }

    byte[] thirdAck(byte[] options) {
        return frame(true, ACK, options == null ? DATA_ACK : options);
    }

    byte[] fin(boolean forward) {
        return frame(forward, FIN | ACK, new byte[0]);
    }

    private byte[] frame(boolean forward, int flags, byte[] options) {
        Tuple tuple = forward ? fromOpener : fromOpener.reversed();
        boolean ipv4 = tuple.src().bytes().length == 4;
        int tcpBytes = TCP_BYTES + options.length;
        ByteBuffer out = ByteBuffer.allocate(ETHERNET_BYTES + (ipv4 ? 20 : 40) + tcpBytes);
        out.putChar((char) 0).putInt(forward ? PEER_MAC : OPENER_MAC)
                .putChar((char) 0).putInt(forward ? OPENER_MAC : PEER_MAC);
        if (ipv4) {
            out.putChar((char) Frame.IPV4).putInt(0x45000000 | out.remaining()).putInt(0).putInt(0x40060000);
        } else {
            out.putChar((char) Frame.IPV6).putInt(0x60000000).putInt(tcpBytes << 16 | 0x0640);
        }
        out.put(tuple.src().bytes()).put(tuple.dst().bytes());
        out.putChar((char) tuple.srcPort()).putChar((char) tuple.dstPort());
        out.putInt((flags & SYN) == 0 ? seq + 1 : seq).putInt(seq + 1);
        return out.putInt(tcpBytes / 4 << 28 | flags << 16).putInt(0).put(options).array();
    }
}
