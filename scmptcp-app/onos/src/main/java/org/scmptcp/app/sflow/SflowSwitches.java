package org.scmptcp.app.sflow;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import com.google.common.net.InetAddresses;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.ConfigFactory;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.SubjectFactories;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.engine.sflow.KnownSwitch;
import org.scmptcp.engine.wire.Address;

/** The switches whose sFlow is accepted: the connected ones, at their own addresses or as configured. */
public final class SflowSwitches {
    private final ConfigFactory<DeviceId, SflowConfig> factory =
            new ConfigFactory<>(SubjectFactories.DEVICE_SUBJECT_FACTORY, SflowConfig.class, SflowConfig.KEY) {
                @Override
                public SflowConfig createConfig() {
                    return new SflowConfig();
                }
            };
    private final DeviceService devices;
    private final NetworkConfigService configs;
    private final NetworkConfigRegistry registry;
    private final AtomicBoolean changed = new AtomicBoolean(true);

    public SflowSwitches(DeviceService devices, NetworkConfigService configs, NetworkConfigRegistry registry) {
        this.devices = devices;
        this.configs = configs;
        this.registry = registry;
    }

    void start(Lifetime lifetime) {
        lifetime.listen(devices, event -> {
            if (event.type() != DeviceEvent.Type.PORT_STATS_UPDATED) {
                changed.set(true);
            }
        });
        lifetime.listen(configs, event -> {
            if (event.configClass() == SflowConfig.class) {
                changed.set(true);
            }
        });
        lifetime.register(registry, factory);
        changed.set(true);
    }

    /** The switches, unless they are as at the last call. */
    Optional<List<KnownSwitch>> readIfChanged() {
        if (!changed.getAndSet(false)) {
            return Optional.empty();
        }
        try {
            List<KnownSwitch> switches = new ArrayList<>();
            devices.getAvailableDevices().forEach(device -> switches.add(describe(device)));
            return Optional.of(switches);
        } catch (RuntimeException e) {
            changed.set(true);
            throw e;
        }
    }

    private KnownSwitch describe(Device device) {
        String id = device.id().toString();
        Optional<Long> datapathId = Optional.of(id).filter(text -> text.matches("of:\\p{XDigit}{16}"))
                .map(text -> Long.parseUnsignedLong(text.substring("of:".length()), 16));
        Set<Address> own = addresses(device);
        SflowConfig config = configs.getConfig(device.id(), SflowConfig.class);
        if (config == null) {
            return KnownSwitch.of(id, own, own, Optional.empty(), datapathId, Map.of());
        }
        Set<Address> sources = config.source().map(Set::of)
                .orElseGet(() -> new HashSet<>(Sets.union(own, Set.of(config.agent()))));
        return KnownSwitch.of(id, Set.of(config.agent()), sources, config.subAgent(), datapathId, config.ports());
    }

    /** The annotations hold an address, perhaps with a port, and then in brackets if it is IPv6. */
    private static Set<Address> addresses(Device device) {
        return Stream.of(AnnotationKeys.CHANNEL_ID, AnnotationKeys.MANAGEMENT_ADDRESS)
                .map(device.annotations()::value).filter(Objects::nonNull)
                .map(text -> text.replaceFirst("^(?:\\[(.*)]|([0-9.]+))(?::[0-9]+)?$", "$1$2"))
                .filter(InetAddresses::isInetAddress).map(Address::parse).collect(toSet());
    }
}
