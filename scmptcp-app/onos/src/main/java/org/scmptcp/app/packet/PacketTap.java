package org.scmptcp.app.packet;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.onlab.packet.Ethernet;
import org.onlab.packet.MacAddress;
import org.onosproject.net.host.HostService;
import org.onosproject.net.packet.InboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.app.foreign.ForeignRules;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Neighbours;

/**
 * Hands on the pipeline's copies, and the packets of other applications' rules that nobody has dealt with. Those are
 * then forwarded, but not steered. Copies of TCP are kept from ONOS's other packet processors, and ARP and neighbour
 * discovery are not, so {@code fwd} may forward those a second time. Our entries hide the rule that it installs then.
 *
 * <p>Probes and labelled frames are kept from them too. A foreign rule sends such a frame to the controller until its
 * filter has taken effect, and so does a switch that has lost its setup.
 */
public final class PacketTap {
    private final PacketService packets;
    private final HostService hosts;
    private final ForeignRules foreignRules;
    private final Consumer<Packet> taker;
    private final BiConsumer<Port, Probe> probes;

    /** Neither consumer may block. */
    public PacketTap(PacketService packets, HostService hosts, ForeignRules foreignRules, Consumer<Packet> taker,
            BiConsumer<Port, Probe> probes) {
        this.packets = packets;
        this.hosts = hosts;
        this.foreignRules = foreignRules;
        this.taker = taker;
        this.probes = probes;
    }

    public void start(Lifetime lifetime) {
        // Before ONOS learns a host from the packet.
        lifetime.process(packets, this::screen, PacketProcessor.advisor(0));
        // After ONOS has learned its hosts, and before fwd and the like would forward a copy once more.
        lifetime.process(packets, this::takeCopy, PacketProcessor.ADVISOR_MAX);
        lifetime.process(packets, this::takeUnclaimed, PacketProcessor.DIRECTOR_MAX);
    }

    private void screen(PacketContext context) {
        InboundPacket in = context.inPacket();
        Optional<Probe> probe = Probe.in(in.unparsed().duplicate().rewind());
        if (probe.isPresent()) {
            context.block();
            probes.accept(Translation.port(in.receivedFrom()), probe.get());
        } else if (isLabelled(in)) {
            context.block();
            // Host providers read blocked packets too, but learn no host from a group's address.
            in.parsed().setSourceMACAddress(MacAddress.BROADCAST);
            if (!isForwarded(in)) {
                take(Packet.Kind.UNCLAIMED, in, bytes(in));
            }
        }
    }

    private void takeCopy(PacketContext context) {
        reason(context.inPacket()).ifPresent(reason -> {
            byte[] frame = bytes(context.inPacket());
            // ONOS answers for some addresses itself.
            if (!is(frame, Neighbours::isResolution)) {
                context.block();
            }
            take(reason.kind(), context.inPacket(), frame);
        });
    }

    private void takeUnclaimed(PacketContext context) {
        InboundPacket in = context.inPacket();
        if (isForwarded(in)) {
            return;
        }
        byte[] frame = bytes(in);
        if (context.isHandled() ? is(frame, Neighbours::isResolution) : !is(frame, Frame::isLinkLocal)) {
            take(context.isHandled() ? Packet.Kind.BYPASSED : Packet.Kind.UNCLAIMED, in, frame);
        }
    }

    private void take(Packet.Kind kind, InboundPacket in, byte[] frame) {
        if (!in.receivedFrom().port().isLogical()) {
            taker.accept(Packet.of(kind, Translation.port(in.receivedFrom()), frame));
        }
    }

    /** Tells whether it is only a copy: one of ours, or that of a foreign rule which forwards too. */
    private boolean isForwarded(InboundPacket in) {
        return reason(in).isPresent()
                || in.cookie().filter(id -> foreignRules.forwards(in.receivedFrom().deviceId(), id)).isPresent();
    }

    /** Hosts may use the labels' VLANs too. The pipeline's own copies are always as a host sent them. */
    private boolean isLabelled(InboundPacket in) {
        Ethernet frame = in.parsed();
        return frame != null && Label.isLike(frame.getDestinationMAC().toLong(), outerVlan(frame))
                && in.cookie().filter(cookie -> !foreignRules.isYield(cookie)).flatMap(Copy::ofCookie).isEmpty()
                && !in.receivedFrom().port().isLogical() && hosts.getConnectedHosts(in.receivedFrom()).isEmpty();
    }

    private static int outerVlan(Ethernet frame) {
        return frame.getQinQVID() == Ethernet.VLAN_UNTAGGED ? frame.getVlanID() : frame.getQinQVID();
    }

    private static Optional<Copy> reason(InboundPacket in) {
        return in.cookie().flatMap(Copy::ofCookie);
    }

    private static byte[] bytes(InboundPacket in) {
        // Another processor may have moved the buffer's position.
        ByteBuffer buffer = in.unparsed().duplicate().rewind();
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
