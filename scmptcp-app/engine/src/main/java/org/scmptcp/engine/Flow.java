package org.scmptcp.engine;

import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** A TCP flow that this node steers, subflow or not. */
final class Flow {
    static final int NO_SLOT = -1;

    final Ends ends;
    final Course course = new Course();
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

    /** What each direction's frames bear. A router may be sent to at one address, and answer from another. */
    private long forwardSrcMac;
    private long forwardDstMac;
    private long reverseSrcMac;
    private long reverseDstMac;
    /** The numbers that each end began with, unless it was met in mid-stream. */
    private boolean numbered;
    private int forwardSeq;
    private int reverseSeq;
    /** The direction whose FIN has been seen, or null. */
    private Direction finished;

    Flow(Ends ends, long nowMs) {
        this.ends = ends;
        forwardSrcMac = ends.srcMac();
        forwardDstMac = ends.dstMac();
        reverseSrcMac = ends.dstMac();
        reverseDstMac = ends.srcMac();
        madeAtMs = nowMs;
        dossier = new Dossier(nowMs);
        refusedAtMs = nowMs;
        activity = new Activity(nowMs);
    }

    /** Takes what its handshake has shown. Replies need not go to the address that the SYN came from. */
    void began(Opening opening, Segment ack) {
        numbered = true;
        forwardSeq = opening.syn.seq();
        reverseSeq = opening.answerBefore(ack).map(Segment::seq).orElse(ack.ack() - 1);
        if (opening.reply != null) {
            setAddresses(Direction.REVERSE, opening.reply.segment.frame());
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
        return station.equals(destination(direction));
    }

    Station destination(Direction direction) {
        return Station.of(direction == Direction.FORWARD ? forwardDstMac : reverseDstMac, ends.tuple().vlan());
    }

    /** The tuple and the MAC addresses of one direction's frames. */
    Ends frames(Direction direction) {
        return direction == Direction.FORWARD ? Ends.of(ends.tuple(), forwardSrcMac, forwardDstMac)
                : Ends.of(ends.tuple().reversed(), reverseSrcMac, reverseDstMac);
    }

    /** Once the flow is in the {@link FlowTable}, only that may call it, since it finds flows by their stations. */
    void setAddresses(Direction direction, Frame frame) {
        if (direction == Direction.FORWARD) {
            forwardSrcMac = frame.srcMac();
            forwardDstMac = frame.dstMac();
        } else {
            reverseSrcMac = frame.srcMac();
            reverseDstMac = frame.dstMac();
        }
    }
}
