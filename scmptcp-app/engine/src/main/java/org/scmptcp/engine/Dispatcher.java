package org.scmptcp.engine;

import java.util.Optional;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** Takes each packet to the part that deals with its kind. */
final class Dispatcher {
    private static final int MAX_UNPLACED = 1024;

    private final Context context;
    private final Handshakes handshakes;
    private final Injector injector;
    private final Latecomers latecomers;
    private final Endings endings;
    private final PlainForwarder plain;
    private final Residents residents;
    private final RollCalls rollCalls;
    /** Copies of handshakes that may have overtaken the news of their port or their sender. No host repeats them. */
    private final Recent<Arrival, Arrival> unplaced = new Recent<>(MAX_UNPLACED);

    Dispatcher(Context context, Handshakes handshakes, Injector injector, Latecomers latecomers, Endings endings,
            PlainForwarder plain, Residents residents, RollCalls rollCalls) {
        this.context = context;
        this.handshakes = handshakes;
        this.injector = injector;
        this.latecomers = latecomers;
        this.endings = endings;
        this.plain = plain;
        this.residents = residents;
        this.rollCalls = rollCalls;
    }

    void dispatch(Packet packet) {
        if (context.isObserving()) {
            return;
        }
        Port inPort = packet.inPort();
        try {
            Frame frame = Frame.parse(packet.frame());
            switch (packet.kind()) {
                case COPY:
                    residents.heard(inPort, frame);
                    watch(inPort, frame);
                    break;
                case HELD:
                    held(inPort, frame);
                    break;
                case FLOOD:
                    residents.flooded(inPort, frame);
                    plain.completeFlood(inPort, frame);
                    // TCP for a host that has no plain rules yet is copied in no other way.
                    watch(inPort, frame);
                    break;
                case BYPASSED:
                    plain.bypassed(frame);
                    break;
                default:
                    plain.standIn(inPort, frame);
            }
        } catch (DefectException e) {
            context.count(Counter.of(e.defect()));
        }
    }

    private void watch(Port inPort, Frame frame) throws DefectException {
        Segment.parse(frame).ifPresent(segment -> {
            if (isOurs(inPort, segment)) {
                copied(inPort, segment);
            } else if (segment.isWhole() && (segment.options().hasJoin() || segment.options().capable().isPresent())
                    && !context.isSendersPort(inPort, frame) && !context.topology().linkPorts().contains(inPort)) {
                Arrival arrival = new Arrival(inPort, segment);
                unplaced.put(context.nowMs(), arrival, arrival);
            }
        });
    }

    private void retryUnplaced() {
        unplaced.expire(context.nowMs() - Completions.PATIENCE_MS);
        for (Arrival arrival : unplaced.values()) {
            if (context.watches(arrival.inPort, arrival.segment)) {
                unplaced.remove(arrival);
                copied(arrival.inPort, arrival.segment);
            }
        }
    }

    private boolean isOurs(Port inPort, Segment segment) {
        if (!segment.isWhole()) {
            context.count(Counter.TRUNCATED);
            return false;
        }
        return context.watches(inPort, segment);
    }

    private void copied(Port inPort, Segment segment) {
        segment.options().defect().map(Counter::of).ifPresent(context::count);
        rollCalls.heard(inPort);
        if (segment.isSyn()) {
            latecomers.restart(segment);
            handshakes.begin(inPort, segment);
        } else if (handshakes.follow(inPort, segment)) {
            return;
        } else if (segment.isFin() || segment.isReset()) {
            latecomers.restart(segment);
            endings.follow(inPort, segment);
        } else if (segment.isPlainAck()) {
            latecomers.copied(inPort, segment);
        }
    }

    /** Whatever is wrong with it, it is sent on. */
    private void held(Port inPort, Frame frame) throws DefectException {
        Optional<Segment> segment = Optional.empty();
        try {
            segment = Segment.parse(frame);
        } finally {
            segment.ifPresentOrElse(
                    found -> injector.release(inPort, found), () -> plain.forward(inPort, frame, frame.bytes()));
        }
        // Where both hosts are on one switch, this may be all that is seen of it.
        segment.filter(found -> found.isSynAck() && isOurs(inPort, found))
                .ifPresent(found -> handshakes.follow(inPort, found));
    }

    void tick() {
        context.leftPorts.expire(context.nowMs());
        retryUnplaced();
        handshakes.tick();
        latecomers.tick();
        endings.tick();
        residents.tick();
        rollCalls.tick();
    }
}
