package org.scmptcp.sim;

import org.scmptcp.engine.wire.Segment;

/** What an edge switch's connection tracking knows of one direction of a flow, and so which segments it copies. */
final class TrackedFlow {
    private enum Mark { NONE, OPENING, ANSWERING, EVEN, ODD }

    private Mark mark = Mark.NONE;

    /** Notes a segment from a host, and tells whether the switch copies it. */
    boolean pass(Switch edge, Segment segment, boolean steered) {
        boolean flagged = !segment.isPlainAck();
        if (steered) {
            return flagged;
        }
        boolean copied = flagged || wantsNext(edge);
        mark = segment.isSyn() ? Mark.OPENING : segment.isSynAck() ? Mark.ANSWERING : epoch(edge);
        return copied;
    }

    /** Tells whether the switch waits for a third ACK, or for an answer to its roll call. */
    boolean wantsNext(Switch edge) {
        return mark != Mark.ANSWERING && mark != epoch(edge);
    }

    private static Mark epoch(Switch edge) {
        return edge.rollCalls > 0 ? Mark.ODD : Mark.EVEN;
    }
}
