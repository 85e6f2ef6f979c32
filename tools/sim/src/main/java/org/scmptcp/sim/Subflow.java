package org.scmptcp.sim;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/**
 * Both ends' TCP for one subflow. Its data is a rate, and becomes segments only where a single one matters: to try a
 * way that does not work, and where a switch would copy it.
 */
final class Subflow {
    private static final long FIRST_SYN_TIMEOUT_US = Timeline.seconds(1);
    private static final long MAX_SYN_TIMEOUT_US = Timeline.seconds(8);
    private static final long RETRY_US = Timeline.ms(500);
    private static final long MIN_SAMPLE_GAP_US = Timeline.ms(5);
    /** Two full frames, for which one acknowledgement comes. */
    private static final double BITS_PER_SAMPLE = 24_000;

    private enum State { CONNECTING, ESTABLISHED, CLOSED }

    final SimConnection transfer;
    final Nic from;
    final Nic to;
    final Tuple tuple;
    final int pathId;
    /** Tells whether the controller asked for it. Otherwise it is the subflow of its address pair. */
    final boolean extra;
    /** Null until it is established. */
    RulePath forth;
    RulePath back;

    private final Timeline time;
    private final Frames frames;
    private final Traffic traffic;
    private final Segments segments;
    /** Null in the ideal model. */
    private final SlowStart slowStart;
    private State state = State.CONNECTING;
    /** Tells whether the server has acknowledged the end of the handshake. */
    private boolean accepted;
    /** Tells whether its channels and its connection have it down as working. */
    private boolean enrolled;
    /** Tells whether it has been made a backup, in order to be closed. */
    private boolean draining;
    private double bps;
    /** The queues on its way when it began to send, which were not of its own making. */
    private double foundQueueMs;
    private long nextSegmentUs = Long.MAX_VALUE;

    Subflow(Simulation simulation, SimConnection transfer, List<Nic> pair, Tuple tuple, int pathId, boolean extra) {
        time = simulation.time;
        frames = simulation.controller.frames;
        traffic = simulation.traffic;
        this.transfer = transfer;
        from = pair.get(0);
        to = pair.get(1);
        this.extra = extra;
        this.tuple = tuple;
        this.pathId = pathId;
        segments = transfer.segments(Ends.of(tuple, from.mac, to.mac), pathId);
        slowStart = simulation.job.ideal ? null : new SlowStart(time, this);
    }

    void connect(Optional<PathInfo> info, int addressId) {
        sendSyn(segments.syn(info, addressId), FIRST_SYN_TIMEOUT_US);
    }

    private void sendSyn(byte[] syn, long timeoutUs) {
        if (isConnecting()) {
            frames.fromHost(from, syn);
            time.after(timeoutUs, () -> sendSyn(syn, Math.min(2 * timeoutUs, MAX_SYN_TIMEOUT_US)));
        }
    }

    void atServer(Segment segment) {
        if (segment.isSyn()) {
            frames.fromHost(to, segments.synAck());
        } else if (segment.isFin()) {
            frames.fromHost(to, segments.fin(Direction.REVERSE));
        } else {
            frames.fromHost(to, segments.ack());
        }
    }

    void atClient(Segment segment) {
        if (isConnecting() && segment.isSynAck()) {
            state = State.ESTABLISHED;
            frames.fromHost(from, segments.thirdAck());
            traffic.add(this);
            if (sendsWithThirdAck()) {
                beginToSend();
            }
            segment.options().pathControl().filter(control -> control.pathId() == pathId)
                    .ifPresent(control -> transfer.obey(this, control, from));
        } else if (isEstablished() && segment.options().command().isPresent()) {
            transfer.obeySigned(segment);
        } else if (isEstablished() && !accepted && segment.isPlainAck()) {
            accepted = true;
            enrol();
            if (!sendsWithThirdAck()) {
                beginToSend();
            }
            transfer.accepted(this);
        }
    }

    /** A join must wait until that is acknowledged. */
    private boolean sendsWithThirdAck() {
        return slowStart != null && transfer.isFirst(this);
    }

    private void beginToSend() {
        foundQueueMs = forth.queueMs();
        if (slowStart == null) {
            traffic.ratesChanged();
        } else {
            slowStart.begin();
        }
    }

    /** It takes what is on offer now, since a short flow may be over before the links are next shared. */
    void windowChanged() {
        if (carries()) {
            load(0);
            double wantedBps = Math.max(0, transfer.demandBps() - transfer.delivery.bytes.bps());
            setBps(Doubles.min(windowBps(), wantedBps, forth.offerBps()));
        }
        traffic.ratesChanged();
    }

    void close() {
        if (isEstablished()) {
            setBps(0);
            markChannels(false);
            traffic.remove(this);
            frames.fromHost(from, segments.fin(Direction.FORWARD));
        }
        state = State.CLOSED;
        enrol();
    }

    List<Nic> pair() {
        return List.of(from, to);
    }

    /** Tells whether the client has lost its address. */
    boolean isStranded() {
        return !from.usable;
    }

    /** Tells whether anything but its own rules and links decides where it goes. */
    boolean isLoose() {
        return forth.loose || back.loose || !forth.arrives || !back.arrives;
    }

    boolean isConnecting() {
        return state == State.CONNECTING;
    }

    boolean isEstablished() {
        return state == State.ESTABLISHED;
    }

    boolean works() {
        return accepted && isOpenForData();
    }

    private boolean isOpenForData() {
        return isEstablished() && (accepted || sendsWithThirdAck()) && forth.arrives && back.arrives;
    }

    /** Tells whether its connection gives it data. */
    boolean carries() {
        return isOpenForData() && !draining && !transfer.delivery.isSent();
    }

    void setDraining(boolean begins) {
        draining = begins;
        setBps(0);
        traffic.ratesChanged();
    }

    double bps() {
        return bps;
    }

    /** The most that its window lets it send, which may be infinite. */
    double windowBps() {
        Double windowKib = transfer.plan.windowKib;
        double limitBps = slowStart == null ? Double.POSITIVE_INFINITY : slowStart.limitBps;
        return windowKib == null ? limitBps
                : Math.min(limitBps, transfer.inFrames(windowKib * 8192e3) / idleRoundTripMs());
    }

    double idleRoundTripMs() {
        return forth.delayMs() + back.delayMs();
    }

    double roundTripMs() {
        return idleRoundTripMs() + forth.queueMs() + back.queueMs();
    }

    /** How long after its last byte is counted that byte arrives. The wait in a queue of its own is in its rate. */
    double lagMs() {
        double frameBytes = Math.min(SimLink.FRAME_BYTES, transfer.delivery.bytes.bytes());
        return forth.delayMs() + (slowStart == null ? 0 : forth.forwardingMs(frameBytes))
                + Math.min(foundQueueMs, forth.queueMs());
    }

    /** Follows the rules anew, and tells whether that changes the links which its data takes. */
    boolean retrace(Pipeline pipeline) {
        List<List<SimLink>> before = forth == null ? List.of() : loaded();
        double formerBps = bps;
        if (forth != null) {
            load(0);
            markChannels(false);
        }
        forth = pipeline.trace(from, to, tuple);
        back = pipeline.trace(to, from, tuple.reversed());
        setBps(isOpenForData() ? formerBps : 0);
        enrol();
        return !before.equals(loaded());
    }

    private void enrol() {
        if (works()) {
            markChannels(true);
        }
        if (enrolled != works()) {
            enrolled = !enrolled;
            transfer.workingChanged(enrolled);
        }
    }

    private void markChannels(boolean used) {
        for (RulePath way : List.of(forth, back)) {
            for (SimLink channel : way.channels) {
                if (channel.users != null && used) {
                    channel.users.add(this);
                } else if (channel.users != null) {
                    channel.users.remove(this);
                }
            }
        }
    }

    private List<List<SimLink>> loaded() {
        return isOpenForData() ? List.of(forth.channels, back.channels) : List.of();
    }

    void setBps(double newBps) {
        load(newBps);
        planSegment();
    }

    private void load(double newBps) {
        transfer.delivery.changeBps(newBps - bps);
        for (SimLink channel : forth.channels) {
            channel.load(bps, newBps);
        }
        bps = newBps;
        forth.count(bps);
        back.count(bps * Traffic.ACK_SHARE);
    }

    void planSegment() {
        if (bps > 0 && !forth.isCopied() && !back.isCopied()) {
            return;
        }
        long gapUs = bps == 0 ? RETRY_US : Timeline.seconds(BITS_PER_SAMPLE / bps);
        long dueUs = time.nowUs() + Longs.constrainToRange(gapUs, MIN_SAMPLE_GAP_US, RETRY_US);
        if (dueUs < nextSegmentUs) {
            nextSegmentUs = dueUs;
            time.at(dueUs, this::sendSegment);
        }
    }

    private void sendSegment() {
        if (!isEstablished() || time.nowUs() != nextSegmentUs) {
            return;
        }
        nextSegmentUs = Long.MAX_VALUE;
        if (bps == 0 && works() && !forth.isCopied() && !back.isCopied() && traffic.isSharingDue()) {
            // It only waits for its share, and gets a new plan with that.
            return;
        }
        if (bps == 0 || forth.isCopied()) {
            frames.fromHost(from, accepted ? segments.data() : segments.thirdAck());
        } else if (back.isCopied()) {
            frames.fromHost(to, segments.ack());
        }
        planSegment();
    }
}
