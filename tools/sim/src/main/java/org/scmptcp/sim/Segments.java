package org.scmptcp.sim;

import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.JoinProof;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** The segments of one subflow, with the options that Linux gives them in MPTCP v1. Nothing here reads a checksum. */
public final class Segments {
    private static final int FIN = 0x01;
    private static final int SYN = 0x02;
    private static final int ACK = 0x10;
    private static final int HEADERS_BYTES = 54;
    private static final int DATA_BYTES = 100;
    /** MSS, SACK, timestamps and window scale. They leave a join's SYN/ACK four bytes. */
    private static final String SYN_OPTIONS = "020405b40402080a000000010000000001030307";
    private static final String TIMESTAMPS = "0101080a0000000200000001";
    private static final String DATA_ACK = TIMESTAMPS + "1e08200100000001";

    private final Ends ends;
    private final int seq;
    private final boolean join;
    private final Key clientKey;
    private final Key serverKey;
    private final int dscp;

    public Segments(Ends ends, int seq, boolean join, Key clientKey, Key serverKey, int dscp) {
        this.ends = ends;
        this.seq = seq;
        this.join = join;
        this.clientKey = clientKey;
        this.serverKey = serverKey;
        this.dscp = dscp;
    }

    public byte[] syn(Optional<PathInfo> info, int addressId) {
        String mptcp = !join ? "1e040101"
                : "1e0c10" + hex((byte) addressId) + word(serverKey.token(Version.V1)) + word(seq);
        return frame(ends, SYN, seq, 0, 0, SYN_OPTIONS + mptcp + info.map(
                ours -> "1e05f0" + hex((byte) ours.pathId(), (byte) ours.maxSubflows()) + "010101").orElse(""));
    }

    public byte[] synAck() {
        String mptcp = !join ? "1e0c0101" + hex(serverKey)
                : "1e101000" + hmac(serverKey, clientKey, ~seq, JoinProof.ANSWER_HMAC_BYTES) + word(~seq);
        return frame(ends.toward(Direction.REVERSE), SYN | ACK, ~seq, seq + 1, 0, SYN_OPTIONS + mptcp);
    }

    public byte[] thirdAck() {
        String mptcp = !join ? "1e140101" + hex(clientKey) + hex(serverKey)
                : "1e181000" + hmac(clientKey, serverKey, seq, JoinProof.ACK_HMAC_BYTES);
        return frame(ends, ACK, seq + 1, ~seq + 1, 0, TIMESTAMPS + mptcp);
    }

    public byte[] data() {
        return open(Direction.FORWARD, ACK, DATA_BYTES);
    }

    public byte[] ack() {
        return open(Direction.REVERSE, ACK, 0);
    }

    public byte[] fin(Direction direction) {
        return open(direction, FIN | ACK, 0);
    }

    private byte[] open(Direction direction, int flags, int payloadBytes) {
        int own = direction == Direction.FORWARD ? seq : ~seq;
        return frame(ends.toward(direction), flags, own + 1, ~own + 1, payloadBytes, DATA_ACK);
    }

    private byte[] frame(Ends ends, int flags, int seq, int ack, int payloadBytes, String optionsHex) {
        byte[] options = BaseEncoding.base16().lowerCase().decode(optionsHex);
        Tuple tuple = ends.tuple();
        ByteBuffer out = ip(ends, dscp, HEADERS_BYTES + options.length + payloadBytes);
        out.putChar((char) tuple.srcPort()).putChar((char) tuple.dstPort()).putInt(seq).putInt(ack);
        return out.putInt(5 + options.length / 4 << 28 | flags << 16 | 0xffff).putInt(0).put(options).array();
    }

    /** A frame of so many bytes, written up to the end of its IPv4 header. */
    static ByteBuffer ip(Ends ends, int dscp, int frameBytes) {
        Tuple tuple = ends.tuple();
        ByteBuffer out = ByteBuffer.allocate(frameBytes);
        out.put(Longs.toByteArray(ends.dstMac()), 2, 6).put(Longs.toByteArray(ends.srcMac()), 2, 6);
        out.putChar((char) Frame.IPV4).putInt(0x45000000 | dscp << 18 | out.remaining()).putInt(0x4000);
        return out.putInt(0x40000000 | tuple.protocol() << 16).put(tuple.src().bytes()).put(tuple.dst().bytes());
    }

    /** Each end's first sequence number serves as its nonce. */
    private static String hmac(Key own, Key other, int ownNonce, int bytes) {
        return hex(JoinProof.hmac(Version.V1, own, other, ownNonce, ~ownNonce, bytes));
    }

    private static String word(int number) {
        return hex(Ints.toByteArray(number));
    }

    private static String hex(Key key) {
        return hex(Longs.toByteArray(key.secret()));
    }

    private static String hex(byte... bytes) {
        return BaseEncoding.base16().lowerCase().encode(bytes);
    }
}
