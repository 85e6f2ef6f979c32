package org.scmptcp.runtime.packet;

import java.nio.ByteBuffer;
import java.util.stream.Collectors;
import org.onlab.packet.DeserializationException;
import org.onlab.packet.Ethernet;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.instructions.Instructions.OutputInstruction;
import org.onosproject.net.packet.DefaultInboundPacket;
import org.onosproject.net.packet.DefaultOutboundPacket;
import org.onosproject.net.packet.DefaultPacketContext;
import org.onosproject.net.packet.InboundPacket;
import org.onosproject.net.packet.OutboundPacket;
import org.onosproject.net.packet.PacketProvider;
import org.onosproject.net.packet.PacketProviderRegistry;
import org.onosproject.net.packet.PacketProviderService;
import org.onosproject.net.provider.AbstractProvider;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowPacketContext;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.onosproject.openflow.controller.PacketListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.projectfloodlight.openflow.types.OFBufferId;
import org.projectfloodlight.openflow.types.OFPort;
import org.scmptcp.runtime.OpenFlowIds;

/** Carries packet-ins and packet-outs. Both stay on the caller's thread, which keeps them in order. */
@Component(immediate = true, service = {})
public final class FrameProvider extends AbstractProvider implements PacketProvider {
    @Reference
    private PacketProviderRegistry registry;
    @Reference
    private OpenFlowController controller;

    private final PacketListener listener = this::receive;
    private PacketProviderService core;

    public FrameProvider() {
        super(OpenFlowIds.PROVIDER);
    }

    @Activate
    void activate() {
        core = registry.register(this);
        controller.addPacketListener(0, listener);
    }

    @Deactivate
    void deactivate() {
        controller.removePacketListener(listener);
        registry.unregister(this);
    }

    /**
     * Sends the buffer's whole backing array and applies nothing but outputs, because stock ONOS does and an
     * application must allow for it.
     */
    @Override
    public void emit(OutboundPacket packet) {
        OpenFlowSwitch sw = controller.getSwitch(OpenFlowIds.dpid(packet.sendThrough()));
        if (sw != null) {
            sw.sendMsg(sw.factory().buildPacketOut()
                    .setBufferId(OFBufferId.NO_BUFFER)
                    .setInPort(packet.inPort() == null ? OFPort.CONTROLLER : OpenFlowIds.ofPort(packet.inPort()))
                    .setActions(packet.treatment().allInstructions().stream()
                            .filter(OutputInstruction.class::isInstance)
                            .map(output -> OpenFlowIds.ofPort(((OutputInstruction) output).port()))
                            .map(port -> sw.factory().actions().buildOutput().setPort(port).build())
                            .collect(Collectors.toList()))
                    .setData(packet.data().array())
                    .build());
        }
    }

    private void receive(OpenFlowPacketContext packetIn) {
        DeviceId device = OpenFlowIds.device(packetIn.dpid());
        byte[] frame = packetIn.unparsed();
        InboundPacket in = new DefaultInboundPacket(new ConnectPoint(device, PortNumber.portNumber(packetIn.inPort())),
                parsedOrNull(frame), ByteBuffer.wrap(frame), packetIn.cookie());
        OutboundPacket out = new DefaultOutboundPacket(device, null, ByteBuffer.wrap(frame.clone()));
        core.processPacket(new DefaultPacketContext(System.currentTimeMillis(), in, out, false) {
            @Override
            public void send() {
                if (!block()) {
                    emit(new DefaultOutboundPacket(device, treatmentBuilder().build(), out.data(),
                            in.receivedFrom().port()));
                }
            }
        });
    }

    /** ONOS's parser fails in many ways on a malformed frame. The processors then still get its bytes. */
    private static Ethernet parsedOrNull(byte[] frame) {
        try {
            return Ethernet.deserializer().deserialize(frame, 0, frame.length);
        } catch (DeserializationException | RuntimeException e) {
            return null;
        }
    }
}
