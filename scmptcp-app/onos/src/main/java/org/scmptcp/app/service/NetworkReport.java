package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.primitives.Doubles;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.onosproject.net.Annotated;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.LinkKey;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.BandwidthCapacity;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.host.HostService;
import org.scmptcp.api.Bottleneck;
import org.scmptcp.api.HostInfo;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.SwitchInfo;
import org.scmptcp.api.TopologyInfo;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.LinkSnapshot;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Describes the links, the bottlenecks and the topology, from the engine's loads and ONOS's annotations. */
public final class NetworkReport {
    private final EngineAccess access;
    private final DeviceService devices;
    private final HostService hosts;
    private final NetworkConfigService configs;
    /** Only for the engine's thread. */
    private final Supplier<List<Link>> linksWithoutCapacity;

    public NetworkReport(EngineAccess access, DeviceService devices, HostService hosts, NetworkConfigService configs,
            Supplier<List<Link>> linksWithoutCapacity) {
        this.access = access;
        this.devices = devices;
        this.hosts = hosts;
        this.configs = configs;
        this.linksWithoutCapacity = linksWithoutCapacity;
    }

    List<LinkInfo> links() {
        return infos(access.read(Reports::links).stream().filter(NetworkReport::isBetweenSwitches));
    }

    List<Bottleneck> bottlenecks() {
        List<LinkSnapshot> full = access.read(Reports::links).stream().filter(LinkSnapshot::isBottleneck)
                .sorted(Comparator.comparingLong(link -> -link.congestedForMs)).collect(toList());
        if (full.isEmpty()) {
            return List.of();
        }
        ConnectionListing listing = new ConnectionListing(access.snapshot());
        ConnectionListing plain = new ConnectionListing(access.plainFlows());
        Set<LinkName> names = full.stream().map(link -> link.name).collect(toSet());
        ListMultimap<LinkName, SubflowSnapshot> users = listing.users(names);
        ListMultimap<LinkName, SubflowSnapshot> plainUsers = plain.users(names);
        Function<LinkSnapshot, LinkInfo> info = translation();
        return full.stream().map(link -> Bottleneck.of(info.apply(link), link.congestedForMs,
                users.get(link.name).size(), listing.fastest(users.get(link.name)))
                .withPlainFlows(plain.fastest(plainUsers.get(link.name)))).collect(toList());
    }

    TopologyInfo topology() {
        Topology topology = access.ask(Engine::topology);
        List<LinkSnapshot> links = access.read(Reports::links);
        Set<String> drained = access.read(Reports::drains).stream().map(Drain::id).collect(toSet());
        List<HostInfo> attached = Lists.newArrayList(hosts.getHosts()).stream()
                .filter(host -> !host.locations().isEmpty()
                        && topology.hostPorts().contains(Translation.port(host.location())))
                .sorted(Comparator.comparing(host -> host.id().toString())).limit(TopologyInfo.MAX_HOSTS)
                .map(host -> HostInfo.of(host.id(), annotation(host, AnnotationKeys.NAME),
                        host.ipAddresses().stream().sorted().collect(toList()),
                        Translation.point(Translation.port(host.location())))).collect(toList());
        Set<Port> used = attached.stream().map(host -> Translation.port(host.location())).collect(toSet());
        Set<String> up = Set.copyOf(topology.switches());
        Set<String> known = new TreeSet<>(Sets.union(up, Set.copyOf(access.downSwitches())));
        return TopologyInfo.of(
                known.stream().map(id -> info(id, drained.contains(id), up.contains(id))).collect(toList()),
                infos(links.stream().filter(NetworkReport::isBetweenSwitches)),
                infos(links.stream().filter(link -> !isBetweenSwitches(link) && used.contains(link.name.src()))),
                downLinks(known), attached);
    }

    /** Those of a switch that has been removed from ONOS go with it. */
    private List<LinkKey> downLinks(Set<String> switches) {
        return access.read(Reports::downLinks).stream()
                .filter(link -> switches.contains(link.src().switchId()) && switches.contains(link.dst().switchId()))
                .sorted(Comparator.comparing(Link::src))
                .map(link -> LinkKey.linkKey(Translation.point(link.src()), Translation.point(link.dst())))
                .collect(toList());
    }

    private SwitchInfo info(String id, boolean drained, boolean up) {
        DeviceId deviceId = DeviceId.deviceId(id);
        Device device = devices.getDevice(deviceId);
        boolean geographic = number(device, AnnotationKeys.GRID_X).isEmpty()
                && number(device, AnnotationKeys.LONGITUDE).isPresent();
        return SwitchInfo.of(deviceId, annotation(device, AnnotationKeys.NAME),
                number(device, geographic ? AnnotationKeys.LONGITUDE : AnnotationKeys.GRID_X),
                number(device, geographic ? AnnotationKeys.LATITUDE : AnnotationKeys.GRID_Y), geographic, drained, up);
    }

    private List<LinkInfo> infos(Stream<LinkSnapshot> links) {
        return links.sorted(Comparator.comparing(link -> link.name.src())).map(translation()).collect(toList());
    }

    private Function<LinkSnapshot, LinkInfo> translation() {
        Set<Port> guessed = access.ask(engine -> linksWithoutCapacity.get()).stream().map(Link::src).collect(toSet());
        return link -> {
            ConnectPoint src = Translation.point(link.name.src());
            return LinkInfo.builder().kind(link.name.kind())
                    .src(src).dst(Translation.point(link.name.dst()))
                    .capacityBps(link.capacityBps).delayMs(link.delayMs)
                    .capacityConfigured(isBetweenSwitches(link) ? !guessed.contains(link.name.src())
                            : configs.getConfig(src, BandwidthCapacity.class) != null)
                    .rateBps(link.rateBps).loss(link.loss).flows(link.flows)
                    .bottleneck(link.isBottleneck()).drained(link.drained)
                    .source(link.source)
                    .ageMs(link.source.map(source -> link.ageMs))
                    .build();
        };
    }

    private static boolean isBetweenSwitches(LinkSnapshot link) {
        return link.name.kind() == LinkInfo.Kind.BETWEEN_SWITCHES;
    }

    /** The subject is null if ONOS has just removed it. */
    private static Optional<String> annotation(Annotated subject, String key) {
        return Optional.ofNullable(subject).map(found -> found.annotations().value(key));
    }

    private static Optional<Double> number(Annotated subject, String key) {
        return annotation(subject, key).map(Doubles::tryParse).filter(Double::isFinite);
    }
}
