package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.operate.Birth;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** A TCP flow that this node steers, subflow or not. */
final class Flow {
    static final int NO_SLOT = -1;

    final Ends ends;
    final Pin pin;
    final Activity activity;
    final Appetite appetite = new Appetite();
    final long madeAtMs;
    Dossier dossier;
    /** Its place in the {@link FlowTable}, which also sets every route but the first. */
    int slot = NO_SLOT;
    Route route;
    /** Tells whether its route no longer works, and it waits for its turn to be repaired. */
    boolean broken;
    Placement placement;
    /** Null for plain TCP. */
    String connectionId;
    /** Why it is plain TCP, or null. */
    PlainCause plainCause;
    /** Tells whether an operator has pinned it to a path. No policy may then move or close it. */
    boolean fixed;
    /** What its opener is to be told and its handshake did not carry, or null. */
    PathControl control;
    /** When the host was told to close the subflow. */
    long refusedAtMs;

    /** The numbers that each end began with, unless it was met in mid-stream. */
    private boolean numbered;
    private int forwardSeq;
    private int reverseSeq;
    /** The direction whose FIN has been seen, or null. */
    private Direction finished;

    Flow(Ends ends, long nowMs) {
        this.ends = ends;
        pin = new Pin(ends);
        madeAtMs = nowMs;
        dossier = new Dossier(Birth.of(ends, nowMs, nowMs));
        refusedAtMs = nowMs;
        activity = new Activity(nowMs);
    }

    /** Takes what its handshake has shown. Replies need not go to the address that the SYN came from. */
    void began(Opening opening, Segment ack) {
        numbered = true;
        forwardSeq = opening.syn.seq();
        reverseSeq = opening.answerBefore(ack).map(Segment::seq).orElse(ack.ack() - 1);
        if (opening.reply != null) {
            pin.setDstMac(Direction.REVERSE, opening.reply.segment.frame().dstMac());
        }
        activity.established(madeAtMs);
        dossier.established = true;
        dossier.addressId = opening.syn.options().addressId();
    }

    boolean beganWith(Segment syn) {
        return numbered && syn.seq() == forwardSeq;
    }

    /** Tells whether an end that has sent at most so many bytes could have come to a sequence number. */
    boolean mayHaveReached(Direction direction, int seq, double bytes) {
        int first = direction == Direction.FORWARD ? forwardSeq : reverseSeq;
        return !numbered || Integer.toUnsignedLong(seq - first - 1) <= bytes;
    }

    /** Notes a FIN, and tells whether there has now been one each way. */
    boolean finish(Direction direction) {
        finished = finished == null ? direction : finished;
        return finished != direction;
    }

    Direction directionOf(Tuple tuple) {
        return tuple.equals(ends.tuple()) ? Direction.FORWARD : Direction.REVERSE;
    }

    /** Tells whether a segment of it came in where its route begins. */
    boolean isEntrance(Port inPort, Segment segment) {
        return inPort.equals(directionOf(segment.tuple()) == Direction.FORWARD ? route.source() : route.target());
    }

    boolean leadsTo(Station station, Direction direction) {
        return station.equals(Station.of(pin.dstMac(direction), ends.tuple().vlan()));
    }

    /** The rules of the present route, for one direction, from its ingress on. */
    Stream<Rule> rules(Direction direction) {
        return rules(direction, route.toward(direction));
    }

    /** The same for another way, which is given as that direction sees it. */
    Stream<Rule> rules(Direction direction, Route way) {
        Tuple tuple = ends.toward(direction).tuple();
        return IntStream.rangeClosed(0, way.hops()).mapToObj(i -> Rule.of(
                way.inPort(i), pin.dstMac(direction), tuple, way.outPort(i), pin.level, i == 0, i == way.hops()));
    }

    List<Rule> rules() {
        return Stream.of(Direction.values()).flatMap(this::rules).collect(toList());
    }
}
