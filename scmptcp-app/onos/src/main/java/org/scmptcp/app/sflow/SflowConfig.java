package org.scmptcp.app.sflow;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.Config;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.wire.Address;

/** A switch's sFlow agent, under {@code devices/ID/scmptcpSflow} in the network configuration. */
public final class SflowConfig extends Config<DeviceId> {
    static final String KEY = "scmptcpSflow";
    private static final Set<String> FIELDS = Set.of("agent", "source", "subAgent", "ports");
    private static final int MAX_PORTS = 4096;
    private static final long MAX_32_BITS = 0xffffffffL;

    /** Throws instead of returning false, since only then does ONOS tell the operator the cause. */
    @Override
    public boolean isValid() {
        node.fieldNames().forEachRemaining(name -> checkArgument(FIELDS.contains(name),
                "%s is not one of agent, source, subAgent and ports", Setting.quote(name)));
        checkArgument(node.has("agent"), "agent: the address is missing");
        agent();
        source();
        subAgent();
        ports();
        return true;
    }

    Address agent() {
        return address("agent");
    }

    Optional<Address> source() {
        return node.has("source") ? Optional.of(address("source")) : Optional.empty();
    }

    Optional<Long> subAgent() {
        return Optional.ofNullable(node.get("subAgent")).map(value -> number("subAgent", value.toString(), 0));
    }

    /** Port numbers by ifIndex. */
    Map<Long, Long> ports() {
        JsonNode table = node.path("ports");
        checkArgument(table.isMissingNode() || table.isObject(), "ports: it is not an object such as {\"1001\": 1}");
        checkArgument(table.size() <= MAX_PORTS, "ports: %s are more than the limit of %s", table.size(), MAX_PORTS);
        Map<Long, Long> ports = new HashMap<>();
        Set<Long> taken = new HashSet<>();
        table.fields().forEachRemaining(entry -> {
            long ifIndex = number("ports", entry.getKey(), 1);
            long port = number("ports/" + ifIndex, entry.getValue().toString(), 0);
            checkArgument(taken.add(port), "ports/%s: port %s has another ifIndex too", ifIndex, port);
            checkArgument(ports.put(ifIndex, port) == null, "ports/%s: it is given twice", ifIndex);
        });
        return ports;
    }

    private Address address(String field) {
        String text = node.get(field).asText();
        checkArgument(InetAddresses.isInetAddress(text), "%s: %s is not an IP address", field, Setting.quote(text));
        return Address.parse(text);
    }

    private static long number(String place, String text, long min) {
        Long value = Longs.tryParse(text);
        checkArgument(value != null && value >= min && value <= MAX_32_BITS,
                "%s: %s is not a whole number from %s to %s", place, Setting.quote(text), min, MAX_32_BITS);
        return value;
    }
}
