package org.scmptcp.cli;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.onlab.packet.IpAddress;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.SubflowInfo;

/** Connections as lines for a terminal. */
final class ConnectionsText {
    private final DeviceService devices;

    ConnectionsText(DeviceService devices) {
        this.devices = devices;
    }

    List<String> lines(List<ConnectionInfo> connections) {
        if (connections.isEmpty()) {
            return List.of("No MPTCP connections.");
        }
        List<String> lines = new ArrayList<>();
        for (ConnectionInfo connection : connections) {
            lines.add(String.format("id=%s, version=%d, serverToken=%s, maxSubflows=%s, subflows=%d",
                    connection.id(), connection.version(), connection.serverToken().map(Json::token).orElse("unknown"),
                    connection.maxSubflows().map(String::valueOf).orElse("unannounced"), connection.subflows().size()));
            connection.subflows().forEach(subflow -> lines.add(line(subflow)));
        }
        return lines;
    }

    private String line(SubflowInfo subflow) {
        return String.format("  %s > %s%s%s, state=%s, path=%s",
                endpoint(subflow.src(), subflow.srcPort()), endpoint(subflow.dst(), subflow.dstPort()),
                subflow.vlan().map(vlan -> ", vlan=" + vlan).orElse(""),
                subflow.pathId().map(id -> ", pathId=" + id).orElse(""),
                subflow.state().name().toLowerCase(Locale.ROOT),
                subflow.path().stream().map(this::name).collect(joining(" > ")));
    }

    private static String endpoint(IpAddress address, int port) {
        return String.format(address.isIp6() ? "[%s]:%d" : "%s:%d", address, port);
    }

    /** The switch's configured name, with nothing in it that a terminal would obey. */
    private String name(DeviceId id) {
        return Optional.ofNullable(devices.getDevice(id)).map(device -> device.annotations().value(AnnotationKeys.NAME))
                .orElse(id.toString()).replaceAll("\\p{Cc}", "?");
    }
}
