package org.scmptcp.app;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.toList;

import java.util.Optional;
import org.onlab.packet.IpAddress;
import org.onlab.packet.VlanId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Converts between the engine's values and those of ONOS and the service API. */
final class Translation {
    private Translation() {
    }

    static Port port(ConnectPoint point) {
        return Port.of(point.deviceId().toString(), point.port().toLong());
    }

    static DeviceId device(Port port) {
        return DeviceId.deviceId(port.switchId());
    }

    static PortNumber number(Port port) {
        return PortNumber.portNumber(port.number());
    }

    static int vlan(VlanId id) {
        return id.equals(VlanId.NONE) ? Frame.UNTAGGED : id.toShort();
    }

    static VlanId vlanId(int vlan) {
        return vlan == Frame.UNTAGGED ? VlanId.NONE : VlanId.vlanId((short) vlan);
    }

    static IpAddress ip(Address address) {
        return IpAddress.valueOf(address.isIpv6() ? IpAddress.Version.INET6 : IpAddress.Version.INET, address.bytes());
    }

    static ConnectionInfo info(Connection connection) {
        return ConnectionInfo.of(connection.id(), connection.version().number(), connection.clientToken(),
                connection.serverToken(), connection.maxSubflows(),
                connection.subflows().stream().map(Translation::info).collect(toList()));
    }

    static LinkInfo info(Link link, LinkLoad load, long nowMs) {
        return LinkInfo.builder()
                .src(new ConnectPoint(device(link.src()), number(link.src())))
                .dst(new ConnectPoint(device(link.dst()), number(link.dst())))
                .capacityBps(load.capacityBps()).rateBps(load.measuredBps()).loss(load.loss())
                .flows(load.activeFlows()).bottleneck(load.congestedForMs() >= 0)
                .source(load.source().map(source -> LinkInfo.Source.valueOf(source.name())))
                .ageMs(load.source().map(source -> Math.max(0, load.ageMs(nowMs))))
                .build();
    }

    private static SubflowInfo info(Subflow subflow) {
        Tuple tuple = subflow.ends().tuple();
        return SubflowInfo.builder()
                .src(ip(tuple.src())).srcPort(tuple.srcPort())
                .dst(ip(tuple.dst())).dstPort(tuple.dstPort())
                .vlan(Optional.of(tuple.vlan()).filter(vlan -> vlan != Frame.UNTAGGED))
                .pathId(subflow.pathId())
                .openedByServer(subflow.openedByServer())
                .state(SubflowInfo.State.valueOf(subflow.state().name()))
                .path(subflow.route().switches().stream().map(DeviceId::deviceId).collect(toImmutableList()))
                .build();
    }
}
