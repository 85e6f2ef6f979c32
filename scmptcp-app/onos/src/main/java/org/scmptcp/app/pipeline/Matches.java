package org.scmptcp.app.pipeline;

import static java.util.stream.Collectors.toList;
import static org.scmptcp.app.runtime.Translation.ip;
import static org.scmptcp.app.runtime.Translation.vlanId;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.onlab.packet.Ethernet;
import org.onlab.packet.ICMP;
import org.onlab.packet.ICMP6;
import org.onlab.packet.IPv4;
import org.onlab.packet.IPv6;
import org.onlab.packet.IpPrefix;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onlab.packet.VlanId;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.criteria.EthCriterion;
import org.onosproject.net.flow.criteria.IPCriterion;
import org.onosproject.net.flow.criteria.IPProtocolCriterion;
import org.onosproject.net.flow.criteria.TcpPortCriterion;
import org.onosproject.net.flow.criteria.UdpPortCriterion;
import org.onosproject.net.flow.criteria.VlanIdCriterion;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.settings.Prefix;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Neighbours;
import org.scmptcp.engine.wire.Tuple;

/** The matches that several tables use. */
public final class Matches {
    private static final MacAddress GROUP_BIT = MacAddress.valueOf("01:00:00:00:00:00");

    private Matches() {
    }

    public static TrafficSelector.Builder all() {
        return DefaultTrafficSelector.builder();
    }

    static TrafficSelector.Builder from(Port inPort) {
        return all().matchInPort(Translation.number(inPort));
    }

    static TrafficSelector.Builder with(long metadata) {
        return all().matchMetadata(metadata);
    }

    /** ARP, and IPv6's neighbour solicitations and advertisements. */
    public static Stream<TrafficSelector.Builder> resolution() {
        return Stream.of(all().matchEthType(Ethernet.TYPE_ARP),
                icmpv6(Neighbours.SOLICITATION), icmpv6(Neighbours.ADVERTISEMENT));
    }

    /** The echo requests of IPv4 and IPv6. */
    static Stream<TrafficSelector.Builder> pings() {
        return Stream.of(icmpv6(ICMP6.ECHO_REQUEST), all().matchEthType(Ethernet.TYPE_IPV4)
                .matchIPProtocol(IPv4.PROTOCOL_ICMP).matchIcmpType(ICMP.TYPE_ECHO_REQUEST));
    }

    private static TrafficSelector.Builder icmpv6(int type) {
        return all().matchEthType(Ethernet.TYPE_IPV6).matchIPProtocol(IPv6.PROTOCOL_ICMP6).matchIcmpv6Type((byte) type);
    }

    public static TrafficSelector.Builder tcp(boolean ipv6) {
        return protocol(all(), Tuple.TCP, ipv6);
    }

    public static TrafficSelector.Builder udp(boolean ipv6) {
        return protocol(all(), Tuple.UDP, ipv6);
    }

    private static TrafficSelector.Builder protocol(TrafficSelector.Builder match, int protocol, boolean ipv6) {
        return match.matchEthType(ipv6 ? Ethernet.TYPE_IPV6 : Ethernet.TYPE_IPV4).matchIPProtocol((byte) protocol);
    }

    static TrafficSelector.Builder unicast(TrafficSelector.Builder match) {
        return match.matchEthDstMasked(MacAddress.ZERO, GROUP_BIT);
    }

    static Criterion srcPort(int protocol, int port) {
        TpPort number = TpPort.tpPort(port);
        return protocol == Tuple.UDP ? Criteria.matchUdpSrc(number) : Criteria.matchTcpSrc(number);
    }

    static Criterion dstPort(int protocol, int port) {
        TpPort number = TpPort.tpPort(port);
        return protocol == Tuple.UDP ? Criteria.matchUdpDst(number) : Criteria.matchTcpDst(number);
    }

    static TrafficSelector.Builder hostKey(HostKey host) {
        return all().matchEthDst(MacAddress.valueOf(host.mac())).matchVlanId(vlanId(host.vlan()));
    }

    static TrafficSelector.Builder label(LabelMatch label) {
        TrafficSelector.Builder match = all().matchVlanId(vlanId(label.vid()))
                .matchEthDstMasked(MacAddress.valueOf(label.dstMac()), MacAddress.valueOf(label.dstMask()));
        return label.srcMask() == 0 ? match
                : match.matchEthSrcMasked(MacAddress.valueOf(label.srcMac()), MacAddress.valueOf(label.srcMask()));
    }

    static TrafficSelector.Builder flow(Tuple tuple, long dstMac) {
        return flow(hostKey(HostKey.of(dstMac, tuple.vlan())), tuple);
    }

    /** Narrows a match to a flow's protocol, IP addresses and ports. */
    static TrafficSelector.Builder flow(TrafficSelector.Builder match, Tuple tuple) {
        return protocol(match, tuple.protocol(), tuple.src().isIpv6())
                .add(source(ip(tuple.src()).toIpPrefix())).add(destination(ip(tuple.dst()).toIpPrefix()))
                .add(srcPort(tuple.protocol(), tuple.srcPort())).add(dstPort(tuple.protocol(), tuple.dstPort()));
    }

    /** Reads back what {@link #flow} wrote. */
    static Tuple tuple(TrafficSelector match) {
        boolean ipv6 = match.getCriterion(Criterion.Type.IPV6_SRC) != null;
        VlanId tag = ((VlanIdCriterion) match.getCriterion(Criterion.Type.VLAN_VID)).vlanId();
        EthCriterion label = (EthCriterion) match.getCriterion(Criterion.Type.ETH_DST_MASKED);
        return Tuple.of(((IPProtocolCriterion) match.getCriterion(Criterion.Type.IP_PROTO)).protocol(),
                label != null ? Label.in(label.mac().toLong()).vlan()
                        : Translation.vlan(tag),
                address(match, ipv6 ? Criterion.Type.IPV6_SRC : Criterion.Type.IPV4_SRC),
                port(match, Criterion.Type.TCP_SRC, Criterion.Type.UDP_SRC),
                address(match, ipv6 ? Criterion.Type.IPV6_DST : Criterion.Type.IPV4_DST),
                port(match, Criterion.Type.TCP_DST, Criterion.Type.UDP_DST));
    }

    private static Address address(TrafficSelector match, Criterion.Type type) {
        return Address.of(((IPCriterion) match.getCriterion(type)).ip().address().toOctets());
    }

    private static int port(TrafficSelector match, Criterion.Type tcp, Criterion.Type udp) {
        return match.getCriterion(tcp) != null ? ((TcpPortCriterion) match.getCriterion(tcp)).tcpPort().toInt()
                : ((UdpPortCriterion) match.getCriterion(udp)).udpPort().toInt();
    }

    /** Between them, they match the scope's TCP, or its UDP. */
    static List<TrafficSelector.Builder> scope(Scope scope, int protocol) {
        List<TrafficSelector.Builder> matches = new ArrayList<>();
        for (boolean ipv6 : List.of(false, true)) {
            for (List<Criterion> addresses : addresses(scope, ipv6)) {
                for (List<Criterion> ports : ports(scope, protocol)) {
                    TrafficSelector.Builder match = protocol(all(), protocol, ipv6);
                    Iterables.concat(addresses, ports).forEach(match::add);
                    matches.add(match);
                }
            }
        }
        return matches;
    }

    private static List<List<Criterion>> addresses(Scope scope, boolean ipv6) {
        // A switch reports a /0 match as no match at all, and ONOS would not know its own rule again.
        Stream<Prefix> family = scope.prefixes().stream().filter(prefix -> prefix.address().isIpv6() == ipv6);
        return scope.prefixes().isEmpty() ? List.of(List.of()) : family
                .map(prefix -> IpPrefix.valueOf(ip(prefix.address()), prefix.bits()))
                .flatMap(prefix -> prefix.prefixLength() == 0
                        ? Stream.of(List.<Criterion>of()) : either(source(prefix), destination(prefix)))
                .collect(toList());
    }

    private static List<List<Criterion>> ports(Scope scope, int protocol) {
        return scope.ports().isEmpty() ? List.of(List.of()) : scope.ports().stream()
                .flatMap(port -> either(srcPort(protocol, port), dstPort(protocol, port))).collect(toList());
    }

    private static Stream<List<Criterion>> either(Criterion one, Criterion other) {
        return Stream.of(List.of(one), List.of(other));
    }

    private static Criterion source(IpPrefix prefix) {
        return prefix.isIp6() ? Criteria.matchIPv6Src(prefix) : Criteria.matchIPSrc(prefix);
    }

    private static Criterion destination(IpPrefix prefix) {
        return prefix.isIp6() ? Criteria.matchIPv6Dst(prefix) : Criteria.matchIPDst(prefix);
    }
}
