package org.scmptcp.runtime.flow;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.onlab.packet.Ip4Address;
import org.onlab.packet.Ip4Prefix;
import org.onlab.packet.Ip6Address;
import org.onlab.packet.Ip6Prefix;
import org.onlab.packet.IpPrefix;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onlab.packet.VlanId;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.criteria.ArpOpCriterion;
import org.onosproject.net.flow.criteria.ArpPaCriterion;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.criteria.Criterion.Type;
import org.onosproject.net.flow.criteria.EthCriterion;
import org.onosproject.net.flow.criteria.EthTypeCriterion;
import org.onosproject.net.flow.criteria.ExtensionCriterion;
import org.onosproject.net.flow.criteria.IPCriterion;
import org.onosproject.net.flow.criteria.IPProtocolCriterion;
import org.onosproject.net.flow.criteria.IPv6NDTargetAddressCriterion;
import org.onosproject.net.flow.criteria.IcmpTypeCriterion;
import org.onosproject.net.flow.criteria.Icmpv6CodeCriterion;
import org.onosproject.net.flow.criteria.Icmpv6TypeCriterion;
import org.onosproject.net.flow.criteria.MetadataCriterion;
import org.onosproject.net.flow.criteria.PortCriterion;
import org.onosproject.net.flow.criteria.TcpPortCriterion;
import org.onosproject.net.flow.criteria.UdpPortCriterion;
import org.onosproject.net.flow.criteria.VlanIdCriterion;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.OFMatchV3;
import org.projectfloodlight.openflow.protocol.match.Match;
import org.projectfloodlight.openflow.protocol.match.MatchField;
import org.projectfloodlight.openflow.protocol.oxm.OFOxm;
import org.projectfloodlight.openflow.types.ArpOpcode;
import org.projectfloodlight.openflow.types.EthType;
import org.projectfloodlight.openflow.types.ICMPv4Type;
import org.projectfloodlight.openflow.types.IPAddress;
import org.projectfloodlight.openflow.types.IPv4Address;
import org.projectfloodlight.openflow.types.IPv6Address;
import org.projectfloodlight.openflow.types.IpProtocol;
import org.projectfloodlight.openflow.types.Masked;
import org.projectfloodlight.openflow.types.OFMetadata;
import org.projectfloodlight.openflow.types.OFValueType;
import org.projectfloodlight.openflow.types.OFVlanVidMatch;
import org.projectfloodlight.openflow.types.TransportPort;
import org.projectfloodlight.openflow.types.U8;
import org.scmptcp.runtime.OpenFlowIds;

/**
 * Translates selectors to OpenFlow matches and back. ONOS reinstalls a rule at every poll unless it reads back equal,
 * so each field's two directions are defined together.
 *
 * <p>Both directions throw {@link UnsupportedOperationException} for what they cannot express: leaving a field out
 * would widen the rule.
 */
final class Matches {
    private static final Map<Type, BiConsumer<Criterion, Match.Builder>> WRITERS = new EnumMap<>(Type.class);
    private static final Map<MatchField<?>, Function<Match, Criterion>> READERS = new HashMap<>();
    /** Stock ONOS asks the driver about these, and cannot read back a match on TCP flags or a register. */
    private static final Set<MatchField<?>> EXTENSIONS =
            Set.of(MatchField.CONNTRACK_STATE, MatchField.CONNTRACK_ZONE, MatchField.CONNTRACK_MARK);

    static {
        exact(Type.IN_PORT, MatchField.IN_PORT, c -> OpenFlowIds.ofPort(((PortCriterion) c).port()),
                port -> Criteria.matchInPort(OpenFlowIds.portNumber(port)));
        exact(Type.METADATA, MatchField.METADATA, c -> OFMetadata.ofRaw(((MetadataCriterion) c).metadata()),
                metadata -> Criteria.matchMetadata(metadata.getValue().getValue()));
        mac(Type.ETH_SRC, Type.ETH_SRC_MASKED, MatchField.ETH_SRC, Criteria::matchEthSrc, Criteria::matchEthSrcMasked);
        mac(Type.ETH_DST, Type.ETH_DST_MASKED, MatchField.ETH_DST, Criteria::matchEthDst, Criteria::matchEthDstMasked);
        exact(Type.ETH_TYPE, MatchField.ETH_TYPE, c -> EthType.of(((EthTypeCriterion) c).ethType().toShort() & 0xffff),
                type -> Criteria.matchEthType(type.getValue()));
        WRITERS.put(Type.VLAN_VID, Matches::writeVlan);
        READERS.put(MatchField.VLAN_VID, Matches::readVlan);
        exact(Type.IP_PROTO, MatchField.IP_PROTO, c -> IpProtocol.of(((IPProtocolCriterion) c).protocol()),
                protocol -> Criteria.matchIPProtocol(protocol.getIpProtocolNumber()));
        prefix(Type.IPV4_SRC, MatchField.IPV4_SRC, IPv4Address::of, IPv4Address::ofCidrMaskLength,
                Criteria::matchIPSrc);
        prefix(Type.IPV4_DST, MatchField.IPV4_DST, IPv4Address::of, IPv4Address::ofCidrMaskLength,
                Criteria::matchIPDst);
        prefix(Type.IPV6_SRC, MatchField.IPV6_SRC, IPv6Address::of, IPv6Address::ofCidrMaskLength,
                Criteria::matchIPv6Src);
        prefix(Type.IPV6_DST, MatchField.IPV6_DST, IPv6Address::of, IPv6Address::ofCidrMaskLength,
                Criteria::matchIPv6Dst);
        ToIntFunction<Criterion> tcpPort = c -> ((TcpPortCriterion) c).tcpPort().toInt();
        ToIntFunction<Criterion> udpPort = c -> ((UdpPortCriterion) c).udpPort().toInt();
        port(Type.TCP_SRC, MatchField.TCP_SRC, tcpPort, Criteria::matchTcpSrc);
        port(Type.TCP_DST, MatchField.TCP_DST, tcpPort, Criteria::matchTcpDst);
        port(Type.UDP_SRC, MatchField.UDP_SRC, udpPort, Criteria::matchUdpSrc);
        port(Type.UDP_DST, MatchField.UDP_DST, udpPort, Criteria::matchUdpDst);
        exact(Type.ARP_OP, MatchField.ARP_OP, c -> ArpOpcode.of(((ArpOpCriterion) c).arpOp()),
                operation -> Criteria.matchArpOp(operation.getOpcode()));
        exact(Type.ARP_SPA, MatchField.ARP_SPA, c -> IPv4Address.of(((ArpPaCriterion) c).ip().toInt()),
                address -> Criteria.matchArpSpa(Ip4Address.valueOf(address.getInt())));
        exact(Type.ARP_TPA, MatchField.ARP_TPA, c -> IPv4Address.of(((ArpPaCriterion) c).ip().toInt()),
                address -> Criteria.matchArpTpa(Ip4Address.valueOf(address.getInt())));
        exact(Type.IPV6_ND_TARGET, MatchField.IPV6_ND_TARGET,
                c -> IPv6Address.of(((IPv6NDTargetAddressCriterion) c).targetAddress().toOctets()),
                address -> Criteria.matchIPv6NDTargetAddress(Ip6Address.valueOf(address.getBytes())));
        exact(Type.ICMPV4_TYPE, MatchField.ICMPV4_TYPE, c -> ICMPv4Type.of(((IcmpTypeCriterion) c).icmpType()),
                type -> Criteria.matchIcmpType(type.getType()));
        exact(Type.ICMPV6_TYPE, MatchField.ICMPV6_TYPE, c -> U8.of(((Icmpv6TypeCriterion) c).icmpv6Type()),
                type -> Criteria.matchIcmpv6Type(type.getValue()));
        exact(Type.ICMPV6_CODE, MatchField.ICMPV6_CODE, c -> U8.of(((Icmpv6CodeCriterion) c).icmpv6Code()),
                code -> Criteria.matchIcmpv6Code(code.getValue()));
    }

    private Matches() {
    }

    static Match write(TrafficSelector selector, OFFactory factory, Extensions extensions) {
        Match.Builder match = factory.buildMatch();
        for (Criterion criterion : selector.criteria()) {
            if (criterion instanceof ExtensionCriterion) {
                set(extensions.write(((ExtensionCriterion) criterion).extensionSelector(), factory), match);
            } else {
                require(WRITERS.containsKey(criterion.type()), criterion);
                WRITERS.get(criterion.type()).accept(criterion, match);
            }
        }
        return match.build();
    }

    static TrafficSelector read(Match match, Extensions extensions) {
        TrafficSelector.Builder selector = DefaultTrafficSelector.builder();
        for (MatchField<?> field : match.getMatchFields()) {
            if (EXTENSIONS.contains(field)) {
                selector.add(extensions.read(((OFMatchV3) match).getOxmList().get(field)));
            } else {
                require(READERS.containsKey(field), match);
                selector.add(READERS.get(field).apply(match));
            }
        }
        return selector.build();
    }

    private static <V extends OFValueType<V>> void set(OFOxm<V> field, Match.Builder match) {
        if (field.isMasked()) {
            match.setMasked(field.getMatchField(), field.getValue(), field.getMask());
        } else {
            match.setExact(field.getMatchField(), field.getValue());
        }
    }

    private static <V extends OFValueType<V>> void exact(Type type, MatchField<V> field,
            Function<Criterion, V> value, Function<V, Criterion> criterion) {
        WRITERS.put(type, (c, match) -> match.setExact(field, value.apply(c)));
        READERS.put(field, match -> {
            require(match.isExact(field), match);
            return criterion.apply(match.get(field));
        });
    }

    private static void mac(Type type, Type maskedType,
            MatchField<org.projectfloodlight.openflow.types.MacAddress> field,
            Function<MacAddress, Criterion> exact, BiFunction<MacAddress, MacAddress, Criterion> masked) {
        WRITERS.put(type, (c, match) -> match.setExact(field, OpenFlowIds.ofMac(((EthCriterion) c).mac())));
        WRITERS.put(maskedType, (c, match) -> match.setMasked(field,
                OpenFlowIds.ofMac(((EthCriterion) c).mac()), OpenFlowIds.ofMac(((EthCriterion) c).mask())));
        READERS.put(field, match -> match.isExact(field) ? exact.apply(OpenFlowIds.mac(match.get(field)))
                : masked.apply(OpenFlowIds.mac(match.getMasked(field).getValue()),
                        OpenFlowIds.mac(match.getMasked(field).getMask())));
    }

    private static void port(Type type, MatchField<TransportPort> field, ToIntFunction<Criterion> number,
            Function<TpPort, Criterion> criterion) {
        exact(type, field, c -> TransportPort.of(number.applyAsInt(c)),
                port -> criterion.apply(TpPort.tpPort(port.getPort())));
    }

    private static <A extends IPAddress<A>> void prefix(Type type, MatchField<A> field, Function<byte[], A> address,
            IntFunction<A> mask, Function<IpPrefix, Criterion> criterion) {
        WRITERS.put(type, (c, match) -> {
            IpPrefix prefix = ((IPCriterion) c).ip();
            // A switch forgets a field that matches everything, so the rule would never read back equal.
            require(prefix.prefixLength() > 0, c);
            byte[] octets = prefix.address().toOctets();
            if (prefix.prefixLength() == octets.length * Byte.SIZE) {
                match.setExact(field, address.apply(octets));
            } else {
                match.setMasked(field, address.apply(octets), mask.apply(prefix.prefixLength()));
            }
        });
        READERS.put(field, match -> {
            if (match.isExact(field)) {
                byte[] octets = match.get(field).getBytes();
                return criterion.apply(prefixOf(octets, octets.length * Byte.SIZE));
            }
            Masked<A> masked = match.getMasked(field);
            require(masked.getMask().isCidrMask(), match);
            return criterion.apply(prefixOf(masked.getValue().getBytes(), masked.getMask().asCidrMaskLength()));
        });
    }

    private static IpPrefix prefixOf(byte[] octets, int length) {
        return octets.length == Integer.BYTES ? Ip4Prefix.valueOf(octets, length) : Ip6Prefix.valueOf(octets, length);
    }

    private static void writeVlan(Criterion criterion, Match.Builder match) {
        VlanId vlan = ((VlanIdCriterion) criterion).vlanId();
        if (vlan.equals(VlanId.ANY)) {
            match.setMasked(MatchField.VLAN_VID, OFVlanVidMatch.PRESENT, OFVlanVidMatch.PRESENT);
        } else {
            match.setExact(MatchField.VLAN_VID,
                    vlan.equals(VlanId.NONE) ? OFVlanVidMatch.UNTAGGED : OFVlanVidMatch.ofVlan(vlan.toShort()));
        }
    }

    private static Criterion readVlan(Match match) {
        if (match.isExact(MatchField.VLAN_VID)) {
            OFVlanVidMatch vlan = match.get(MatchField.VLAN_VID);
            return Criteria.matchVlanId(vlan.isPresentBitSet() ? VlanId.vlanId(vlan.getVlan()) : VlanId.NONE);
        }
        Masked<OFVlanVidMatch> masked = match.getMasked(MatchField.VLAN_VID);
        require(masked.getValue().isPresentBitSet() && masked.getMask().equals(OFVlanVidMatch.PRESENT), match);
        return Criteria.matchVlanId(VlanId.ANY);
    }

    private static void require(boolean supported, Object what) {
        if (!supported) {
            throw new UnsupportedOperationException("the bundled ONOS cannot match on " + what);
        }
    }
}
