package org.scmptcp.app;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.packet.InboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Neighbours;

/** Hands on the pipeline's copies, and the packets of other applications' rules that nobody has dealt with. */
final class PacketTap {
    private final PacketService packets;
    private final PacketProcessor screen;
    private final BiPredicate<DeviceId, Long> forwards;
    private final Consumer<Packet> taker;
    private final PacketProcessor first = this::takeCopy;
    private final PacketProcessor last = this::takeUnclaimed;

    /**
     * Neither function may block.
     *
     * @param screen sees each packet before ONOS learns a host from it
     * @param forwards tells by a switch and a cookie whether that is a foreign rule which forwards what it copies
     */
    PacketTap(PacketService packets, PacketProcessor screen, BiPredicate<DeviceId, Long> forwards,
            Consumer<Packet> taker) {
        this.packets = packets;
        this.screen = screen;
        this.forwards = forwards;
        this.taker = taker;
    }

    void start() {
        packets.addProcessor(screen, PacketProcessor.advisor(0));
        // After ONOS has learned its hosts, and before fwd and the like would forward a copy once more.
        packets.addProcessor(first, PacketProcessor.ADVISOR_MAX);
        packets.addProcessor(last, PacketProcessor.DIRECTOR_MAX);
    }

    void stop() {
        packets.removeProcessor(screen);
        packets.removeProcessor(first);
        packets.removeProcessor(last);
    }

    private void takeCopy(PacketContext context) {
        reason(context).ifPresent(reason -> {
            byte[] frame = bytes(context);
            // ONOS answers for some addresses itself.
            if (!is(frame, Neighbours::isResolution)) {
                context.block();
            }
            take(reason.kind(), context, frame);
        });
    }

    private void takeUnclaimed(PacketContext context) {
        InboundPacket in = context.inPacket();
        if (reason(context).isPresent()
                || in.cookie().filter(cookie -> forwards.test(in.receivedFrom().deviceId(), cookie)).isPresent()) {
            return;
        }
        byte[] frame = bytes(context);
        if (context.isHandled() ? is(frame, Neighbours::isResolution) : !is(frame, Frame::isLinkLocal)) {
            take(context.isHandled() ? Packet.Kind.BYPASSED : Packet.Kind.UNCLAIMED, context, frame);
        }
    }

    private static Optional<Copy> reason(PacketContext context) {
        return context.inPacket().cookie().flatMap(Copy::ofCookie);
    }

    private void take(Packet.Kind kind, PacketContext context, byte[] frame) {
        ConnectPoint from = context.inPacket().receivedFrom();
        if (!from.port().isLogical()) {
            taker.accept(Packet.of(kind, Translation.port(from), frame));
        }
    }

    static byte[] bytes(PacketContext context) {
        // Another processor may have moved the buffer's position.
        ByteBuffer buffer = context.inPacket().unparsed().duplicate().rewind();
        byte[] frame = new byte[buffer.remaining()];
        buffer.get(frame);
        return frame;
    }

    /** A frame that is too short is left for the engine to count. */
    private static boolean is(byte[] frame, Predicate<Frame> test) {
        try {
            return test.test(Frame.parse(frame));
        } catch (DefectException e) {
            return false;
        }
    }
}
