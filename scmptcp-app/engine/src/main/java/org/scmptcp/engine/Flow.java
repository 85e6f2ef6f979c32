package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.operate.Birth;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** A TCP flow that this node routes, subflow or not. It lives as long as its rules do. */
final class Flow {
    /** The last step of the handshake that was seen. */
    enum Phase { SYN, SYN_ACK, OPEN }

    static final int NO_SLOT = -1;

    final Ends ends;
    final Pin pin;
    final Activity activity;
    final Appetite appetite = new Appetite();
    Dossier dossier;
    /** Its place in the {@link FlowTable}, which also sets every route but the first. */
    int slot = NO_SLOT;
    Route route;
    /** Tells whether its route no longer works, and it waits for its turn to be repaired. */
    boolean broken;
    Placement placement;
    Phase phase = Phase.OPEN;
    /** The SYN's sequence number, unless the flow was met in mid-stream. */
    Integer synSeq;
    int synPayloadBytes;
    /** Null for plain TCP. */
    String connectionId;
    /** Why it is plain TCP, or null. */
    PlainCause plainCause;
    /** Tells whether an operator has pinned it to a path. No policy may then move or close it. */
    boolean fixed;
    boolean join;
    /** Set while it is an unproven join. It then has no connection, and counts as no load. */
    Claim claim;
    /** What the SYN/ACK is to carry, or null. */
    PathControl control;
    /** Tells whether the command goes in the SYN instead, for the receiver to relay. */
    boolean relayed;
    /** Tells whether its handshake runs ahead of the controller or its route, so that the command must follow it. */
    boolean watched;
    /** When the host was told to close the subflow. */
    long refusedAtMs;
    /** Set when the handshake is reset. The rules stay a moment longer, for the RST itself. */
    Long resetAtMs;
    /** How many of its packets were not charged to their source, though they might have been. */
    byte freePackets;
    /** Tells whether it was pinned with its handshake unfinished. */
    boolean unfinished;

    Flow(Ends ends, long nowMs) {
        this.ends = ends;
        pin = new Pin(ends);
        dossier = new Dossier(Birth.of(ends, nowMs, nowMs));
        refusedAtMs = nowMs;
        activity = new Activity(nowMs);
    }

    Direction directionOf(Tuple tuple) {
        return tuple.equals(ends.tuple()) ? Direction.FORWARD : Direction.REVERSE;
    }

    boolean leadsTo(Station station, Direction direction) {
        return station.equals(Station.of(pin.dstMac(direction), ends.tuple().vlan()));
    }

    /** The rules of the present route, for one direction, from its ingress on. */
    Stream<Rule> rules(Direction direction) {
        Route way = route.toward(direction);
        Tuple tuple = ends.toward(direction).tuple();
        return IntStream.rangeClosed(0, way.hops())
                .mapToObj(i -> Rule.of(way.inPort(i), pin.dstMac(direction), tuple, way.outPort(i), pin.level, i == 0));
    }

    List<Rule> rules() {
        return Stream.of(Direction.values()).flatMap(this::rules).collect(toList());
    }

    /** Tells whether a segment begins a new flow on this one's ports. A simultaneous open does not. */
    boolean isSupersededBy(Segment segment, Direction direction) {
        boolean over = resetAtMs != null;
        return segment.isSyn() && (direction == Direction.FORWARD
                ? over || !Objects.equals(synSeq, segment.seq()) : over || phase == Phase.OPEN);
    }

    /** Tells whether a number lies just past the SYN, or within the data that TCP Fast Open sent with it. */
    boolean followsSyn(int number) {
        return Integer.compareUnsigned(number - synSeq - 1, synPayloadBytes) <= 0;
    }
}
