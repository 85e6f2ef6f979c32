package org.scmptcp.engine.flow;

import java.util.Optional;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/**
 * A flow that is steered: a subflow, plain TCP or UDP. Each field that changes has one owner in this package, which
 * its comment names. Where its rules stand is its {@code FlowState}.
 */
public final class Flow {
    static final int NO_SLOT = -1;

    public final Ends ends;
    public final Activity activity;
    public final DemandEstimator demand = new DemandEstimator();
    public final long madeAtMs;
    /** Why it is no subflow. Empty for a subflow. */
    public final Optional<PlainCause> plainCause;

    /** The {@link FlowTable}'s. The first is its place there. */
    int slot = NO_SLOT;
    Route route;
    Placement placement;
    /** Those of {@link Connections}. The second is when its host was told to close it. */
    String connectionId;
    long refusedAtMs;
    /** That of {@link FlowHistories}. */
    FlowHistory history;

    /** Those of the {@link Classifier}. A subflow is matched by its connection's DSCP instead. */
    TrafficClass trafficClass = TrafficClass.DEFAULT;
    int dscp;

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

    public Flow(Ends ends, Optional<PlainCause> plainCause, long nowMs) {
        this.plainCause = plainCause;
        this.ends = ends;
        forwardSrcMac = ends.srcMac();
        forwardDstMac = ends.dstMac();
        reverseSrcMac = ends.dstMac();
        reverseDstMac = ends.srcMac();
        madeAtMs = nowMs;
        history = new FlowHistory(nowMs);
        refusedAtMs = nowMs;
        activity = new Activity(nowMs);
    }

    /** Tells whether it is UDP, which need not slow down on a full link, and may take reordering for loss. */
    public boolean isUdp() {
        return ends.tuple().isUdp();
    }

    public Route route() {
        return route;
    }

    /** Its share in the load of its route's links. Null until it has a route. */
    public Placement placement() {
        return placement;
    }

    /** Null for plain TCP and UDP. */
    public String connectionId() {
        return connectionId;
    }

    /** The same for all subflows of a connection. It changes when the operator's classes do. */
    public TrafficClass trafficClass() {
        return trafficClass;
    }

    public int dscp() {
        return dscp;
    }

    public FlowHistory history() {
        return history;
    }

    /** Takes what its handshake has shown. */
    public void began(Segment syn, int answerSeq) {
        numbered = true;
        forwardSeq = syn.seq();
        reverseSeq = answerSeq;
        activity.established(madeAtMs);
        history.established = true;
        history.addressId = syn.options().addressId();
    }

    public boolean beganWith(Segment syn) {
        return numbered && syn.seq() == forwardSeq;
    }

    /** Tells whether an end that has sent at most so many bytes could have come to a sequence number. */
    public boolean mayHaveReached(Direction direction, int seq, double bytes) {
        int first = direction == Direction.FORWARD ? forwardSeq : reverseSeq;
        return !numbered || Integer.toUnsignedLong(seq - first - 1) <= bytes;
    }

    /** Notes a FIN, and tells whether there has now been one each way. */
    public boolean finish(Direction direction) {
        finished = finished == null ? direction : finished;
        return finished != direction;
    }

    public Direction directionOf(Tuple tuple) {
        return tuple.equals(ends.tuple()) ? Direction.FORWARD : Direction.REVERSE;
    }

    /** Tells whether a packet of it came in where its route begins. */
    public boolean isEntrance(Port inPort, FlowPacket packet) {
        return inPort.equals(directionOf(packet.tuple()) == Direction.FORWARD ? route.source() : route.target());
    }

    public boolean leadsTo(HostKey host, Direction direction) {
        return host.equals(destination(direction));
    }

    public HostKey destination(Direction direction) {
        return HostKey.of(direction == Direction.FORWARD ? forwardDstMac : reverseDstMac, ends.tuple().vlan());
    }

    /** The tuple and the MAC addresses of one direction's frames. */
    public Ends frames(Direction direction) {
        return direction == Direction.FORWARD ? Ends.of(ends.tuple(), forwardSrcMac, forwardDstMac)
                : Ends.of(ends.tuple().reversed(), reverseSrcMac, reverseDstMac);
    }

    /** For the {@link FlowTable}, which finds flows by their hosts. */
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
