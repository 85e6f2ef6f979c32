package org.scmptcp.runtime.host;

import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.onlab.packet.Ethernet;
import org.onlab.packet.IpAddress;
import org.onlab.packet.VlanId;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.CoreService;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.Host;
import org.onosproject.net.HostId;
import org.onosproject.net.HostLocation;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceListener;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.host.DefaultHostDescription;
import org.onosproject.net.host.HostProvider;
import org.onosproject.net.host.HostProviderRegistry;
import org.onosproject.net.host.HostProviderService;
import org.onosproject.net.host.HostService;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketPriority;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;
import org.onosproject.net.provider.AbstractProvider;
import org.onosproject.net.topology.TopologyService;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.scmptcp.runtime.OpenFlowIds;
import org.scmptcp.runtime.Workers;

/**
 * Learns hosts from the packets that reach the controller on edge ports. As on stock ONOS, it requests only ARP
 * itself, and a host may become known only after other processors have seen its first packet.
 */
@Component(immediate = true, service = {})
public final class LearningHostProvider extends AbstractProvider implements HostProvider {
    private static final TrafficSelector ARP = DefaultTrafficSelector.builder().matchEthType(Ethernet.TYPE_ARP).build();

    @Reference
    private HostProviderRegistry registry;
    @Reference
    private CoreService applications;
    @Reference
    private DeviceService devices;
    @Reference
    private HostService hosts;
    @Reference
    private PacketService packets;
    @Reference
    private TopologyService topology;

    private final PacketProcessor processor = this::receive;
    private final DeviceListener deviceListener = this::deviceChanged;
    /** Writing to the host store blocks, which the packet thread must not. */
    private final ExecutorService worker = Workers.lossy("host-updates");
    private ApplicationId appId;
    private HostProviderService core;

    public LearningHostProvider() {
        super(OpenFlowIds.PROVIDER);
    }

    @Activate
    void activate() {
        appId = applications.registerApplication("org.scmptcp.runtime.host");
        core = registry.register(this);
        devices.addListener(deviceListener);
        packets.addProcessor(processor, PacketProcessor.advisor(1));
        packets.requestPackets(ARP, PacketPriority.CONTROL, appId);
    }

    @Deactivate
    void deactivate() {
        packets.cancelPackets(ARP, PacketPriority.CONTROL, appId);
        packets.removeProcessor(processor);
        devices.removeListener(deviceListener);
        worker.shutdownNow();
        registry.unregister(this);
    }

    @Override
    public void triggerProbe(Host host) {
        // Hosts are only listened to. The core's host monitor sends its own requests.
    }

    private void receive(PacketContext context) {
        Ethernet frame = context.inPacket().parsed();
        ConnectPoint port = context.inPacket().receivedFrom();
        if (frame == null || port.port().isLogical()) {
            return;
        }
        Senders.addresses(frame).ifPresent(addresses -> {
            HostId id = HostId.hostId(frame.getSourceMAC(), VlanId.vlanId(frame.getVlanID()));
            worker.execute(() -> learn(id, port, addresses));
        });
    }

    private void learn(HostId id, ConnectPoint port, Set<IpAddress> addresses) {
        if (topology.isInfrastructure(topology.currentTopology(), port)) {
            return;
        }
        HostLocation location = new HostLocation(port, System.currentTimeMillis());
        Host known = hosts.getHost(id);
        if (known == null || !known.locations().contains(location) || !known.ipAddresses().containsAll(addresses)) {
            core.hostDetected(id, new DefaultHostDescription(id.mac(), id.vlanId(), location, addresses), false);
        }
    }

    private void deviceChanged(DeviceEvent event) {
        DeviceId device = event.subject().id();
        DeviceEvent.Type type = event.type();
        if (type == DeviceEvent.Type.DEVICE_REMOVED
                || type == DeviceEvent.Type.DEVICE_AVAILABILITY_CHANGED && !devices.isAvailable(device)) {
            worker.execute(() -> forget(hosts.getConnectedHosts(device)));
        } else if (type == DeviceEvent.Type.PORT_REMOVED
                || type == DeviceEvent.Type.PORT_UPDATED && !event.port().isEnabled()) {
            worker.execute(() -> forget(hosts.getConnectedHosts(new ConnectPoint(device, event.port().number()))));
        }
    }

    private void forget(Set<Host> unplugged) {
        unplugged.forEach(host -> core.removeLocationFromHost(host.id(), host.location()));
    }
}
