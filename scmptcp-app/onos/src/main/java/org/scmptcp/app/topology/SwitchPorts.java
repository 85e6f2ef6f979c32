package org.scmptcp.app.topology;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;

/** The ports of the OpenFlow switches that are there. Only a switch that an event has named is read anew. */
final class SwitchPorts {
    static final double BPS_PER_MBPS = 1e6;

    private final DeviceService devices;
    private final PortConfigs configs;
    private final Set<DeviceId> stale = ConcurrentHashMap.newKeySet();
    private final Map<DeviceId, List<Facts>> bySwitch = new HashMap<>();

    SwitchPorts(DeviceService devices, PortConfigs configs) {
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

    static Optional<Double> positive(double value) {
        return value > 0 && value < Long.MAX_VALUE ? Optional.of(value) : Optional.empty();
    }

    /** Of one port. */
    final class Facts {
        final ConnectPoint point;
        final Port port;
        final boolean enabled;
        final Optional<Double> configuredBps;
        final Optional<Double> upBps;
        final Optional<Double> speedBps;
        final Optional<PortVlans> vlans;

        private Facts(DeviceId id, org.onosproject.net.Port found) {
            point = new ConnectPoint(id, found.number());
            port = Translation.port(point);
            enabled = found.isEnabled();
            configuredBps = configs.capacityBps(point).flatMap(SwitchPorts::positive);
            upBps = configs.upBps(point).flatMap(SwitchPorts::positive);
            speedBps = positive(found.portSpeed() * BPS_PER_MBPS);
            vlans = configs.vlans(point);
        }
    }
}
