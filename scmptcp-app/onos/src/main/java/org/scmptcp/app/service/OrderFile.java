package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;
import static org.scmptcp.app.json.StrictJson.each;
import static org.scmptcp.app.json.StrictJson.refusal;
import static org.scmptcp.app.json.StrictJson.required;
import static org.scmptcp.app.json.StrictJson.within;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.onlab.packet.VlanId;
import org.onosproject.net.DeviceId;
import org.scmptcp.app.json.StrictJson;
import org.scmptcp.app.store.ConfigFile;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Format 1 of the file that holds the pins, the drains and the mode, as {@link StrictJson} binds it. */
@JsonIgnoreProperties(ignoreUnknown = true)
public final class OrderFile {
    public static final String NAME = "scmptcp-orders.json";

    private static final long FORMAT = 1;
    private static final int MAX_BYTES = 16 << 20;
    private static final int MAX_PORT = 65_535;

    private Long format;
    private Boolean observing;
    private List<PinEntry> pins;
    private List<DrainEntry> drains;

    /** A file that is not there holds nothing. */
    public static StoredOrders read(ConfigFile file) throws IOException {
        return file.read(in -> StrictJson.read(in, OrderFile.class, "orders", MAX_BYTES, "remove some pins").toOrders())
                .orElse(StoredOrders.NONE);
    }

    public static void write(ConfigFile file, StoredOrders orders, boolean byOperator) throws IOException {
        OrderFile json = new OrderFile();
        json.format = FORMAT;
        json.observing = orders.observing();
        json.pins = Lists.transform(orders.pins(), PinEntry::of);
        json.drains = Lists.transform(orders.drains(), DrainEntry::of);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        StrictJson.write(json, bytes);
        if (bytes.size() > MAX_BYTES) {
            throw new IOException("it would be larger than " + MAX_BYTES + " bytes");
        }
        file.replace(byOperator, bytes::writeTo);
    }

    private StoredOrders toOrders() {
        if (required("format", format) != FORMAT) {
            throw refusal("format", "this release reads only format " + FORMAT);
        }
        return StoredOrders.of(required("observing", observing), each("pins", pins, Pin.LIMIT, PinEntry::toPin),
                each("drains", drains, Drain.LIMIT, DrainEntry::toDrain));
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    private static final class PinEntry {
        Address src;
        Long srcPort;
        Address dst;
        Long dstPort;
        Long vlan;
        /** Release 0.1.0 has none, and pins only TCP. */
        Boolean udp;
        Long sinceMs;
        /** Those by which the flow enters and leaves each switch. */
        List<Port> ports;

        static PinEntry of(Pin pin) {
            PinEntry entry = new PinEntry();
            entry.src = pin.tuple().src();
            entry.srcPort = (long) pin.tuple().srcPort();
            entry.dst = pin.tuple().dst();
            entry.dstPort = (long) pin.tuple().dstPort();
            entry.vlan = (long) pin.tuple().vlan();
            entry.udp = pin.tuple().isUdp() ? true : null;
            entry.sinceMs = pin.madeAtMs();
            entry.ports = IntStream.rangeClosed(0, pin.route().hops()).boxed()
                    .flatMap(at -> Stream.of(pin.route().inPort(at), pin.route().outPort(at))).collect(toList());
            return entry;
        }

        Pin toPin() {
            Tuple tuple = Tuple.of(Boolean.TRUE.equals(udp) ? Tuple.UDP : Tuple.TCP,
                    within("vlan", vlan, Frame.UNTAGGED, VlanId.MAX_VLAN).intValue(),
                    required("src", src), within("srcPort", srcPort, 0, MAX_PORT).intValue(),
                    required("dst", dst), within("dstPort", dstPort, 0, MAX_PORT).intValue());
            return Pin.of(tuple, route(), within("sinceMs", sinceMs, 0, Long.MAX_VALUE));
        }

        private Route route() {
            List<Link> links = new ArrayList<>();
            Set<String> crossed = new HashSet<>();
            for (List<Port> pair : Lists.partition(each("ports", ports, Integer.MAX_VALUE, port -> port), 2)) {
                String id = pair.get(0).switchId();
                if (pair.size() < 2 || !id.equals(pair.get(1).switchId()) || !crossed.add(id)) {
                    throw refusal("ports", "it is not a path with two ports for each switch");
                }
                if (crossed.size() > 1) {
                    links.add(Link.of(ports.get(2 * links.size() + 1), pair.get(0)));
                }
            }
            return Route.of(required("ports", Iterables.getFirst(ports, null)), links, Iterables.getLast(ports));
        }
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    private static final class DrainEntry {
        @JsonProperty("switch")
        DeviceId switchId;
        List<Port> link;
        Long sinceMs;

        static DrainEntry of(Drain drain) {
            DrainEntry entry = new DrainEntry();
            entry.switchId = drain.link().isPresent() ? null : DeviceId.deviceId(drain.id());
            entry.link = drain.link().map(link -> List.of(link.src(), link.dst())).orElse(null);
            entry.sinceMs = drain.madeAtMs();
            return entry;
        }

        Drain toDrain() {
            within("sinceMs", sinceMs, 0, Long.MAX_VALUE);
            if (switchId != null) {
                return Drain.ofSwitch(switchId.toString(), sinceMs);
            }
            if (each("link", link, 2, port -> port).size() < 2) {
                throw refusal("link", "it does not hold two ports");
            }
            return Drain.ofLink(Link.of(link.get(0), link.get(1)), sinceMs);
        }
    }
}
