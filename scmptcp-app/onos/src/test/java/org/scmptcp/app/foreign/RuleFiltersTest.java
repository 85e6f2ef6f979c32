package org.scmptcp.app.foreign;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.onlab.packet.Ethernet;
import org.onlab.packet.IPv4;
import org.onlab.packet.IpPrefix;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onlab.packet.VlanId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.settings.Prefix;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;

class RuleFiltersTest {
    private static final MacAddress GLOBAL = MacAddress.valueOf("00:11:22:33:44:55");
    private static final MacAddress GROUP = MacAddress.valueOf("01:00:00:00:00:00");
    private static final TrafficTreatment DROP = DefaultTrafficTreatment.emptyTreatment();
    private static final TrafficTreatment ASK = DefaultTrafficTreatment.builder().punt().build();
    private static final TrafficTreatment ON =
            DefaultTrafficTreatment.builder().setOutput(PortNumber.portNumber(2)).build();
    private static final Filter EVERYTHING = Filter.builder().build();

    private static TrafficSelector.Builder all() {
        return DefaultTrafficSelector.builder();
    }

    private static TrafficSelector.Builder ip() {
        return all().matchEthType(Ethernet.TYPE_IPV4);
    }

    private static List<Filter> filters(int priority, TrafficSelector.Builder match, TrafficTreatment treatment) {
        FlowRule rule = DefaultFlowRule.builder().forDevice(DeviceId.deviceId("of:1")).withCookie(1)
                .withPriority(priority).withSelector(match.build()).withTreatment(treatment).makePermanent().build();
        return RuleFilters.of(new ForeignRule(rule, "other"), selector -> false);
    }

    private static List<Filter> dropping(TrafficSelector.Builder match) {
        return filters(100, match, DROP);
    }

    private static Filter.Builder to(MacAddress mac) {
        return Filter.builder().dstMac(mac.toLong()).dstMask(MacAddress.BROADCAST.toLong());
    }

    @Test
    void aRuleThatLabelsDoNotDisturbNeedsNone() {
        assertEquals(List.of(), Stream.of(
                dropping(ip().matchIPDst(IpPrefix.valueOf("10.0.0.0/8"))),
                dropping(all().matchInPort(PortNumber.portNumber(3))),
                dropping(all().matchEthDst(MacAddress.BROADCAST).matchEthSrc(GLOBAL)),
                filters(100, all().matchEthDstMasked(GROUP, GROUP), ON),
                filters(100, ip().matchIPDst(IpPrefix.valueOf("224.0.0.0/4")), ON),
                filters(5, ip(), ASK),
                filters(0, all(), ON),
                filters(40_000, all().matchEthType(Ethernet.TYPE_ARP), ASK),
                filters(40_000, all().matchEthType(Ethernet.TYPE_LLDP), ASK),
                filters(40_000, all().matchEthType(Ethernet.TYPE_BSN), ASK)).flatMap(List::stream).collect(toList()));
    }

    @Test
    void aRuleThatDoesMoreThanDropGetsItsFramesAndItsNeighboursAreReady() {
        Filter arp = Filter.builder().tcp(false).udp(false).forwards(true).build();
        assertEquals(List.of(arp), filters(50_000, all().matchEthType(Ethernet.TYPE_ARP), ASK));
        assertEquals(List.of(arp), filters(100, all().matchEthType(Ethernet.TYPE_ARP), ON));
        assertEquals(List.of(Filter.builder().inPort(3L).src(Prefix.of(Address.parse("fd00::"), 64)).dstPort(80)
                .udp(false).forwards(true).build()), filters(100, all().matchInPort(PortNumber.portNumber(3))
                .matchEthType(Ethernet.TYPE_IPV6).matchIPProtocol(IPv4.PROTOCOL_TCP)
                .matchIPv6Src(IpPrefix.valueOf("fd00::/64")).matchTcpDst(TpPort.tpPort(80)), ON));
    }

    @Test
    void aRuleForUdpBarsThoseFlowsAndNoTcp() {
        assertEquals(List.of(to(GLOBAL).tcp(false).srcPort(53).dstPort(443).build()),
                dropping(ip().matchEthDst(GLOBAL).matchIPProtocol(IPv4.PROTOCOL_UDP)
                        .matchUdpSrc(TpPort.tpPort(53)).matchUdpDst(TpPort.tpPort(443))));
    }

    @Test
    void aRuleThatRewritesHasItsNeighboursReadyForEveryHostAndBarsOnlyItsOwn() {
        List<Filter> filters = filters(100, all().matchEthDst(GLOBAL),
                DefaultTrafficTreatment.builder().setEthDst(MacAddress.valueOf(2)).addTreatment(ON).build());
        List<Filter> ofOthers = filters.stream().filter(filter -> filter.mayMatch(HostKey.of(2, Frame.UNTAGGED)))
                .collect(toList());
        assertTrue(filters.contains(to(GLOBAL).forwards(true).build()));
        assertTrue(Iterables.getOnlyElement(ofOthers).forwards());
        assertFalse(ofOthers.get(0).appliesAt(Rig.LINK.dst()));
    }

    @Test
    void aFilterIsAsNarrowAsItsRuleIfNoLabelFitsThat() {
        assertEquals(List.of(to(GLOBAL).build()), dropping(all().matchEthDst(GLOBAL)));
        MacAddress withoutHost = MacAddress.valueOf("02:00:00:00:00:07");
        assertEquals(List.of(to(withoutHost).build()), dropping(all().matchEthDst(withoutHost)));
        assertEquals(List.of(to(GLOBAL).vlan(4040).build()),
                dropping(all().matchEthDst(GLOBAL).matchVlanId(Translation.vlanId(4040))));
        for (int vlan : List.of(Frame.UNTAGGED, 10, 4039, 4074)) {
            assertEquals(List.of(Filter.builder().vlan(vlan).build()),
                    dropping(all().matchVlanId(Translation.vlanId(vlan))));
        }
    }

    @Test
    void aRuleOnTheLabelsTagsKeepsAllLabelsAway() {
        for (TrafficSelector.Builder match : List.of(all().matchVlanId(VlanId.ANY), all().matchVlanPcp((byte) 0),
                all().matchVlanId(Translation.vlanId(4040)), all().matchVlanId(Translation.vlanId(4073)))) {
            assertTrue(dropping(match).contains(EVERYTHING), match.build()::toString);
        }
    }

    @Test
    void noLabelReachesARuleWhoseMaskedDestinationItFits() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            int vlan = random.nextBoolean() ? Frame.UNTAGGED : random.nextInt(4095);
            Label label = Label.of(Label.Kind.values()[i % 4], vlan, 1 + random.nextInt(4095), Digits.NONE);
            long mask = MacAddress.BROADCAST.toLong() & (i % 3 == 0 ? random.nextLong() : -1L << random.nextInt(48));
            assertTrue(dropping(all().matchEthDstMasked(MacAddress.valueOf(label.dstMac()), MacAddress.valueOf(mask)))
                    .stream().anyMatch(filter -> filter.mayMatch(HostKey.of(GLOBAL.toLong(), vlan))));
        }
        MacAddress local = MacAddress.valueOf("02:42:ac:11:00:02");
        assertEquals(List.of(to(local).build(), Filter.builder().vlan(0x42).build()),
                dropping(all().matchEthDst(local)));
    }

    @Test
    void aRuleOnASourceConcernsOnlyThatSource() {
        for (MacAddress mac : List.of(GLOBAL, MacAddress.valueOf("52:54:00:12:34:56"))) {
            assertEquals(List.of(Filter.builder().srcMac(mac.toLong()).srcMask(MacAddress.BROADCAST.toLong()).build()),
                    dropping(all().matchEthSrc(mac)));
        }
    }
}
