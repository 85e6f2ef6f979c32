package org.scmptcp.app.topology;

import com.google.common.primitives.Doubles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.onosproject.net.Annotated;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.link.LinkService;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Topology;

/**
 * Joins the switches' ports and ONOS's direct links to a topology. A port's capacity is the first that is known of: its
 * own network configuration, that of the link which leaves it, and its speed.
 */
public final class TopologyReader {
    private static final double NS_PER_MS = 1e6;

    private final Topology.Builder builder = new Topology.Builder();
    private final Map<ConnectPoint, SwitchPorts.Facts> up = new HashMap<>();
    private final List<Link> linksWithoutCapacity = new ArrayList<>();

    /** The function that remembers the links' ports is {@link LinkPorts#update}. */
    TopologyReader(DeviceService devices, LinkService links, Map<DeviceId, List<SwitchPorts.Facts>> switches,
            Function<Map<ConnectPoint, Optional<ConnectPoint>>, Set<ConnectPoint>> remember) {
        switches.forEach((id, ports) -> {
            builder.addSwitch(id.toString());
            ports.forEach(this::add);
        });
        Map<ConnectPoint, Optional<ConnectPoint>> ends = new HashMap<>();
        for (org.onosproject.net.Link link : links.getLinks()) {
            boolean bothUp = up.containsKey(link.src()) && up.containsKey(link.dst());
            boolean direct = link.type() == org.onosproject.net.Link.Type.DIRECT && (bothUp
                    || Stream.of(link.src(), link.dst()).allMatch(end -> isOurs(devices.getDevice(end.deviceId()))));
            addEnd(ends, link.src(), Optional.of(link.dst()).filter(peer -> direct));
            addEnd(ends, link.dst(), Optional.of(link.src()).filter(peer -> direct));
            if (direct && bothUp && link.state() == org.onosproject.net.Link.State.ACTIVE) {
                add(link);
            }
        }
        Set<ConnectPoint> linkPorts = remember.apply(ends);
        up.forEach((point, facts) -> {
            if (linkPorts.contains(point)) {
                builder.addLinkPort(facts.port);
            } else {
                builder.addHostPort(facts.port);
                facts.upBps.ifPresent(bps -> builder.setUpCapacity(facts.port, bps));
                facts.vlans.ifPresent(vlans -> builder.setVlans(facts.port, vlans));
            }
        });
    }

    /** ONOS also lists optical devices, and those that it reaches by other protocols. */
    public static boolean isOurs(Device device) {
        return device != null && device.type() == Device.Type.SWITCH && "of".equals(device.id().uri().getScheme());
    }

    Topology topology() {
        return builder.build();
    }

    List<Link> linksWithoutCapacity() {
        return linksWithoutCapacity;
    }

    private void add(SwitchPorts.Facts facts) {
        if (facts.enabled) {
            up.put(facts.point, facts);
            facts.configuredBps.or(() -> facts.speedBps).ifPresent(bps -> builder.setCapacity(facts.port, bps));
        } else {
            builder.addDownPort(facts.port);
        }
    }

    private void addEnd(Map<ConnectPoint, Optional<ConnectPoint>> ends, ConnectPoint end, Optional<ConnectPoint> peer) {
        if (up.containsKey(end)) {
            ends.merge(end, peer, (one, other) -> one.equals(other) ? one : Optional.empty());
        }
    }

    private void add(org.onosproject.net.Link found) {
        SwitchPorts.Facts src = up.get(found.src());
        Link link = Link.of(src.port, up.get(found.dst()).port);
        builder.addLink(link, annotation(found, AnnotationKeys.LATENCY).orElse(0.0) / NS_PER_MS);
        src.configuredBps.or(() -> annotation(found, AnnotationKeys.BANDWIDTH).map(v -> v * SwitchPorts.BPS_PER_MBPS))
                .ifPresentOrElse(bps -> builder.setCapacity(link.src(), bps), () -> linksWithoutCapacity.add(link));
    }

    private static Optional<Double> annotation(Annotated subject, String key) {
        return Optional.ofNullable(subject.annotations().value(key)).map(Doubles::tryParse)
                .flatMap(SwitchPorts::positive);
    }
}
