package org.scmptcp.app;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.onlab.packet.Ethernet;
import org.onlab.packet.IPv6;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.packet.DefaultPacketRequest;
import org.onosproject.net.packet.InboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketPriority;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketRequest;
import org.onosproject.net.packet.PacketService;
import org.onosproject.net.packet.PacketStore;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Neighbours;

/** Asks for the packets that no rule of ours forwards, and hands them on. */
final class PacketTap implements PacketProcessor {
    private static final Set<Integer> ETHER_TYPES = Set.of(Frame.ARP, Frame.IPV4, Frame.IPV6);
    private static final NodeId ANY_NODE = NodeId.nodeId("any");

    /** Address resolution outranks the plain rules, because ONOS learns where the hosts are from it. */
    private static final Map<TrafficSelector, PacketPriority> REQUESTS = Map.of(
            ofType(Ethernet.TYPE_ARP).build(), PacketPriority.CONTROL,
            icmpv6(Neighbours.SOLICITATION).build(), PacketPriority.CONTROL,
            icmpv6(Neighbours.ADVERTISEMENT).build(), PacketPriority.CONTROL,
            ofType(Ethernet.TYPE_IPV4).build(), PacketPriority.REACTIVE,
            ofType(Ethernet.TYPE_IPV6).build(), PacketPriority.REACTIVE);

    private final ApplicationId appId;
    private final PacketService packets;
    private final PacketStore requests;
    private final Consumer<Packet> taker;

    /** The taker must not block. */
    PacketTap(ApplicationId appId, PacketService packets, PacketStore requests, Consumer<Packet> taker) {
        this.appId = appId;
        this.packets = packets;
        this.requests = requests;
        this.taker = taker;
    }

    void start() {
        // Ahead of proxyarp and fwd, which leave a handled packet alone.
        packets.addProcessor(this, PacketProcessor.director(0));
    }

    void stop() {
        packets.removeProcessor(this);
    }

    void request() {
        wanted().forEach(requests::requestPackets);
    }

    void cancel() {
        wanted().forEach(requests::cancelPackets);
    }

    /**
     * They are the cluster's, and so go straight to the store. The service would make them in this node's name, and
     * then no other could cancel them after its death.
     */
    private Stream<PacketRequest> wanted() {
        return REQUESTS.entrySet().stream().map(
                each -> new DefaultPacketRequest(each.getKey(), each.getValue(), appId, ANY_NODE, Optional.empty()));
    }

    @Override
    public void process(PacketContext context) {
        InboundPacket in = context.inPacket();
        if (context.isHandled() || in.receivedFrom().port().isLogical()) {
            return;
        }
        // Another processor may have moved the buffer's position.
        ByteBuffer buffer = in.unparsed().duplicate().rewind();
        byte[] frame = new byte[buffer.remaining()];
        buffer.get(frame);
        if (isOurs(frame)) {
            context.block();
            taker.accept(Packet.fromSwitch(Translation.port(in.receivedFrom()), frame));
        }
    }

    private static boolean isOurs(byte[] frame) {
        try {
            return ETHER_TYPES.contains(Frame.parse(frame).etherType());
        } catch (DefectException e) {
            // Nobody can forward it, and the engine counts it.
            return true;
        }
    }

    static TrafficSelector.Builder ofType(short etherType) {
        return DefaultTrafficSelector.builder().matchEthType(etherType);
    }

    static TrafficSelector.Builder icmpv6(int type) {
        return ofType(Ethernet.TYPE_IPV6).matchIPProtocol(IPv6.PROTOCOL_ICMP6).matchIcmpv6Type((byte) type);
    }
}
