package org.scmptcp.app.topology;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.RecordTable;
import org.scmptcp.app.store.Records;
import org.scmptcp.engine.operate.Words;

/**
 * Remembers which ports lead to switches. ONOS forgets a link when its probes stop, when either switch is away, and at
 * a restart, while the switches go on forwarding. Such a port taken for a host's would let floods run in a loop.
 *
 * <p>A port is released when it has been down for a few seconds, when its peer has been released or leads elsewhere,
 * when it has another hardware address, or when either switch is removed from ONOS.
 */
final class LinkPorts {
    static final int MAX_PORTS = 65_536;
    /** ONOS shows all of a switch's ports as down for a moment when it comes or goes. */
    static final int REVIEWS_TO_RELEASE = 3;
    static final int REVIEWS_TO_WARN = 30;
    private final DeviceService devices;
    private final RecordTable<ConnectPoint, Known> table;
    private final Map<ConnectPoint, Known> known;
    /** The ends of ONOS's links at the last reading. */
    private Set<ConnectPoint> linked = Set.of();

    LinkPorts(Records records, DeviceService devices) {
        this.devices = devices;
        table = new RecordTable<>(
                records, "link/", MAX_PORTS, ConnectPoint::deviceConnectPoint, Known::read, Known::write);
        known = table.asMap();
    }

    /**
     * Takes the ends of the links that ONOS has now, and returns all the ports that are held to lead to switches.
     *
     * @param ends each with the port at the other end, if that is the only one there and on a switch of ours
     */
    synchronized Set<ConnectPoint> update(Map<ConnectPoint, Optional<ConnectPoint>> ends) {
        linked = Set.copyOf(ends.keySet());
        if (table.isFull()) {
            forgetIf(point -> !devices.isAvailable(point.deviceId()));
        }
        ends.forEach(this::remember);
        forgetIf(point -> !linked.contains(point) && isReplaced(point));
        return Sets.union(linked, known.keySet()).immutableCopy();
    }

    /** For a switch that the operator has removed from ONOS. */
    synchronized void forget(DeviceId id) {
        forgetIf(point -> point.deviceId().equals(id)
                || known.get(point).peer.filter(peer -> peer.deviceId().equals(id)).isPresent());
    }

    /** To be called about once a second. Tells whether a port was released. */
    synchronized boolean review() {
        known.forEach((point, port) -> {
            boolean unlinked = !linked.contains(point) && devices.isAvailable(point.deviceId());
            boolean peerIsThere = port.peer.filter(peer -> devices.isAvailable(peer.deviceId())).isPresent();
            port.free = unlinked && (isDown(point) || peerIsThere && !leadsTo(port.peer.get(), point))
                    ? port.free + 1 : 0;
            port.silent = unlinked ? port.silent + 1 : 0;
        });
        return forgetIf(point -> known.get(point).free >= REVIEWS_TO_RELEASE);
    }

    synchronized Optional<Warning> warning() {
        List<String> silent = Maps.filterValues(known, port -> port.silent >= REVIEWS_TO_WARN).keySet().stream()
                .map(ConnectPoint::toString).sorted().collect(toList());
        return silent.stream().findFirst().map(first -> WarningKind.SILENT_LINK.warning(
                "No link is found any more at " + Words.count(silent.size(), "port") + " that led to a switch, such as "
                        + first + ". Hosts there would not be served."));
    }

    private void remember(ConnectPoint point, Optional<ConnectPoint> peer) {
        Known old = known.get(point);
        String address = address(point);
        if (old == null || !old.address.equals(address) || !old.peer.equals(peer)) {
            table.put(unnamed(point), new Known(address, peer.map(LinkPorts::unnamed)));
        }
    }

    private boolean forgetIf(Predicate<ConnectPoint> test) {
        List<ConnectPoint> gone = known.keySet().stream().filter(test).collect(toList());
        gone.forEach(table::remove);
        return !gone.isEmpty();
    }

    private boolean leadsTo(ConnectPoint from, ConnectPoint to) {
        return known.containsKey(from) && known.get(from).peer.orElse(to).equals(to);
    }

    private boolean isDown(ConnectPoint point) {
        org.onosproject.net.Port port = devices.getPort(point);
        return port == null || !port.isEnabled();
    }

    /** As when a network of virtual switches is built anew under the same ids. */
    private boolean isReplaced(ConnectPoint point) {
        String address = address(point);
        return !address.isEmpty() && !known.get(point).address.isEmpty() && !address.equals(known.get(point).address);
    }

    private String address(ConnectPoint point) {
        return Optional.ofNullable(devices.getPort(point))
                .map(port -> port.annotations().value(AnnotationKeys.PORT_MAC)).orElse("");
    }

    /** A connect point's own text may give the port's name in place of its number. */
    private static ConnectPoint unnamed(ConnectPoint point) {
        return Translation.point(Translation.port(point));
    }

    private static final class Known {
        final String address;
        final Optional<ConnectPoint> peer;
        /** For how many reviews in a row it has been seen to lead to no switch. */
        int free;
        /** For how many it has had no link, though its switch was there. */
        int silent;

        Known(String address, Optional<ConnectPoint> peer) {
            this.address = address;
            this.peer = peer;
        }

        static Known read(DataInput in) throws IOException {
            return new Known(in.readUTF(),
                    Optional.of(in.readUTF()).filter(text -> !text.isEmpty()).map(ConnectPoint::deviceConnectPoint));
        }

        void write(DataOutput out) throws IOException {
            out.writeUTF(address);
            out.writeUTF(peer.map(Object::toString).orElse(""));
        }
    }
}
