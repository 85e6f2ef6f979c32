package org.scmptcp.app;

import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.onlab.packet.Ethernet;
import org.onlab.packet.MacAddress;
import org.onosproject.net.host.HostService;
import org.onosproject.net.packet.InboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.Port;

/**
 * Keeps probes and labelled frames from ONOS's other packet processors. A foreign rule sends such a frame to the
 * controller until its filter has taken effect, and so does a switch that has lost its setup.
 */
final class LabelScreen implements PacketProcessor {
    private final HostService hosts;
    private final ForeignRules foreignRules;
    private final Consumer<Packet> frames;
    private final BiConsumer<Port, Probe> probes;

    /** Neither consumer may block. */
    LabelScreen(HostService hosts, ForeignRules foreignRules, Consumer<Packet> frames, BiConsumer<Port, Probe> probes) {
        this.hosts = hosts;
        this.foreignRules = foreignRules;
        this.frames = frames;
        this.probes = probes;
    }

    @Override
    public void process(PacketContext context) {
        InboundPacket in = context.inPacket();
        Optional<Probe> probe = Probe.in(in.unparsed().duplicate().rewind());
        if (probe.isPresent()) {
            context.block();
            probes.accept(Translation.port(in.receivedFrom()), probe.get());
        } else if (isLabelled(in)) {
            context.block();
            // Host providers read blocked packets too, but learn no host from a group's address.
            in.parsed().setSourceMACAddress(MacAddress.BROADCAST);
            if (in.cookie().filter(cookie -> foreignRules.isYield(cookie) && Copy.ofCookie(cookie).isPresent()
                    || foreignRules.forwards(in.receivedFrom().deviceId(), cookie)).isEmpty()) {
                frames.accept(Packet.of(
                        Packet.Kind.UNCLAIMED, Translation.port(in.receivedFrom()), PacketTap.bytes(context)));
            }
        }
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
}
