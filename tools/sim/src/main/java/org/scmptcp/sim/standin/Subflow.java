package org.scmptcp.sim.standin;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.sim.Segments;
import org.scmptcp.sim.Timeline;

/**
 * Both ends of one subflow. Its handshake and its FINs are frames in real time. Then a segment is traced each way now
 * and then, which makes the copies that its data would, and shows which counters that data drives.
 */
final class Subflow {
    private static final long FIRST_TIMEOUT_US = Timeline.seconds(1);
    private static final long LAST_TIMEOUT_US = Timeline.seconds(8);
    private static final long SOON_US = Timeline.ms(10);
    /** A subflow is also traced whenever its rules or links change. */
    private static final long TRACE_US = Timeline.seconds(10);
    /** For one that does not work, and for the first switches of one that must not miss a roll call. */
    private static final long QUICK_US = Timeline.seconds(1);
    private static final long LINGER_US = Timeline.seconds(2);
    private static final int DATA_BYTES = 1514;
    private static final int ACK_BYTES = 74;

    private enum State { CONNECTING, CONFIRMING, ESTABLISHED, CLOSED }

    /** The ports of the client's antenna and the server's. It does not outlive either's carrier. */
    final List<Port> pair;
    final int pathId;
    /** Tells whether the controller asked for it. */
    final boolean extra;
    Trace forth = new Trace();
    Trace back = new Trace();
    private final Stage stage;
    private final Connection connection;
    private final Antenna client;
    private final Antenna server;
    private final Tuple tuple;
    private final Segments segments;
    private final byte[] data;
    private final byte[] ack;
    private State state = State.CONNECTING;
    private boolean answering;
    private long nextTraceUs = Long.MAX_VALUE;

    Subflow(Stage stage, Connection connection, List<Port> pair, Tuple tuple, int pathId, boolean extra) {
        this.stage = stage;
        this.connection = connection;
        this.pair = pair;
        this.tuple = tuple;
        this.pathId = pathId;
        this.extra = extra;
        client = pair.get(0).antenna;
        server = pair.get(1).antenna;
        segments = connection.segments(Ends.of(tuple, client.mac, server.mac), pathId);
        data = segments.data();
        ack = segments.ack();
    }

    void connect(int limit) {
        stage.sockets.put(tuple, this);
        stage.sockets.put(tuple.reversed(), this);
        repeat(State.CONNECTING, segments.syn(Optional.of(PathInfo.of(pathId, limit)), client.addressId),
                FIRST_TIMEOUT_US);
    }

    private void repeat(State during, byte[] frame, long timeoutUs) {
        if (state == during) {
            client.send(frame, null);
            stage.time.after(timeoutUs, () -> repeat(during, frame, Math.min(2 * timeoutUs, LAST_TIMEOUT_US)));
        }
    }

    void take(Antenna receiver, Segment segment) {
        if (receiver == server) {
            server.send(segment.isSyn() ? segments.synAck() : segment.isFin() ? segments.fin(Direction.REVERSE) : ack,
                    null);
        } else if (state == State.CONNECTING && segment.isSynAck()) {
            state = State.CONFIRMING;
            repeat(state, segments.thirdAck(), FIRST_TIMEOUT_US);
            segment.options().pathControl().filter(control -> control.pathId() == pathId)
                    .ifPresent(control -> connection.obey(this, control, pair.get(0)));
        } else if (state != State.CLOSED && segment.options().command().isPresent()) {
            connection.obeySigned(segment);
        } else if (state == State.CONFIRMING && segment.isPlainAck()) {
            state = State.ESTABLISHED;
            stage.count(Stage.Event.HANDSHAKES);
            trace();
        }
    }

    void close() {
        if (state == State.ESTABLISHED && pair.get(0).isUp()) {
            client.send(segments.fin(Direction.FORWARD), null);
        }
        state = State.CLOSED;
        setMbps(0);
        stage.time.after(LINGER_US, () -> stage.sockets.keySet().removeAll(List.of(tuple, tuple.reversed())));
    }

    boolean works() {
        return state == State.ESTABLISHED && forth.arrived && back.arrived;
    }

    boolean isSteered() {
        return works() && forth.steered && back.steered;
    }

    /** Tells whether its last trace crossed the port's link, in either direction. */
    boolean crosses(Port port) {
        return works() && Stream.of(forth, back)
                .anyMatch(trace -> trace.tallies.contains(port.sent) || trace.tallies.contains(port.received));
    }

    /** Every second segment is acknowledged. */
    void setMbps(double mbps) {
        double framesPerS = mbps * 1e6 / Byte.SIZE / DATA_BYTES;
        forth.setRate(stage.time.nowUs(), framesPerS, DATA_BYTES);
        back.setRate(stage.time.nowUs(), framesPerS / 2, ACK_BYTES);
    }

    void traceSoon() {
        traceIn(SOON_US);
    }

    private void traceIn(long delayUs) {
        long dueUs = stage.time.nowUs() + delayUs;
        if (state == State.ESTABLISHED && dueUs < nextTraceUs) {
            nextTraceUs = dueUs;
            stage.time.at(dueUs, () -> stage.traces.add(() -> {
                if (nextTraceUs == dueUs && state == State.ESTABLISHED) {
                    trace();
                }
            }));
        }
    }

    void trace() {
        boolean worked = works();
        forth = forth.replaceBy(traced(client, data), stage.time.nowUs(), DATA_BYTES);
        back = back.replaceBy(traced(server, ack), stage.time.nowUs(), ACK_BYTES);
        nextTraceUs = Long.MAX_VALUE;
        traceIn(works() ? TRACE_US : QUICK_US);
        if (!isSteered() && !answering) {
            answering = true;
            answerSoon();
        }
        connection.share();
        if (works() && !worked) {
            stage.time.after(0, connection::review);
        }
    }

    private void answerSoon() {
        stage.time.after(QUICK_US, () -> stage.traces.add(() -> {
            answering = state == State.ESTABLISHED && !isSteered();
            if (answering) {
                Trace local = new Trace();
                local.local = true;
                client.send(data, local);
                server.send(ack, local);
                answerSoon();
            }
        }));
    }

    private static Trace traced(Antenna from, byte[] frame) {
        Trace trace = new Trace();
        from.send(frame, trace);
        return trace;
    }
}
