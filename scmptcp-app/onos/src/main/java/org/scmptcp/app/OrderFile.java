package org.scmptcp.app;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.onosproject.net.DeviceId;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/**
 * The file that holds the pins, the drains and the mode.
 *
 * <p>A single node of ONOS restarts with empty stores, and then even resets component properties. Its
 * {@code PersistenceService} writes under Karaf's data folder, which a clean start deletes. So the file lies beside
 * ONOS's own start-up configuration.
 */
final class OrderFile {
    /** ONOS finds its configuration in the same way, from Karaf's folder. */
    static final Path DEFAULT = Path.of("..", "config", "scmptcp-orders.json").toAbsolutePath().normalize();

    private static final int FORMAT = 1;
    private static final int MAX_BYTES = 16 << 20;
    private static final int MAX_PORT = 65_535;
    private static final int MAX_VLAN = 4095;

    private final ObjectMapper mapper = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private final Path path;
    private final WholeFile.Guard guard;

    OrderFile(Path path, WholeFile.Guard guard) {
        this.path = path;
        this.guard = guard;
    }

    Path path() {
        return path;
    }

    /** A file that is not there holds nothing. */
    StoredOrders read() throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            checkArgument(bytes.length <= MAX_BYTES, "it is larger than %s bytes", MAX_BYTES);
            JsonNode json = mapper.readTree(bytes);
            checkArgument(json != null && json.path("format").isInt() && json.path("format").asInt() == FORMAT,
                    "its 'format' is not %s", FORMAT);
            checkArgument(json.path("observing").isBoolean(), "'observing' is not true or false");
            return StoredOrders.of(json.path("observing").asBoolean(), list(json, "pins", Pin.LIMIT, OrderFile::pin),
                    list(json, "drains", Drain.LIMIT, OrderFile::drain));
        } catch (NoSuchFileException e) {
            return StoredOrders.NONE;
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    void write(StoredOrders standing, boolean ordered) throws IOException {
        ObjectNode json = mapper.createObjectNode().put("format", FORMAT).put("observing", standing.observing());
        ArrayNode pins = json.putArray("pins");
        standing.pins().forEach(pin -> put(pins.addObject(), pin));
        ArrayNode drains = json.putArray("drains");
        standing.drains().forEach(drain -> put(drains.addObject(), drain));
        byte[] bytes = mapper.writerWithDefaultPrettyPrinter().writeValueAsBytes(json);
        if (bytes.length > MAX_BYTES) {
            throw new IOException("it would be larger than " + MAX_BYTES + " bytes");
        }
        guard.change(path, ordered, () -> WholeFile.replace(path, out -> out.write(bytes)));
    }

    private static void put(ObjectNode json, Pin pin) {
        Tuple tuple = pin.tuple();
        ArrayNode ports = json.put("src", tuple.src().toString()).put("srcPort", tuple.srcPort())
                .put("dst", tuple.dst().toString()).put("dstPort", tuple.dstPort()).put("vlan", tuple.vlan())
                .put("sinceMs", pin.madeAtMs()).putArray("ports");
        for (int at = 0; at <= pin.route().hops(); at++) {
            ports.add(pin.route().inPort(at).toString()).add(pin.route().outPort(at).toString());
        }
    }

    private static void put(ObjectNode json, Drain drain) {
        drain.link().ifPresentOrElse(
                link -> json.putArray("link").add(link.src().toString()).add(link.dst().toString()),
                () -> json.put("switch", drain.id()));
        json.put("sinceMs", drain.madeAtMs());
    }

    /** The ports are those by which the flow enters and leaves each switch. */
    private static Pin pin(JsonNode json) {
        List<Port> ports = list(json, "ports", Integer.MAX_VALUE, OrderFile::port);
        checkArgument(ports.size() >= 2 && ports.size() % 2 == 0, "'ports' does not hold two for each switch");
        List<Link> links = new ArrayList<>();
        Set<String> crossed = new HashSet<>();
        for (int i = 0; i < ports.size(); i += 2) {
            String id = ports.get(i).switchId();
            checkArgument(id.equals(ports.get(i + 1).switchId()) && crossed.add(id), "'ports' is not a path");
            if (i > 0) {
                links.add(Link.of(ports.get(i - 1), ports.get(i)));
            }
        }
        Tuple tuple = Tuple.of((int) number(json, "vlan", Frame.UNTAGGED, MAX_VLAN),
                address(json, "src"), (int) number(json, "srcPort", 0, MAX_PORT),
                address(json, "dst"), (int) number(json, "dstPort", 0, MAX_PORT));
        return Pin.of(tuple, Route.of(ports.get(0), links, Iterables.getLast(ports)), sinceMs(json));
    }

    private static Drain drain(JsonNode json) {
        if (json.path("switch").isTextual()) {
            return Drain.ofSwitch(json.path("switch").asText(), sinceMs(json));
        }
        List<Port> ends = list(json, "link", 2, OrderFile::port);
        checkArgument(ends.size() == 2, "'link' does not hold two ports");
        return Drain.ofLink(Link.of(ends.get(0), ends.get(1)), sinceMs(json));
    }

    private static Port port(JsonNode json) {
        String text = json.asText();
        checkArgument(text.matches("[!-~]+/\\d{1,10}"), "%s is not SWITCH/PORT", Setting.quote(text));
        int slash = text.lastIndexOf('/');
        // An id that ONOS would refuse must fail here, and not when the pins are listed.
        String id = DeviceId.deviceId(text.substring(0, slash)).toString();
        return Port.of(id, Long.parseLong(text.substring(slash + 1)));
    }

    private static Address address(JsonNode json, String key) {
        checkArgument(InetAddresses.isInetAddress(json.path(key).asText()), "'%s' is not an IP address", key);
        return Address.parse(json.path(key).asText());
    }

    private static long sinceMs(JsonNode json) {
        return number(json, "sinceMs", 0, Long.MAX_VALUE);
    }

    private static long number(JsonNode json, String key, long min, long max) {
        JsonNode value = json.path(key);
        checkArgument(value.isIntegralNumber() && value.canConvertToLong() && value.asLong() >= min
                && value.asLong() <= max, "'%s' is not a whole number from %s to %s", key, min, max);
        return value.asLong();
    }

    private static <T> List<T> list(JsonNode json, String key, int limit, Function<JsonNode, T> item) {
        checkArgument(json.path(key).isArray(), "'%s' is not a list", key);
        checkArgument(json.path(key).size() <= limit, "'%s' has more than %s items", key, limit);
        return Lists.newArrayList(json.path(key)).stream().map(item).collect(toList());
    }
}
