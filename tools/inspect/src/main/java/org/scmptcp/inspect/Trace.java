package org.scmptcp.inspect;

import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.inspect.capture.LinkHeader;

/** What the capture shows of one TCP flow. Its size does not grow with the flow's length. */
final class Trace {
    /** From the opener. Without a handshake, the first sender stands in for it. */
    final Tuple tuple;
    final long firstPacket;
    final long firstTimeUs;
    final LinkHeader firstLink;
    final boolean beganWithSyn;
    final Side opener = new Side();
    final Side peer = new Side();
    /** Each of these is null if the capture does not have it. */
    final Integer synSeq;
    final Integer joinToken;
    final PathInfo pathInfo;

    /** Its connection, or null. */
    Story story;
    boolean openedByServer;
    /** The engine has a flow for it, and so must be told of its end. */
    boolean inEngine;
    /** Its handshake has completed or failed. */
    boolean judged;
    /** Why it is no working subflow, or null. */
    Cause cause;
    /** Set by a repeated SYN without MP_CAPABLE, and the cause if a fallback follows. */
    Cause suspicion;

    boolean established;
    boolean backup;
    Side resetBy;
    String resetReason;

    int vlan;
    /** The last segment, if it did not count. The next may show that it should have. */
    Sighting doubtful;
    /** The start of another flow on these ports. It takes them only once its handshake goes on. */
    Sighting rival;
    /** This flow has gone on since its rival came. */
    boolean outlivedRival;

    Trace(Sighting first) {
        Segment segment = first.segment;
        tuple = segment.isSynAck() ? segment.tuple().reversed() : segment.tuple();
        firstPacket = first.number;
        firstTimeUs = first.timeUs;
        firstLink = first.link;
        vlan = firstLink.vlan();
        beganWithSyn = segment.isSyn();
        synSeq = first.hasSynFlag() ? Integer.valueOf(synSeq(segment)) : null;
        joinToken = first.options.joinToken().orElse(null);
        pathInfo = first.options.pathInfo().orElse(null);
    }

    private static int synSeq(Segment synOrSynAck) {
        return synOrSynAck.isSyn() ? synOrSynAck.seq() : synOrSynAck.ack() - 1;
    }

    Side senderOf(Segment segment) {
        return segment.tuple().equals(tuple) ? opener : peer;
    }

    Side otherThan(Side side) {
        return side == opener ? peer : opener;
    }

    boolean isOpening() {
        return synSeq != null && !established;
    }

    boolean isServer(Side side) {
        return (side == opener) == openedByServer;
    }

    /** Tells whether a segment would begin another flow on the same ports. */
    boolean isRivalledBy(Sighting seen) {
        Segment segment = seen.segment;
        if (segment.isSynAck()) {
            // Where only the answering direction is captured, nothing else shows that the ports are in use again.
            return !opener.seen && !Integer.valueOf(synSeq(segment)).equals(synSeq);
        }
        if (!segment.isSyn()) {
            return false;
        }
        return senderOf(segment) == peer ? established || hasEnded()
                : established && hasEnded() || !Integer.valueOf(segment.seq()).equals(synSeq);
    }

    /** Takes up a segment's numbers, after a gap in the capture. */
    void jumpTo(Segment segment) {
        Side sender = senderOf(segment);
        sender.numbers.jumpTo(segment.seq());
        otherThan(sender).numbers.jumpTo(segment.ack());
    }

    /** Notes a segment that TCP would accept. */
    void add(Sighting seen, Side sender) {
        sender.add(seen, otherThan(sender).numbers);
        if (seen.link.answers(firstLink)) {
            vlan = firstLink.tag;
        }
        if (seen.signals.backup != null) {
            backup = seen.signals.backup || backup && seen.hasSynFlag();
        }
        if (!seen.segment.isReset()) {
            established |= !seen.hasSynFlag() && (sender == opener || peer.sentSyn || synSeq == null);
        } else if (resetBy == null) {
            resetBy = sender;
            resetReason = seen.signals.resetReason;
        }
    }

    boolean hasEnded() {
        return resetBy != null || opener.isDone() && peer.isDone();
    }

    boolean isJoin() {
        return joinToken != null;
    }

    /** Why a join failed, or null if it did not. It is final once the flow has ended. */
    Cause refusal() {
        if (cause == Cause.TOLD_TO_CLOSE || cause == Cause.JOIN_OPTION_MISSING) {
            return cause;
        }
        // A peer checks the third ACK too, so a join holds only once the peer has sent something after its SYN/ACK.
        Cause failure = resetBy == peer && !(established && peer.spoke) ? Cause.RESET_BY_PEER
                : established ? null
                : resetBy == opener ? Cause.RESET_BY_OPENER
                : peer.sentSyn ? null : Cause.UNANSWERED;
        return failure != null && cause == Cause.UNKNOWN_TOKEN ? cause : failure;
    }

    String state() {
        if (isJoin() && refusal() != null) {
            return refusal() == Cause.UNANSWERED ? "unanswered" : "refused";
        }
        return resetBy != null ? "reset" : hasEnded() ? "closed" : established ? "active" : "opening";
    }

    /** What one end sent. */
    static final class Side {
        private static final int MAX_WINDOW_SHIFT = 14;

        final Numbers numbers = new Numbers();
        boolean seen;
        boolean sentSyn;
        /** It sent a SYN without an ACK, as both ends do in a simultaneous open. */
        boolean opened;
        /** It sent something other than a SYN, a SYN/ACK or a reset. */
        boolean spoke;
        /** One such segment had an MPTCP option, or had its options cut off. */
        boolean mayHaveSpokenMptcp;
        boolean sentFin;
        /** Counted by sequence numbers, so that a repeated or twice captured segment counts once. */
        long bytes;
        /** Our options that it sent last, so that their repeats are listed once. */
        PathControl lastPathControl;
        byte[] lastCommand;
        private Integer nextSeq;
        private int windowShift = MAX_WINDOW_SHIFT;
        /** The widest that it has offered, or -1. */
        private int window = -1;

        /** How far beyond what the capture shows it would take data. A handshake's windows are not scaled. */
        int window(boolean opening) {
            return window >= 0 ? window : opening ? Character.MAX_VALUE : Numbers.MAX_WINDOW;
        }

        private void add(Sighting sighting, Numbers others) {
            Segment segment = sighting.segment;
            seen = true;
            sentSyn |= sighting.hasSynFlag();
            opened |= segment.isSyn();
            sentFin |= sighting.fin;
            if (!sighting.hasSynFlag() && !segment.isReset()) {
                spoke = true;
                mayHaveSpokenMptcp |= sighting.options.hasMptcp() || sighting.optionsCut;
            }
            if (sighting.hasSynFlag() || segment.payloadBytes() > 0 && !segment.isReset()) {
                int start = segment.seq() + (sighting.hasSynFlag() ? 1 : 0);
                int from = nextSeq == null ? start : nextSeq;
                int advance = Math.max(0, start + segment.payloadBytes() - from);
                bytes += advance;
                nextSeq = from + advance;
            }
            if (!segment.isReset()) {
                addNumbers(sighting, others);
            }
        }

        private void addNumbers(Sighting sighting, Numbers others) {
            Segment segment = sighting.segment;
            if (sighting.hasSynFlag()) {
                windowShift = sighting.optionsCut
                        ? MAX_WINDOW_SHIFT : Math.min(MAX_WINDOW_SHIFT, sighting.signals.windowShift);
            }
            window = Math.max(window, sighting.hasSynFlag() ? sighting.window : sighting.window << windowShift);
            if (segment.isSynAck()) {
                others.begin(segment.ack() - 1);
            }
            if (sighting.hasSynFlag() && !numbers.begin(segment.seq())) {
                bytes = 0;
                nextSeq = null;
                return;
            }
            numbers.reach(segment.seq() + segment.payloadBytes() + (sighting.hasSynFlag() || sighting.fin ? 1 : 0));
            if (segment.hasAck()) {
                others.acknowledge(segment.ack());
            }
        }

        /** A direction that is not captured is not waited for. */
        private boolean isDone() {
            return sentFin || !seen;
        }
    }
}
