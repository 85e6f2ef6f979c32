package org.scmptcp.app.plan;

import com.google.auto.value.AutoValue;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.onosproject.net.Device;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.link.LinkService;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.topology.TopologyReader;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.topology.Port;

/** What a contact plan is checked against: all of ONOS's switches and ports, whether up or down, and its links. */
public final class KnownNetwork {
    private final DeviceService devices;
    private final LinkService links;

    public KnownNetwork(DeviceService devices, LinkService links) {
        this.devices = devices;
        this.links = links;
    }

    boolean isEmpty() {
        return Streams.stream(devices.getAvailableDevices()).noneMatch(TopologyReader::isOurs);
    }

    Snapshot snapshot() {
        Snapshot snapshot = new AutoValue_KnownNetwork_Snapshot(new HashSet<>(), new HashSet<>(), new HashMap<>());
        for (Device device : Iterables.filter(devices.getDevices(), TopologyReader::isOurs)) {
            String id = device.id().toString();
            snapshot.switches().add(id);
            devices.getPorts(device.id()).forEach(port -> snapshot.ports().add(Port.of(id, port.number().toLong())));
        }
        links.getActiveLinks()
                .forEach(link -> snapshot.peers().put(Translation.port(link.src()), Translation.port(link.dst())));
        return snapshot;
    }

    /** One reading. */
    @AutoValue
    abstract static class Snapshot {
        abstract Set<String> switches();

        abstract Set<Port> ports();

        abstract Map<Port, Port> peers();

        void require(ContactPlan plan) {
            plan.requireKnown(switches()::contains, ports()::contains, port -> Optional.ofNullable(peers().get(port)));
        }
    }
}
