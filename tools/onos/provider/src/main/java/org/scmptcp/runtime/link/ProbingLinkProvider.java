package org.scmptcp.runtime.link;

import com.google.common.collect.Streams;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.onlab.packet.Ethernet;
import org.onosproject.cluster.ClusterMetadataService;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.CoreService;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.Link;
import org.onosproject.net.LinkKey;
import org.onosproject.net.Port;
import org.onosproject.net.PortNumber;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceListener;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.link.DefaultLinkDescription;
import org.onosproject.net.link.LinkProvider;
import org.onosproject.net.link.LinkProviderRegistry;
import org.onosproject.net.link.LinkProviderService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.packet.DefaultOutboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketPriority;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;
import org.onosproject.net.provider.AbstractProvider;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.scmptcp.runtime.OpenFlowIds;
import org.scmptcp.runtime.Workers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds links by sending a probe out of every port, and drops them when a port goes down or the probes stop. */
@Component(immediate = true, service = {})
public final class ProbingLinkProvider extends AbstractProvider implements LinkProvider {
    /** As many probes as stock ONOS, which sends two every three seconds. */
    private static final long PROBE_PERIOD_MS = 1_500;
    private static final long RETRY_PERIOD_MS = 250;
    /** Where more links than these are known, they take turns. Other ports are probed in every round. */
    private static final int LINKS_A_ROUND = 1_000;
    /** When ONOS is behind, all links are overdue, and more probes would only add to its work. */
    private static final int MAX_RETRIES = 100;
    private static final TrafficSelector LLDP =
            DefaultTrafficSelector.builder().matchEthType(Ethernet.TYPE_LLDP).build();
    private static final Logger LOG = LoggerFactory.getLogger(ProbingLinkProvider.class);

    @Reference
    LinkProviderRegistry registry;
    @Reference
    CoreService applications;
    @Reference
    ClusterMetadataService cluster;
    @Reference
    DeviceService devices;
    @Reference
    LinkService links;
    @Reference
    MastershipService mastership;
    @Reference
    PacketService packets;
    Probes probes;

    private final LinkAges ages = new LinkAges();
    private final PacketProcessor processor = this::receive;
    private final DeviceListener deviceListener = this::deviceChanged;
    private final ScheduledExecutorService timer = Workers.timer("link-probes");
    private final ExecutorService worker = Workers.lossy("link-updates");
    private ApplicationId appId;
    private LinkProviderService core;
    private long round;

    public ProbingLinkProvider() {
        super(OpenFlowIds.PROVIDER);
    }

    @Activate
    void activate() {
        appId = applications.registerApplication("org.scmptcp.runtime.link");
        probes = new Probes(cluster.getClusterMetadata().getClusterSecret());
        core = registry.register(this);
        devices.addListener(deviceListener);
        packets.addProcessor(processor, PacketProcessor.advisor(0));
        packets.requestPackets(LLDP, PacketPriority.CONTROL, appId);
        timer.scheduleWithFixedDelay(Workers.logged(this::probeAll), 0, PROBE_PERIOD_MS, TimeUnit.MILLISECONDS);
        timer.scheduleWithFixedDelay(Workers.logged(this::checkAges), 0, RETRY_PERIOD_MS, TimeUnit.MILLISECONDS);
    }

    @Deactivate
    void deactivate() {
        packets.cancelPackets(LLDP, PacketPriority.CONTROL, appId);
        packets.removeProcessor(processor);
        devices.removeListener(deviceListener);
        timer.shutdownNow();
        worker.shutdownNow();
        registry.unregister(this);
    }

    void probeAll() {
        List<Link> ours = Streams.stream(links.getActiveLinks()).filter(link -> link.providerId().equals(id()))
                .collect(Collectors.toList());
        Set<DeviceId> mastered = Streams.stream(devices.getAvailableDevices()).map(Device::id)
                .filter(mastership::isLocalMaster).collect(Collectors.toSet());
        Set<ConnectPoint> linked = ours.stream().map(Link::src).collect(Collectors.toSet());
        int rounds = 1 + ours.size() / LINKS_A_ROUND;
        ages.setSlack((rounds - 1) * PROBE_PERIOD_MS);
        round++;
        for (DeviceId device : mastered) {
            boolean isDue = Math.floorMod(device.hashCode() + round, rounds) == 0;
            devices.getPorts(device).stream().map(port -> new ConnectPoint(device, port.number()))
                    .filter(point -> isDue || !linked.contains(point)).forEach(this::probe);
        }
        ages.watch(ours.stream().filter(link -> mastered.contains(link.dst().deviceId())).map(LinkKey::linkKey)
                .collect(Collectors.toSet()), nowMs());
    }

    /** If another node masters the switch, ONOS hands the probe to it. */
    private void probe(ConnectPoint from) {
        if (!from.port().isLogical() && isUp(from)) {
            emit(from, from.port());
        }
    }

    private void emit(ConnectPoint sender, PortNumber out) {
        packets.emit(new DefaultOutboundPacket(sender.deviceId(),
                DefaultTrafficTreatment.builder().setOutput(out).build(), ByteBuffer.wrap(probes.write(sender))));
    }

    void checkAges() {
        for (LinkKey link : ages.removeStale(nowMs())) {
            // Probes arrive at the master of a link's far end, so only its silence counts.
            if (mastership.isLocalMaster(link.dst().deviceId()) && links.getLink(link.src(), link.dst()) != null) {
                LOG.info("Link {} to {} timed out: no probe crossed it for {} ms or more", link.src(), link.dst(),
                        LinkAges.STALE_MS);
                core.linkVanished(new DefaultLinkDescription(link.src(), link.dst(), Link.Type.DIRECT));
            }
        }
        Set<DeviceId> asked = new HashSet<>();
        ages.overdue(nowMs()).stream().limit(MAX_RETRIES).forEach(link -> {
            probe(link.src());
            if (asked.add(link.dst().deviceId())) {
                emit(link.dst(), PortNumber.CONTROLLER);
            }
        });
        // After a restart, a link that is full in one direction loses probes before it has ever been found.
        ages.heardOneWay().stream().filter(link -> links.getLink(link.dst(), link.src()) == null)
                .limit(MAX_RETRIES).forEach(link -> probe(link.dst()));
    }

    private void receive(PacketContext context) {
        Ethernet frame = context.inPacket().parsed();
        if (frame == null || frame.getEtherType() != Ethernet.TYPE_LLDP) {
            return;
        }
        probes.sender(frame).ifPresent(src -> {
            context.block();
            ConnectPoint dst = context.inPacket().receivedFrom();
            if (dst.port().isLogical()) {
                ages.echoed(dst.deviceId(), nowMs());
                return;
            }
            // The worker waits for ONOS's stores at each new link, which must not age the known ones.
            ages.refresh(LinkKey.linkKey(src, dst), nowMs());
            worker.execute(() -> heard(src, dst));
        });
    }

    private void heard(ConnectPoint src, ConnectPoint dst) {
        // A probe that was under way when a port went down must not bring the link back.
        if (isUp(src) && isUp(dst)) {
            Link known = links.getLink(src, dst);
            ages.heard(LinkKey.linkKey(src, dst), nowMs());
            if (known == null || known.state() != Link.State.ACTIVE || !known.providerId().equals(id())) {
                core.linkDetected(new DefaultLinkDescription(src, dst, Link.Type.DIRECT));
            }
            // The port that came up first sent its probe while the other still counted as down.
            if (known == null && links.getLink(dst, src) == null) {
                probe(dst);
            }
        }
    }

    private void deviceChanged(DeviceEvent event) {
        DeviceId device = event.subject().id();
        if (event.type() == DeviceEvent.Type.DEVICE_AVAILABILITY_CHANGED && !devices.isAvailable(device)) {
            worker.execute(() -> core.linksVanished(device));
        } else if (event.type() == DeviceEvent.Type.PORT_ADDED || event.type() == DeviceEvent.Type.PORT_UPDATED) {
            ConnectPoint point = new ConnectPoint(device, event.port().number());
            if (!event.port().isEnabled()) {
                worker.execute(() -> core.linksVanished(point));
            } else if (mastership.isLocalMaster(device)) {
                worker.execute(() -> probe(point));
            }
        }
    }

    private boolean isUp(ConnectPoint point) {
        Port port = devices.getPort(point);
        return port != null && port.isEnabled() && devices.isAvailable(point.deviceId());
    }

    private static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
