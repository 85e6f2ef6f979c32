package org.scmptcp.app.runtime;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.toList;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.List;
import org.onlab.packet.IpAddress;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.onosproject.net.PortNumber;
import org.scmptcp.api.FlowId;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Converts between the engine's names for switches, ports, hosts and flows, and those of ONOS. */
public final class Translation {
    /** An id is a parsed URI, which is slow to make and would take more memory than a rule that holds it. */
    private static final LoadingCache<String, DeviceId> DEVICES =
            CacheBuilder.newBuilder().weakValues().build(CacheLoader.from((String id) -> DeviceId.deviceId(id)));

    private Translation() {
    }

    public static Port port(ConnectPoint point) {
        return Port.of(point.deviceId().toString(), point.port().toLong());
    }

    public static DeviceId device(Port port) {
        return DEVICES.getUnchecked(port.switchId());
    }

    public static PortNumber number(Port port) {
        return PortNumber.portNumber(port.number());
    }

    public static int vlan(VlanId id) {
        return id.equals(VlanId.NONE) ? Frame.UNTAGGED : id.toShort();
    }

    public static VlanId vlanId(int vlan) {
        return vlan == Frame.UNTAGGED ? VlanId.NONE : VlanId.vlanId((short) vlan);
    }

    public static HostId host(HostKey host) {
        return HostId.hostId(MacAddress.valueOf(host.mac()), vlanId(host.vlan()));
    }

    public static HostKey hostKey(HostId id) {
        return HostKey.of(id.mac().toLong(), vlan(id.vlanId()));
    }

    public static IpAddress ip(Address address) {
        return IpAddress.valueOf(address.isIpv6() ? IpAddress.Version.INET6 : IpAddress.Version.INET, address.bytes());
    }

    public static ConnectPoint point(Port port) {
        return new ConnectPoint(device(port), number(port));
    }

    public static List<DeviceId> path(Route route) {
        return route.switches().stream().map(DeviceId::deviceId).collect(toImmutableList());
    }

    public static List<String> switches(List<DeviceId> path) {
        return path.stream().map(DeviceId::toString).collect(toList());
    }

    public static FlowId flow(Tuple tuple) {
        return FlowId.of(ip(tuple.src()), tuple.srcPort(), ip(tuple.dst()), tuple.dstPort()).over(protocol(tuple));
    }

    public static FlowId.Protocol protocol(Tuple tuple) {
        return tuple.isUdp() ? FlowId.Protocol.UDP : FlowId.Protocol.TCP;
    }

    public static Tuple tuple(FlowId flow, int vlan) {
        return Tuple.of(flow.protocol() == FlowId.Protocol.UDP ? Tuple.UDP : Tuple.TCP, vlan,
                Address.of(flow.src().toOctets()), flow.srcPort(), Address.of(flow.dst().toOctets()), flow.dstPort());
    }
}
