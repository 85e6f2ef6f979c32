package org.scmptcp.engine.handshake;

import java.util.Optional;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.pipeline.HostTracker;
import org.scmptcp.engine.pipeline.PlainForwarder;
import org.scmptcp.engine.pipeline.RollCalls;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** Takes each packet to the part that deals with its kind. */
public final class PacketDispatcher {
    private static final int MAX_UNPLACED = 1024;

    private final Environment env;
    private final Network network;
    private final PlainForwarder forwarder;
    private final RollCalls rollCalls;
    private final HostTracker hosts;
    private final Classifier classifier;
    private final CloseTracker closes;
    private final CommandInjector injector;
    private final HandshakeTracker handshakes;
    private final MidStreamTracker midStream;
    private final UdpTracker udp;
    /** Copies of handshakes that may have overtaken the news of their port or their sender. No host repeats them. */
    private final BoundedTable<SegmentCopy, SegmentCopy> unplaced;

    public PacketDispatcher(Environment env, Network network, PlainForwarder forwarder, RollCalls rollCalls,
            HostTracker hosts, Classifier classifier, CloseTracker closes, CommandInjector injector,
            HandshakeTracker handshakes, MidStreamTracker midStream, UdpTracker udp) {
        this.env = env;
        this.network = network;
        this.forwarder = forwarder;
        this.rollCalls = rollCalls;
        this.hosts = hosts;
        this.classifier = classifier;
        this.closes = closes;
        this.injector = injector;
        this.handshakes = handshakes;
        this.midStream = midStream;
        this.udp = udp;
        unplaced = env.table(MAX_UNPLACED);
        env.everyTick(this::retryUnplaced);
    }

    public void dispatch(Packet packet) {
        if (env.isObserving()) {
            return;
        }
        Port inPort = packet.inPort();
        try {
            Frame frame = Frame.parse(packet.frame());
            switch (packet.kind()) {
                case COPY:
                    hosts.heard(inPort, frame);
                    watch(inPort, frame);
                    break;
                case HELD:
                    held(inPort, frame);
                    break;
                case FLOOD:
                    hosts.flooded(inPort, frame);
                    forwarder.completeFlood(inPort, frame);
                    // TCP for a host that has no plain rules yet is copied in no other way.
                    watch(inPort, frame);
                    break;
                case BYPASSED:
                    forwarder.bypassed(frame);
                    break;
                default:
                    forwarder.standIn(inPort, frame);
            }
        } catch (DefectException e) {
            env.count(Counter.of(e.defect()));
        }
    }

    private void watch(Port inPort, Frame frame) throws DefectException {
        Optional<Segment> tcp = Segment.parse(frame);
        if (tcp.isEmpty()) {
            FlowPacket.other(frame).ifPresent(packet -> {
                classifier.saw(inPort, packet);
                udp.copied(inPort, packet);
            });
        }
        tcp.ifPresent(segment -> {
            if (isOurs(inPort, segment)) {
                copied(inPort, segment);
            } else if (segment.isWhole() && (segment.options().hasJoin() || segment.options().capable().isPresent())
                    && !network.isSendersPort(inPort, frame) && !network.topology().linkPorts().contains(inPort)) {
                SegmentCopy copy = new SegmentCopy(inPort, segment);
                unplaced.put(copy, copy);
            }
        });
    }

    private void retryUnplaced() {
        unplaced.expire(HandshakeVerifier.PATIENCE_MS);
        for (SegmentCopy copy : unplaced.values()) {
            if (network.watches(copy.inPort, copy.segment)) {
                unplaced.remove(copy);
                copied(copy.inPort, copy.segment);
            }
        }
    }

    private boolean isOurs(Port inPort, Segment segment) {
        if (!segment.isWhole()) {
            env.count(Counter.TRUNCATED);
            return false;
        }
        return network.watches(inPort, segment);
    }

    private void copied(Port inPort, Segment segment) {
        segment.options().defect().map(Counter::of).ifPresent(env::count);
        rollCalls.heard(inPort);
        classifier.saw(inPort, segment);
        if (segment.isSyn()) {
            midStream.restart(segment);
            handshakes.begin(inPort, segment);
        } else if (handshakes.follow(inPort, segment)) {
            return;
        } else if (segment.isFin() || segment.isReset()) {
            midStream.restart(segment);
            closes.follow(inPort, segment);
        } else if (segment.isPlainAck()) {
            midStream.copied(inPort, segment);
        }
    }

    /** Whatever is wrong with it, it is sent on. */
    private void held(Port inPort, Frame frame) throws DefectException {
        Optional<Segment> segment = Optional.empty();
        try {
            segment = Segment.parse(frame);
            segment.ifPresent(found -> classifier.saw(inPort, found));
        } finally {
            segment.ifPresentOrElse(
                    found -> injector.release(inPort, found), () -> forwarder.forward(inPort, frame, frame.bytes()));
        }
        // Where both hosts are on one switch, this may be all that is seen of it.
        segment.filter(found -> found.isSynAck() && isOurs(inPort, found))
                .ifPresent(found -> handshakes.follow(inPort, found));
    }
}
