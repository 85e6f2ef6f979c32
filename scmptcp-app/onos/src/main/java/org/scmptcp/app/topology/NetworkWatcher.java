package org.scmptcp.app.topology;

import static java.util.stream.Collectors.partitioningBy;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.onosproject.net.DeviceId;
import org.onosproject.net.Host;
import org.onosproject.net.HostId;
import org.onosproject.net.config.NetworkConfigEvent;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.device.PortStatistics;
import org.onosproject.net.host.HostService;
import org.onosproject.net.link.LinkService;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.Records;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;

/** Tells the engine about switches, links, capacities, hosts and port counters. */
public final class NetworkWatcher {
    /** A new topology costs the engine time for every switch. So a millisecond for so many passes before the next. */
    private static final int SWITCHES_PER_MS = 4;

    private final DeviceService devices;
    private final LinkService links;
    private final HostService hosts;
    private final NetworkConfigService configs;
    private final PortConfigs portConfigs = new PortConfigs();
    private final SwitchPorts ports;
    private final LinkPorts linkPorts;
    private final EngineLoop loop;
    /** At first it holds back any reading until the configuration is known. */
    private final AtomicBoolean readQueued = new AtomicBoolean(true);
    private volatile long nextReadMs = Time.nowMs();
    private final Set<HostId> queuedHosts = ConcurrentHashMap.newKeySet();
    private List<Link> linksWithoutCapacity = List.of();

    public NetworkWatcher(DeviceService devices, LinkService links, HostService hosts, NetworkConfigService configs,
            Records records, EngineLoop loop) {
        this.devices = devices;
        this.links = links;
        this.hosts = hosts;
        this.configs = configs;
        this.loop = loop;
        ports = new SwitchPorts(devices, portConfigs);
        linkPorts = new LinkPorts(records, devices);
    }

    /** A port has plain rules for only so many hosts, and the senior ones get them before any that were made up. */
    public void start(Lifetime lifetime, Predicate<HostId> isSenior) {
        lifetime.listen(configs, this::configEvent);
        portConfigs.load(configs);
        lifetime.listen(devices, this::deviceEvent);
        lifetime.listen(links, event -> topologyChanged());
        lifetime.listen(hosts, event -> hostChanged(event.subject().id()));
        readQueued.set(false);
        topologyChanged();
        Map<Boolean, List<HostId>> bySeniority =
                Streams.stream(hosts.getHosts()).map(Host::id).collect(partitioningBy(isSenior));
        bySeniority.get(true).forEach(this::hostChanged);
        bySeniority.get(false).forEach(this::hostChanged);
    }

    /** Only for the engine's thread. */
    public List<Link> linksWithoutCapacity() {
        return linksWithoutCapacity;
    }

    /** To be called about once a second. */
    public void review() {
        if (linkPorts.review()) {
            topologyChanged();
        }
    }

    public Optional<Warning> warning() {
        return linkPorts.warning();
    }

    private void configEvent(NetworkConfigEvent event) {
        portConfigs.follow(event).ifPresent(point -> switchChanged(point.deviceId()));
    }

    private void switchChanged(DeviceId id) {
        ports.changed(id);
        topologyChanged();
    }

    private void deviceEvent(DeviceEvent event) {
        if (event.type() == DeviceEvent.Type.DEVICE_REMOVED) {
            loop.run(() -> linkPorts.forget(event.subject().id()));
        }
        if (event.type() != DeviceEvent.Type.PORT_STATS_UPDATED) {
            switchChanged(event.subject().id());
            return;
        }
        DeviceId id = event.subject().id();
        long readAtMs = Time.nowMs();
        for (PortStatistics counters : devices.getPortStatistics(id)) {
            // A counter that a switch does not keep reads as -1.
            PortReading reading = PortReading.of(LinkInfo.Source.OPENFLOW,
                    Port.of(id.toString(), counters.portNumber().toLong()), readAtMs, counters.bytesReceived(),
                    counters.bytesSent(), counters.packetsSent(), Math.max(0, counters.packetsTxDropped()))
                    .withClock(TimeUnit.SECONDS.toMillis(counters.durationSec())
                            + TimeUnit.NANOSECONDS.toMillis(counters.durationNano()));
            loop.postReading((engine, nowMs) -> engine.portCounters(nowMs, reading));
        }
    }

    /** A burst of events causes one new topology. */
    private void topologyChanged() {
        if (readQueued.compareAndSet(false, true)) {
            loop.postAfter(nextReadMs - Time.nowMs(), (engine, nowMs) -> {
                nextReadMs = nowMs + devices.getDeviceCount() / SWITCHES_PER_MS;
                readQueued.set(false);
                TopologyReader reader = new TopologyReader(devices, links, ports.read(), linkPorts::update);
                linksWithoutCapacity = reader.linksWithoutCapacity();
                return engine.topologyChanged(nowMs, reader.topology());
            });
        }
    }

    private void hostChanged(HostId id) {
        if (!queuedHosts.add(id)) {
            return;
        }
        loop.post((engine, nowMs) -> {
            queuedHosts.remove(id);
            HostKey hostKey = Translation.hostKey(id);
            Host host = hosts.getHost(id);
            if (host == null || host.locations().isEmpty()) {
                return engine.hostGone(nowMs, hostKey);
            }
            return engine.hostSeen(nowMs, hostKey, Translation.port(host.location()));
        });
    }
}
