package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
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
import org.scmptcp.engine.operate.Words;

/**
 * Remembers which ports lead to switches. ONOS forgets a link when its probes stop, when either switch is away, and at
 * a restart, while the switches go on forwarding. Such a port taken for a host's would let floods run in a loop.
 *
 * <p>A record is the format's number, the port's hardware address, and its peer or nothing, as {@link
 * java.io.DataOutput} writes.
 */
final class LinkPorts {
    static final int MAX_PORTS = 65_536;
    /** ONOS shows all of a switch's ports as down for a moment when it comes or goes. */
    static final int REVIEWS_TO_RELEASE = 3;
    static final int REVIEWS_TO_WARN = 30;
    private static final String PREFIX = "link/";
    private static final int FORMAT = 1;

    private final Records records;
    private final DeviceService devices;
    private final Map<ConnectPoint, Known> known = new HashMap<>();
    /** The ends of ONOS's links at the last reading. */
    private Set<ConnectPoint> linked = Set.of();

    LinkPorts(Records records, DeviceService devices) {
        this.records = records;
        this.devices = devices;
        records.read(PREFIX, (name, bytes) -> known.put(point(name), decode(bytes)));
    }

    /**
     * Takes the ends of the links that ONOS has now, and returns all the ports that are held to lead to switches.
     *
     * @param ends each with the port at the other end, if that is the only one there and on a switch of ours
     */
    synchronized Set<ConnectPoint> update(Map<ConnectPoint, Optional<ConnectPoint>> ends) {
        linked = Set.copyOf(ends.keySet());
        if (known.size() >= MAX_PORTS) {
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
        Known port = new Known(address(point), peer);
        if (old == null ? known.size() < MAX_PORTS : !old.address.equals(port.address) || !old.peer.equals(peer)) {
            known.put(point, port);
            ByteArrayDataOutput out = ByteStreams.newDataOutput();
            out.writeByte(FORMAT);
            out.writeUTF(port.address);
            out.writeUTF(peer.map(LinkPorts::text).orElse(""));
            records.put(PREFIX + text(point), out.toByteArray());
        }
    }

    private static Known decode(byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        Records.readFormat(in, FORMAT);
        return new Known(in.readUTF(), Optional.of(in.readUTF()).filter(text -> !text.isEmpty()).map(LinkPorts::point));
    }

    private boolean forgetIf(Predicate<ConnectPoint> test) {
        List<ConnectPoint> gone = known.keySet().stream().filter(test).collect(toList());
        for (ConnectPoint point : gone) {
            known.remove(point);
            records.remove(PREFIX + text(point));
        }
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
    private static String text(ConnectPoint point) {
        return Translation.port(point).toString();
    }

    private static ConnectPoint point(String text) {
        return ConnectPoint.deviceConnectPoint(text);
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
    }
}
