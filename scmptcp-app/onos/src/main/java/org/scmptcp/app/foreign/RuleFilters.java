package org.scmptcp.app.foreign;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.onlab.packet.Ethernet;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onlab.packet.VlanId;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.criteria.Criterion.Type;
import org.onosproject.net.flow.criteria.EthCriterion;
import org.onosproject.net.flow.criteria.IPCriterion;
import org.onosproject.net.flow.criteria.TcpPortCriterion;
import org.onosproject.net.flow.criteria.UdpPortCriterion;
import org.onosproject.net.flow.criteria.VlanIdCriterion;
import org.onosproject.net.flow.instructions.Instruction;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.settings.Prefix;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;

/**
 * The frames that must reach one foreign rule without a label, so that it does what its application meant.
 *
 * <p>A label hides a frame's MAC addresses and VLAN. A rule that only drops, by IP addresses, ports, Ethernet type or
 * input port, needs no filter. One that matches what a label overwrites, or passes frames on, needs one for the frames
 * that it could match, and one for those whose label it could mistake for them.
 */
final class RuleFilters {
    /** No link ends there, so such a filter only has the switch's neighbours given rules. */
    private static final long NO_PORT = -1;
    private static final long WHOLE_MAC = MacAddress.BROADCAST.toLong();
    private static final long GROUP_BIT = 0x0100_0000_0000L;
    /** A label overwrites the first five, and its tag may disturb the rest. An extension can match anything. */
    private static final Set<Type> DISTURBED = EnumSet.of(Type.ETH_DST, Type.ETH_DST_MASKED, Type.ETH_SRC,
            Type.ETH_SRC_MASKED, Type.VLAN_VID, Type.VLAN_PCP, Type.INNER_VLAN_VID, Type.INNER_VLAN_PCP,
            Type.EXTENSION);
    /** After these, a frame may be for any host. */
    private static final Set<Instruction.Type> REDIRECTING = EnumSet.of(Instruction.Type.L2MODIFICATION,
            Instruction.Type.GROUP, Instruction.Type.TABLE, Instruction.Type.EXTENSION);
    private static final Set<Criterion> DISCOVERY =
            Set.of(Criteria.matchEthType(Ethernet.TYPE_LLDP), Criteria.matchEthType(Ethernet.TYPE_BSN));

    private final ForeignRule foreign;
    private final boolean passesOn;
    private final Masked dst;
    private final Masked src;
    private final Optional<Integer> vlan;

    private RuleFilters(ForeignRule foreign) {
        this.foreign = foreign;
        // What it sends to the controller, its application may send on.
        passesOn = foreign.isRequest() || foreign.forwards() || has(Set.of(Instruction.Type.EXTENSION));
        dst = address(Type.ETH_DST, Type.ETH_DST_MASKED);
        src = address(Type.ETH_SRC, Type.ETH_SRC_MASKED);
        vlan = foreign.field(Type.VLAN_VID, VlanIdCriterion.class).map(VlanIdCriterion::vlanId)
                .filter(id -> !id.equals(VlanId.ANY)).map(Translation::vlan);
    }

    /** For a rule of the first table. The predicate tells whether ONOS requests such packets from every switch. */
    static List<Filter> of(ForeignRule foreign, Predicate<TrafficSelector> isRequestedEverywhere) {
        RuleFilters made = new RuleFilters(foreign);
        return made.areNeeded(isRequestedEverywhere) ? made.filters() : List.of();
    }

    /** A request in every switch has had its packet from the first, where there was no label yet. */
    private boolean areNeeded(Predicate<TrafficSelector> isRequestedEverywhere) {
        TrafficSelector match = foreign.rule.selector();
        if (foreign.isFallback() || YieldRules.hides(foreign) || (dst.mac & GROUP_BIT) != 0
                || !Collections.disjoint(match.criteria(), DISCOVERY) || passesOn && foreign.isForIpGroups()) {
            return false;
        }
        return match.criteria().stream().map(Criterion::type).anyMatch(DISTURBED::contains) || passesOn
                && !(foreign.isRequest() && foreign.inPort().isEmpty() && isRequestedEverywhere.test(match));
    }

    private List<Filter> filters() {
        Filter.Builder meant = anyDestination().dstMac(dst.mac).dstMask(dst.mask);
        vlan.ifPresent(meant::vlan);
        List<Filter> filters = new ArrayList<>(List.of(meant.build()));
        mistaken().ifPresent(filters::add);
        if (passesOn && has(REDIRECTING)) {
            filters.add(Filter.builder().inPort(NO_PORT).tcp(false).udp(false).forwards(true).build());
        }
        return filters.stream().distinct().collect(toList());
    }

    /** The frames whose label the rule could match. A label's destination tells of nothing but the frame's VLAN. */
    private Optional<Filter> mistaken() {
        Label value = Label.in(dst.mac);
        Label covered = Label.in(dst.mask);
        if (!dst.fitsLabel(vlan.orElse(Label.ARRIVED_VID))
                || covered.hostId() == Label.MAX_HOST_ID && value.hostId() == 0) {
            return Optional.empty();
        }
        Filter.Builder filter = anyDestination();
        // Only a field of ones reads as untagged.
        return Optional.of((covered.vlan() == Frame.UNTAGGED ? filter.vlan(value.vlan()) : filter).build());
    }

    /** What it cannot express, such as a masked port, it leaves open. */
    private Filter.Builder anyDestination() {
        Filter.Builder filter = Filter.builder().srcMac(src.mac).srcMask(src.mask).tcp(foreign.matchesTcp())
                .udp(foreign.matchesUdp()).forwards(passesOn);
        foreign.inPort().ifPresent(point -> filter.inPort(point.port().toLong()));
        prefix(Type.IPV4_SRC, Type.IPV6_SRC).ifPresent(filter::src);
        prefix(Type.IPV4_DST, Type.IPV6_DST).ifPresent(filter::dst);
        port(Type.TCP_SRC, Type.UDP_SRC).ifPresent(filter::srcPort);
        port(Type.TCP_DST, Type.UDP_DST).ifPresent(filter::dstPort);
        return filter;
    }

    private boolean has(Set<Instruction.Type> types) {
        return foreign.rule.treatment().allInstructions().stream().map(Instruction::type).anyMatch(types::contains);
    }

    private Masked address(Type exact, Type masked) {
        return foreign.field(exact, EthCriterion.class).map(field -> new Masked(field.mac(), WHOLE_MAC))
                .or(() -> foreign.field(masked, EthCriterion.class)
                        .map(field -> new Masked(field.mac(), field.mask().toLong())))
                .orElse(new Masked(MacAddress.ZERO, 0));
    }

    private Optional<Prefix> prefix(Type ipv4, Type ipv6) {
        return foreign.field(ipv4, IPCriterion.class).or(() -> foreign.field(ipv6, IPCriterion.class))
                .map(field -> Prefix.of(Address.of(field.ip().address().toOctets()), field.ip().prefixLength()));
    }

    private Optional<Integer> port(Type tcp, Type udp) {
        return foreign.field(tcp, TcpPortCriterion.class).map(TcpPortCriterion::tcpPort)
                .or(() -> foreign.field(udp, UdpPortCriterion.class).map(UdpPortCriterion::udpPort)).map(TpPort::toInt);
    }

    /** Some bits of a MAC address. */
    private static final class Masked {
        private static final long ANY_LABEL = LabelMatch.any(0).dstMac();

        final long mac;
        final long mask;

        Masked(MacAddress mac, long mask) {
            this.mac = mac.toLong() & mask;
            this.mask = mask;
        }

        boolean fitsLabel(int vid) {
            return Label.isLike(mac | ANY_LABEL & ~mask, vid);
        }
    }
}
