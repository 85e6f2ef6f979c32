package org.scmptcp.inspect;

import org.scmptcp.engine.wire.Segment;

/**
 * Tells whether a segment's receiver would take it for one of this flow, by the rules of RFC 9293 and RFC 5961. Repeats
 * pass, since they change nothing. Checksums are not checked: a sender's capture is made before its card fills them in.
 */
final class Acceptance {
    /** How far apart two segments may be, and still show that the capture has missed what came before them. */
    private static final int NEAR = 1 << 26;

    private Acceptance() {
    }

    static boolean accepts(Trace trace, Sighting seen) {
        Segment segment = seen.segment;
        Trace.Side sender = trace.senderOf(segment);
        Trace.Side receiver = trace.otherThan(sender);
        boolean opening = trace.isOpening();
        boolean fromPeer = sender == trace.peer;
        boolean acknowledges = segment.hasAck() && receiver.numbers.fits(segment.ack(), 0, 0);
        if (segment.isReset()) {
            if (opening && fromPeer && (segment.hasAck() || !sender.sentSyn)) {
                return acknowledges;
            }
            // Linux allows for a FIN that its acknowledgement has crossed.
            return sender.numbers.mayBeExpected(segment.seq(), sender.sentFin ? 1 : 0, 0);
        } else if (segment.isSyn()) {
            return !seen.fin;
        } else if (segment.isSynAck()) {
            // Until the third ACK, a server may answer a repeated SYN with a new number.
            return acknowledges && (fromPeer || receiver.opened)
                    && (opening && fromPeer || sender.numbers.fits(segment.seq() + 1, 0, 0));
        } else if (opening && (!fromPeer || !sender.sentSyn)) {
            return acknowledges && sender.numbers.fits(segment.seq(), 0, receiver.window(true));
        }
        // A keep-alive has the number before the next.
        return segment.hasAck() && sender.numbers.fits(segment.seq(), 1, receiver.window(false))
                && receiver.numbers.fits(segment.ack(), 0, receiver.seen ? sender.window(false) : Numbers.MAX_WINDOW);
    }

    /**
     * The same for the last segment of a flow. A reset in the window with the wrong number would have been challenged,
     * so one that nothing follows had the right one, and the capture lacks the data before it.
     */
    static boolean acceptsLast(Trace trace, Sighting seen) {
        Trace.Side sender = trace.senderOf(seen.segment);
        return accepts(trace, seen) || seen.segment.isReset() && !trace.isOpening()
                && sender.numbers.mayBeExpected(seen.segment.seq(), 0, trace.otherThan(sender).window(false));
    }

    /** Tells whether a segment would end a handshake by an acknowledgement that cannot be checked yet. */
    static boolean isEarly(Trace trace, Sighting seen) {
        boolean provesItself = seen.options.receiverKey().isPresent() || seen.options.hasJoin();
        return trace.isOpening() && !trace.peer.seen && trace.senderOf(seen.segment) == trace.opener
                && seen.isOrdinary() && !provesItself;
    }

    /** Tells whether two segments in a row, neither of which counted, show where the flow has got to. */
    static boolean agree(Trace trace, Sighting first, Sighting second) {
        if (!first.isOrdinary() || !second.isOrdinary()) {
            return false;
        }
        Segment one = first.segment;
        Segment two = second.segment;
        Trace.Side sender = trace.senderOf(one);
        Trace.Side receiver = trace.otherThan(sender);
        if (trace.senderOf(two) != sender) {
            // The last segments of an earlier flow on these ports agree too, but mostly lie behind this one's start.
            return isNear(two.ack(), one.seq()) && isNear(two.seq(), one.ack()) && (!trace.isOpening()
                    || sender.numbers.fits(one.seq(), 0, Numbers.MAX_WINDOW)
                    && receiver.numbers.fits(one.ack(), 0, Numbers.MAX_WINDOW));
        }
        return !receiver.seen && (one.seq() != two.seq() || one.ack() != two.ack() || second.fin)
                && isNear(two.seq(), one.seq()) && isNear(two.ack(), one.ack())
                && (!trace.isOpening() || accepts(trace, first));
    }

    /** Tells whether a segment carries on the handshake that a SYN or SYN/ACK has begun. */
    static boolean follows(Sighting seen, Sighting syn) {
        boolean sameWay = seen.segment.tuple().equals(syn.segment.tuple());
        return (sameWay ? !seen.hasSynFlag() : seen.segment.hasAck()) && Numbers.isWithin(
                sameWay ? seen.segment.seq() : seen.segment.ack(), syn.segment.seq() + 1, syn.segment.payloadBytes());
    }

    private static boolean isNear(int number, int other) {
        return Numbers.isWithin(number, other - NEAR, 2 * NEAR);
    }
}
