package org.scmptcp.engine.wire;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The nonces and HMACs of one join's handshake, as in section 3.2 of RFC 6824 and of RFC 8684. The SYN/ACK and the
 * third ACK may be added in either order, since their copies come from different switches.
 */
public final class JoinProof {
    public static final int ANSWER_HMAC_BYTES = 8;
    public static final int ACK_HMAC_BYTES = 20;
    /** A receiver that has dropped its state answers a repeated SYN with a new nonce. The opener may have either. */
    private static final int MAX_ANSWERS = 4;

    /** What a pair of keys makes of the handshake so far. */
    public enum Verdict { WRONG, OPEN, PROVEN }

    private final int openerNonce;
    private final List<Options> answers = new ArrayList<>(1);
    private byte[] ackHmac;

    /** Each segment's options must have MP_JOIN. */
    public JoinProof(Options syn) {
        openerNonce = syn.joinNonce();
    }

    /** What a host sends to show that it has both keys: the given number of leading bytes of the version's HMAC. */
    public static byte[] hmac(Version version, Key own, Key other, int ownNonce, int otherNonce, int bytes) {
        byte[] secret = ByteBuffer.allocate(16).putLong(own.secret()).putLong(other.secret()).array();
        HashFunction function = version == Version.V0 ? Hashing.hmacSha1(secret) : Hashing.hmacSha256(secret);
        byte[] nonces = ByteBuffer.allocate(8).putInt(ownNonce).putInt(otherNonce).array();
        return Arrays.copyOf(function.hashBytes(nonces).asBytes(), bytes);
    }

    public void addAnswer(Options synAck) {
        if (answers.size() < MAX_ANSWERS && answers.stream().noneMatch(old -> old.joinNonce() == synAck.joinNonce())) {
            answers.add(synAck);
        }
    }

    public void addAck(Options ack) {
        ackHmac = ack.joinHmac();
    }

    public boolean hasAnswer() {
        return !answers.isEmpty();
    }

    public boolean hasAck() {
        return ackHmac != null;
    }

    /**
     * A right SYN/ACK proves nothing about the opener, since the receiver answers whoever knows its token. And without
     * the SYN/ACK's nonce, the third ACK cannot be checked.
     */
    public Verdict judge(Version version, Key opener, Key receiver) {
        Verdict verdict = hasAnswer() ? Verdict.WRONG : Verdict.OPEN;
        for (Options answer : answers) {
            int nonce = answer.joinNonce();
            // MessageDigest.isEqual takes the same time wherever the bytes differ.
            if (!MessageDigest.isEqual(
                    hmac(version, receiver, opener, nonce, openerNonce, ANSWER_HMAC_BYTES), answer.joinHmac())) {
                continue;
            }
            if (!hasAck()) {
                verdict = Verdict.OPEN;
            } else if (MessageDigest.isEqual(
                    hmac(version, opener, receiver, openerNonce, nonce, ACK_HMAC_BYTES), ackHmac)) {
                return Verdict.PROVEN;
            }
        }
        return verdict;
    }
}
