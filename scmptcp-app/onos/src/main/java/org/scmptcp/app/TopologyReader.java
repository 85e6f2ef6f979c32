package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Streams;
import com.google.common.primitives.Doubles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.onlab.packet.VlanId;
import org.onosproject.net.Annotated;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Device;
import org.onosproject.net.config.ConfigException;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.BandwidthCapacity;
import org.onosproject.net.config.basics.InterfaceConfig;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.intf.Interface;
import org.onosproject.net.link.LinkService;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Frame;

/**
 * One reading of ONOS's OpenFlow switches and their direct links. A port's capacity is the first that is known of: its
 * own network configuration, that of the link which leaves it, and its speed.
 */
final class TopologyReader {
    private static final double BPS_PER_MBPS = 1e6;
    private static final double NS_PER_MS = 1e6;

    private final NetworkConfigService configs;
    private final Topology.Builder builder = new Topology.Builder();
    private final Set<ConnectPoint> up = new HashSet<>();
    private final List<Link> linksWithoutCapacity = new ArrayList<>();

    /** The memory is {@link LinkPorts#update}. */
    TopologyReader(DeviceService devices, LinkService links, NetworkConfigService configs,
            Function<Map<ConnectPoint, Optional<ConnectPoint>>, Set<ConnectPoint>> memory) {
        this.configs = configs;
        Streams.stream(devices.getAvailableDevices()).filter(TopologyReader::isOurs).forEach(device -> {
            builder.addSwitch(device.id().toString());
            devices.getPorts(device.id()).stream().filter(port -> !port.number().isLogical())
                    .forEach(port -> add(new ConnectPoint(device.id(), port.number()), port));
        });
        Map<ConnectPoint, Optional<ConnectPoint>> ends = new HashMap<>();
        for (org.onosproject.net.Link link : links.getLinks()) {
            boolean bothUp = up.contains(link.src()) && up.contains(link.dst());
            boolean direct = link.type() == org.onosproject.net.Link.Type.DIRECT && (bothUp
                    || Stream.of(link.src(), link.dst()).allMatch(end -> isOurs(devices.getDevice(end.deviceId()))));
            addEnd(ends, link.src(), Optional.of(link.dst()).filter(peer -> direct));
            addEnd(ends, link.dst(), Optional.of(link.src()).filter(peer -> direct));
            if (direct && bothUp && link.state() == org.onosproject.net.Link.State.ACTIVE) {
                add(link);
            }
        }
        Set<ConnectPoint> linkPorts = memory.apply(ends);
        for (ConnectPoint point : up) {
            if (linkPorts.contains(point)) {
                builder.addLinkPort(Translation.port(point));
            } else {
                builder.addHostPort(Translation.port(point));
                vlans(point).ifPresent(vlans -> builder.setVlans(Translation.port(point), vlans));
            }
        }
    }

    /** ONOS also lists optical devices, and those that it reaches by other protocols. */
    static boolean isOurs(Device device) {
        return device != null && device.type() == Device.Type.SWITCH && "of".equals(device.id().uri().getScheme());
    }

    Topology topology() {
        return builder.build();
    }

    List<Link> linksWithoutCapacity() {
        return linksWithoutCapacity;
    }

    private void add(ConnectPoint point, org.onosproject.net.Port port) {
        if (port.isEnabled()) {
            up.add(point);
            configuredBps(point).or(() -> positive(port.portSpeed() * BPS_PER_MBPS))
                    .ifPresent(bps -> builder.setCapacity(Translation.port(point), bps));
        } else {
            builder.addDownPort(Translation.port(point));
        }
    }

    private void addEnd(Map<ConnectPoint, Optional<ConnectPoint>> ends, ConnectPoint end, Optional<ConnectPoint> peer) {
        if (up.contains(end)) {
            ends.merge(end, peer, (one, other) -> one.equals(other) ? one : Optional.empty());
        }
    }

    /** Empty for a trunk: a port that has no interface, or only such as name no VLAN. */
    private Optional<PortVlans> vlans(ConnectPoint point) {
        Set<Integer> tagged = new HashSet<>();
        SortedSet<Integer> untagged = new TreeSet<>();
        for (Interface each : interfaces(point)) {
            List<Integer> tags = numbers(Stream.concat(Stream.of(each.vlan()), each.vlanTagged().stream()));
            List<Integer> own = numbers(Stream.of(each.vlanUntagged(), each.vlanNative()));
            tagged.addAll(tags);
            untagged.addAll(tags.isEmpty() && own.isEmpty() ? List.of(Frame.UNTAGGED) : own);
        }
        // A VLAN that is named for untagged frames goes before none.
        Optional<Integer> plain = untagged.isEmpty() ? Optional.empty() : Optional.of(untagged.last());
        return tagged.isEmpty() && plain.orElse(Frame.UNTAGGED) == Frame.UNTAGGED
                ? Optional.empty() : Optional.of(PortVlans.of(tagged, plain));
    }

    private Set<Interface> interfaces(ConnectPoint point) {
        InterfaceConfig config = configs.getConfig(point, InterfaceConfig.class);
        try {
            return config == null ? Set.of() : config.getInterfaces();
        } catch (ConfigException e) {
            // ONOS has logged it, and knows of no interface there either.
            return Set.of();
        }
    }

    private static List<Integer> numbers(Stream<VlanId> vlans) {
        return vlans.filter(vlan -> !vlan.equals(VlanId.NONE)).map(Translation::vlan).collect(toList());
    }

    private void add(org.onosproject.net.Link found) {
        Link link = Link.of(Translation.port(found.src()), Translation.port(found.dst()));
        builder.addLink(link, annotation(found, AnnotationKeys.LATENCY).orElse(0.0) / NS_PER_MS);
        configuredBps(found.src()).or(() -> annotation(found, AnnotationKeys.BANDWIDTH).map(v -> v * BPS_PER_MBPS))
                .ifPresentOrElse(bps -> builder.setCapacity(link.src(), bps), () -> linksWithoutCapacity.add(link));
    }

    private Optional<Double> configuredBps(ConnectPoint point) {
        return Optional.ofNullable(configs.getConfig(point, BandwidthCapacity.class))
                .flatMap(config -> positive(config.capacity().bps()));
    }

    private static Optional<Double> annotation(Annotated subject, String key) {
        return Optional.ofNullable(subject.annotations().value(key)).map(Doubles::tryParse)
                .flatMap(TopologyReader::positive);
    }

    private static Optional<Double> positive(double value) {
        return value > 0 && value < Long.MAX_VALUE ? Optional.of(value) : Optional.empty();
    }
}
