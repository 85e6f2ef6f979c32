package org.scmptcp.app.topology;

import static java.util.stream.Collectors.toList;

import com.google.common.primitives.Doubles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.onlab.packet.VlanId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.config.Config;
import org.onosproject.net.config.ConfigException;
import org.onosproject.net.config.NetworkConfigEvent;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.BandwidthCapacity;
import org.onosproject.net.config.basics.InterfaceConfig;
import org.onosproject.net.config.basics.PortAnnotationConfig;
import org.onosproject.net.intf.Interface;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Frame;

/**
 * A copy of the ports' network configuration, which its events keep up to date. To ask ONOS for one port's may take a
 * round trip to its consistent store, for which the engine's thread must not wait.
 */
final class PortConfigs {
    private final Map<ConnectPoint, BandwidthCapacity> capacities = new ConcurrentHashMap<>();
    private final Map<ConnectPoint, PortAnnotationConfig> annotations = new ConcurrentHashMap<>();
    private final Map<ConnectPoint, InterfaceConfig> interfaces = new ConcurrentHashMap<>();

    /** It blocks. What an event has brought meanwhile is newer, and stays. */
    void load(NetworkConfigService configs) {
        load(configs, BandwidthCapacity.class, capacities);
        load(configs, PortAnnotationConfig.class, annotations);
        load(configs, InterfaceConfig.class, interfaces);
    }

    private static <C extends Config<ConnectPoint>> void load(
            NetworkConfigService configs, Class<C> kind, Map<ConnectPoint, C> copy) {
        configs.getSubjects(ConnectPoint.class, kind)
                .forEach(point -> copy.computeIfAbsent(point, key -> configs.getConfig(point, kind)));
    }

    /** Returns the port that the event has changed, if any. */
    Optional<ConnectPoint> follow(NetworkConfigEvent event) {
        return follow(event, BandwidthCapacity.class, capacities)
                .or(() -> follow(event, PortAnnotationConfig.class, annotations))
                .or(() -> follow(event, InterfaceConfig.class, interfaces));
    }

    private static <C> Optional<ConnectPoint> follow(
            NetworkConfigEvent event, Class<C> kind, Map<ConnectPoint, C> copy) {
        if (event.configClass() != kind || !(event.subject() instanceof ConnectPoint)) {
            return Optional.empty();
        }
        ConnectPoint point = (ConnectPoint) event.subject();
        copy.compute(point, (key, old) -> event.config().map(kind::cast).orElse(null));
        return Optional.of(point);
    }

    Optional<Double> capacityBps(ConnectPoint point) {
        return Optional.ofNullable(capacities.get(point)).map(config -> config.capacity().bps());
    }

    /** What the port receives from its hosts. ONOS has no key for that, so it is an annotation. */
    Optional<Double> upBps(ConnectPoint point) {
        return Optional.ofNullable(annotations.get(point)).map(config -> config.annotations().get("upMbps"))
                .map(Doubles::tryParse).map(mbps -> mbps * SwitchPorts.BPS_PER_MBPS);
    }

    /** Empty for a trunk: a port that has no interface, or only such as name no VLAN. */
    Optional<PortVlans> vlans(ConnectPoint point) {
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
        InterfaceConfig config = interfaces.get(point);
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
}
