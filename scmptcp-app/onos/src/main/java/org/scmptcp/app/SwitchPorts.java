package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Streams;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.onlab.packet.VlanId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.ConfigException;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.BandwidthCapacity;
import org.onosproject.net.config.basics.InterfaceConfig;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.intf.Interface;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Frame;

/**
 * The ports of the OpenFlow switches that are there, with their network configuration. Only a switch that an event has
 * named is read anew, since ONOS may ask its consistent store for each port's configuration.
 */
final class SwitchPorts {
    static final double BPS_PER_MBPS = 1e6;

    private final DeviceService devices;
    private final NetworkConfigService configs;
    private final Set<DeviceId> stale = ConcurrentHashMap.newKeySet();
    private final Map<DeviceId, List<Facts>> bySwitch = new HashMap<>();

    SwitchPorts(DeviceService devices, NetworkConfigService configs) {
        this.devices = devices;
        this.configs = configs;
    }

    /** For any thread. */
    void changed(DeviceId id) {
        stale.add(id);
    }

    /** For one thread, which may use the answer until its next call. */
    Map<DeviceId, List<Facts>> read() {
        Set<DeviceId> there = Streams.stream(devices.getAvailableDevices()).filter(TopologyReader::isOurs)
                .map(Device::id).collect(toSet());
        bySwitch.keySet().retainAll(there);
        for (DeviceId id : stale) {
            stale.remove(id);
            bySwitch.remove(id);
        }
        there.forEach(id -> bySwitch.computeIfAbsent(id, key -> devices.getPorts(id).stream()
                .filter(port -> !port.number().isLogical()).map(port -> new Facts(id, port)).collect(toList())));
        return Collections.unmodifiableMap(bySwitch);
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

    private Optional<Double> configuredBps(ConnectPoint point) {
        return Optional.ofNullable(configs.getConfig(point, BandwidthCapacity.class))
                .flatMap(config -> positive(config.capacity().bps()));
    }

    static Optional<Double> positive(double value) {
        return value > 0 && value < Long.MAX_VALUE ? Optional.of(value) : Optional.empty();
    }

    /** Of one port. */
    final class Facts {
        final ConnectPoint point;
        final Port port;
        final boolean enabled;
        final Optional<Double> configuredBps;
        final Optional<Double> speedBps;
        /** It is read only for a port that leads to hosts. */
        private final Supplier<Optional<PortVlans>> vlans;

        private Facts(DeviceId id, org.onosproject.net.Port found) {
            point = new ConnectPoint(id, found.number());
            port = Translation.port(point);
            enabled = found.isEnabled();
            configuredBps = enabled ? configuredBps(point) : Optional.empty();
            speedBps = positive(found.portSpeed() * BPS_PER_MBPS);
            vlans = Suppliers.memoize(() -> SwitchPorts.this.vlans(point));
        }

        Optional<PortVlans> vlans() {
            return vlans.get();
        }
    }
}
