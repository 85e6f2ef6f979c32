package org.scmptcp.engine;

import java.util.List;
import java.util.Set;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.JoinProof;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** A join that has named a connection's token, and has not yet proved that it has the keys. */
final class Claim {
    final Segment syn;
    final Port inPort;
    /** Where its opener was last heard. */
    Port source;
    /** The connection that its token most probably means, as that was at the SYN. The HMAC has the last word. */
    final Membership guess;
    final long sinceMs;
    final JoinProof proof;
    boolean proven;

    /** Null unless it has a route and rules of its own. The fields below belong to that route. */
    Flow flow;
    Choice choice;
    /** The directions in which it will count as load. None if it is refused. */
    Set<Direction> directions;
    /** Takes its tentative load off. */
    Runnable unload = () -> { };
    /** How many segments have passed the controller without bringing the proof. */
    int segments;
    /** Tells whether its SYN/ACK had no room for its command. */
    boolean lackedRoom;
    /** Tells whether its route was chosen to suit other claims. */
    boolean gaveWay;
    /** The routes that were reserved for it, if other claims had borrowed them all. */
    List<Route> lentRoutes = List.of();
    /** If only the doubt about other claims kept it from being refused, the routes that it could have without them. */
    List<Route> routesAlone = List.of();

    Claim(Segment syn, Port inPort, Membership guess, long nowMs) {
        this.syn = syn;
        this.inPort = inPort;
        source = inPort;
        this.guess = guess;
        sinceMs = nowMs;
        proof = new JoinProof(syn.options());
    }

    String connectionId() {
        return guess.connection.id();
    }

    Tuple tuple() {
        return guess.ends.tuple();
    }

    /** Its flow may have been ended by others, as when its link went down. */
    boolean isRouted() {
        return flow != null && flow.slot != Flow.NO_SLOT;
    }

    /** Tells whether a segment with its addresses and ports has the numbers of its handshake. */
    boolean matches(Segment segment) {
        if (!segment.tuple().equals(tuple())) {
            return (segment.isSynAck() || segment.isReset()) && segment.ack() == syn.seq() + 1;
        }
        return segment.isSyn() ? segment.seq() == syn.seq() : !segment.isSynAck() && segment.seq() == syn.seq() + 1;
    }

    /** What is missing for a proof. */
    PlainCause doubt() {
        return !proof.hasAck() ? PlainCause.JOIN_UNPROVEN
                : proof.hasAnswer() ? PlainCause.JOIN_KEYS_UNKNOWN : PlainCause.JOIN_ANSWER_NOT_SEEN;
    }
}
