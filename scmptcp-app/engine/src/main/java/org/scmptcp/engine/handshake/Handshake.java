package org.scmptcp.engine.handshake;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.JoinProof;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;

/**
 * One handshake, where it crosses the network once. Its copies come from two switches, and so in any order. Anyone can
 * send a segment with the right ports, so each counts only if its numbers are those that TCP would accept.
 */
final class Handshake {
    /** Of each kind of segment that is kept. */
    private static final int MAX_KEPT = 4;
    /** The largest window that a SYN can offer. */
    private static final int FIRST_WINDOW = 65_535;
    /** The largest window of all. */
    private static final int ANY_WINDOW = 1 << 30;

    final Segment syn;
    final Ends ends;
    final long sinceMs;
    /** Null unless it is a join. */
    final JoinProof proof;
    /** FINs and RSTs that are to be looked at again once it is a subflow. */
    final List<SegmentCopy> closings = new ArrayList<>(0);
    /** Where its opener was last heard. */
    Port source;
    /** The SYN/ACK as it entered this crossing, or null. */
    SegmentCopy reply;
    /** When the first segment came that could be the third ACK, or null. */
    Long ackedAtMs;
    boolean repeatedWithoutOption;

    /** What a {@link Hold} is to put into it, or null. */
    PathControl advice;
    /** Tells whether that goes into the SYN, for the receiver to relay. */
    boolean relays;
    /** The command that it has carried, or null. */
    PathControl carried;
    boolean lackedRoom;
    /** The connection that a join's token most probably means, or null. The HMAC has the last word. */
    String guess;
    /** The subflows that this join would add to that connection. */
    int promised;

    private final List<Segment> answers = new ArrayList<>(0);
    private final List<Segment> acks = new ArrayList<>(0);

    Handshake(Port source, Segment syn, long nowMs) {
        this.source = source;
        this.syn = syn.withoutPayload();
        ends = Ends.of(syn);
        sinceMs = nowMs;
        proof = syn.options().hasJoin() ? new JoinProof(syn.options()) : null;
    }

    boolean isJoin() {
        return proof != null;
    }

    boolean offersMptcp() {
        return isJoin() || syn.options().capable().isPresent();
    }

    /** A SYN for another host is another crossing of the network. */
    boolean isRepeatedBy(Segment other) {
        return other.isSyn() && isForward(other) && other.seq() == syn.seq()
                && other.frame().dstMac() == ends.dstMac();
    }

    boolean isAnsweredBy(Segment other) {
        return other.isSynAck() && !isForward(other) && followsSyn(other.ack(), 0);
    }

    boolean isResetBy(Segment other) {
        return other.isReset() && (isForward(other) ? followsSyn(other.seq(), 0)
                : other.hasAck() && followsSyn(other.ack(), 0)
                        || answers.stream().anyMatch(answer -> other.seq() == next(answer)));
    }

    /** If the third ACK's copy was lost, a later segment that has MPTCP's option can stand for a first subflow's. */
    boolean mayBeCompletedBy(Segment other) {
        return other.isPlainAck() && isForward(other)
                && followsSyn(other.seq(), isLater(other) ? ANY_WINDOW : isJoin() ? 0 : FIRST_WINDOW);
    }

    void addAnswer(Segment synAck) {
        if (answers.size() < MAX_KEPT) {
            answers.add(synAck.withoutPayload());
        }
        if (isJoin() && synAck.options().hasJoin()) {
            proof.addAnswer(synAck.options());
        }
    }

    void addAck(Segment ack, long nowMs) {
        if (acks.size() == MAX_KEPT) {
            acks.remove(1);
        }
        acks.add(ack.withoutPayload());
        ackedAtMs = ackedAtMs == null ? nowMs : ackedAtMs;
    }

    void addClosing(SegmentCopy closing) {
        if (closings.size() < MAX_KEPT) {
            closings.add(closing);
        }
    }

    boolean isAnswered() {
        return !answers.isEmpty();
    }

    /** The SYN/ACK that a segment acknowledges. A receiver that has dropped its state may have sent several. */
    Optional<Segment> answerBefore(Segment ack) {
        // With TCP Fast Open, the server's data may come before the third ACK.
        int slack = isLater(ack) ? ANY_WINDOW : syn.payloadBytes() > 0 ? FIRST_WINDOW : 0;
        return answers.stream().filter(answer -> Integer.compareUnsigned(ack.ack() - next(answer), slack) <= 0)
                .findFirst();
    }

    /** Finds the third ACK. Without a SYN/ACK, only one of its numbers can be checked, if that is allowed at all. */
    Optional<Segment> thirdAck(boolean evenUnanswered) {
        return acks.stream().filter(ack -> isAnswered() ? answerBefore(ack).isPresent()
                : evenUnanswered && followsSyn(ack.seq(), 0)).findFirst();
    }

    /** Tells whether the receiver has said that it takes no joins at this address and port. */
    boolean deniesJoins() {
        return answers.stream().anyMatch(answer -> answer.options().deniesJoins());
    }

    /** A backup is silent by design, and so is a join that we refuse. */
    boolean isWantedJoin() {
        return guess != null && !syn.options().isBackup() && (advice == null || advice.opens());
    }

    boolean isForward(Segment other) {
        return other.tuple().equals(ends.tuple());
    }

    private boolean isLater(Segment ack) {
        return !isJoin() && ack.options().hasDss();
    }

    /** Tells whether a number lies just past the SYN, within the data that it carried, or so much further. */
    private boolean followsSyn(int number, int slack) {
        return Integer.compareUnsigned(number - syn.seq() - 1, syn.payloadBytes() + slack) <= 0;
    }

    private static int next(Segment synAck) {
        return synAck.seq() + 1 + synAck.payloadBytes();
    }
}
