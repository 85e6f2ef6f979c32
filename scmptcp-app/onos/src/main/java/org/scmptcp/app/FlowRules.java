package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.onlab.packet.Ethernet;
import org.onlab.packet.IPv4;
import org.onlab.packet.IpPrefix;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.criteria.EthCriterion;
import org.onosproject.net.flow.criteria.IPCriterion;
import org.onosproject.net.flow.criteria.TcpPortCriterion;
import org.onosproject.net.flow.criteria.VlanIdCriterion;
import org.scmptcp.engine.decision.Detour;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.settings.Prefix;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Tuple;

/** Writes the engine's rules as ONOS's. All are in table 0, below the 40000 of ONOS's own control requests. */
final class FlowRules {
    /** Above the 10 of ONOS's reactive forwarding, whose rules would hide later SYNs. */
    static final int PLAIN_PRIORITY = 20_000;
    static final int INTERCEPT_PRIORITY = 30_000;
    static final int DETOUR_PRIORITY = 30_500;
    static final int PINNED_PRIORITY = 31_000;
    /** Just above the packet requests for whatever has no rule. */
    private static final int REST_PRIORITY = 6;
    private static final int PROBE_PRIORITY = 1;
    /** More than a refused set can have left free in one switch. */
    private static final int PROBES = 4;
    private static final int HASH_BITS = 48;

    private final ApplicationId appId;
    private final long salt;

    FlowRules(ApplicationId appId) {
        this(appId, 0);
    }

    /**
     * Each term's pinned rules have ids of their own. So if withdrawing an earlier leader's rule takes an equal one of
     * ours from a switch, ONOS still has ours, and puts it back at its next poll.
     */
    FlowRules(ApplicationId appId, long term) {
        this.appId = appId;
        salt = term;
    }

    FlowRule pinned(Rule rule) {
        Tuple tuple = rule.tuple();
        TrafficSelector.Builder match = tcp(rule.inPort(), tuple.src().isIpv6())
                .matchEthDst(MacAddress.valueOf(rule.dstMac()))
                .matchVlanId(Translation.vlanId(tuple.vlan()))
                .add(source(Translation.ip(tuple.src()).toIpPrefix()))
                .add(destination(Translation.ip(tuple.dst()).toIpPrefix()))
                .matchTcpSrc(TpPort.tpPort(tuple.srcPort()))
                .matchTcpDst(TpPort.tpPort(tuple.dstPort()));
        PortNumber out = Translation.number(rule.outPort());
        int priority = PINNED_PRIORITY + rule.level();
        return (rule.copies() ? builder(rule.inPort(), match, priority, out, PortNumber.CONTROLLER)
                : builder(rule.inPort(), match, priority, out)).withCookie(cookie(rule) ^ salt).build();
    }

    static boolean isPinned(FlowRule rule) {
        return rule.priority() >= PINNED_PRIORITY && rule.priority() <= PINNED_PRIORITY + Rule.MAX_LEVEL;
    }

    /** The station that a plain rule leads to. */
    static Station station(FlowRule plain) {
        return Station.of(((EthCriterion) plain.selector().getCriterion(Criterion.Type.ETH_DST)).mac().toLong(),
                Translation.vlan(((VlanIdCriterion) plain.selector().getCriterion(Criterion.Type.VLAN_VID)).vlanId()));
    }

    /** Reads the flow and the level back from a rule that {@link #pinned} wrote. */
    static OldRules old(long id, FlowRule pinned) {
        TrafficSelector match = pinned.selector();
        boolean ipv6 = match.getCriterion(Criterion.Type.IPV6_SRC) != null;
        return OldRules.of(id, Tuple.of(
                Translation.vlan(((VlanIdCriterion) match.getCriterion(Criterion.Type.VLAN_VID)).vlanId()),
                address(match, ipv6 ? Criterion.Type.IPV6_SRC : Criterion.Type.IPV4_SRC),
                port(match, Criterion.Type.TCP_SRC),
                address(match, ipv6 ? Criterion.Type.IPV6_DST : Criterion.Type.IPV4_DST),
                port(match, Criterion.Type.TCP_DST)), pinned.priority() - PINNED_PRIORITY);
    }

    private static Address address(TrafficSelector match, Criterion.Type type) {
        return Address.of(((IPCriterion) match.getCriterion(type)).ip().address().toOctets());
    }

    private static int port(TrafficSelector match, Criterion.Type type) {
        return ((TcpPortCriterion) match.getCriterion(type)).tcpPort().toInt();
    }

    /** The same rule, which its switch deletes after so long unless it is added again. ONOS itself leaves it be. */
    static FlowRule leased(FlowRule rule, int seconds) {
        return DefaultFlowRule.builder().forDevice(rule.deviceId()).withCookie(rule.id().value())
                .withSelector(rule.selector()).withTreatment(rule.treatment()).withPriority(rule.priority())
                .withHardTimeout(seconds).makePermanent().build();
    }

    /**
     * Like the id that ONOS would give: the application's, and a hash of the switch, match and priority. ONOS hashes
     * their text, which is a third of the engine thread's work in a burst, and keeps only 32 bits, which can clash.
     */
    private long cookie(Rule rule) {
        Tuple tuple = rule.tuple();
        long hash = Hashing.murmur3_128().newHasher().putUnencodedChars(rule.inPort().switchId())
                .putLong(rule.inPort().number()).putLong(rule.dstMac()).putInt(tuple.vlan())
                .putBytes(tuple.src().bytes()).putBytes(tuple.dst().bytes())
                .putInt(tuple.srcPort()).putInt(tuple.dstPort()).putInt(rule.level()).hash().asLong();
        return (long) appId.id() << HASH_BITS | hash >>> Long.SIZE - HASH_BITS;
    }

    FlowRule plain(Station station, Port outPort) {
        TrafficSelector.Builder match = DefaultTrafficSelector.builder()
                .matchEthDst(MacAddress.valueOf(station.mac())).matchVlanId(Translation.vlanId(station.vlan()));
        return rule(outPort, match, PLAIN_PRIORITY, Translation.number(outPort));
    }

    /**
     * The rules that send a host port's TCP to the controller. A packet request would match on every port, and so
     * would catch unpinned TCP again at each switch on its way.
     */
    List<FlowRule> intercept(Port port, Scope scope) {
        List<FlowRule> rules = new ArrayList<>();
        for (boolean ipv6 : List.of(false, true)) {
            for (List<Criterion> addresses : addressMatches(scope, ipv6)) {
                for (List<Criterion> ports : portMatches(scope)) {
                    TrafficSelector.Builder match = tcp(port, ipv6);
                    Iterables.concat(addresses, ports).forEach(match::add);
                    rules.add(rule(port, match, INTERCEPT_PRIORITY, PortNumber.CONTROLLER));
                }
            }
        }
        return rules;
    }

    List<FlowRule> detour(Detour detour) {
        Port port = detour.inPort();
        if (detour.destination().isEmpty()) {
            return Stream.of(Ethernet.TYPE_IPV4, Ethernet.TYPE_IPV6)
                    .map(type -> builder(port, from(port).matchEthType(type), REST_PRIORITY).fromApp(appId).build())
                    .collect(toList());
        }
        Station destination = detour.destination().get();
        TrafficSelector.Builder match = from(port)
                .matchEthDst(MacAddress.valueOf(destination.mac())).matchVlanId(Translation.vlanId(destination.vlan()));
        detour.srcMac().ifPresent(mac -> match.matchEthSrc(MacAddress.valueOf(mac)));
        detour.src().or(detour::dst).ifPresent(address -> {
            IpPrefix host = Translation.ip(address).toIpPrefix();
            match.matchEthType(address.isIpv6() ? Ethernet.TYPE_IPV6 : Ethernet.TYPE_IPV4)
                    .add(detour.src().isPresent() ? source(host) : destination(host));
        });
        PortNumber[] outputs = detour.outPort().stream().map(Translation::number).toArray(PortNumber[]::new);
        return List.of(builder(port, match, DETOUR_PRIORITY, outputs).fromApp(appId).build());
    }

    /** Rules that only take room. They match the MAC address 0, below every other rule. */
    List<FlowRule> probes(DeviceId device) {
        return IntStream.rangeClosed(1, PROBES).mapToObj(number -> {
            Port port = Port.of(device.toString(), 1);
            return builder(port, tcp(port, false).matchEthDst(MacAddress.ZERO).matchTcpDst(TpPort.tpPort(number)),
                    PROBE_PRIORITY).fromApp(appId).build();
        }).collect(toList());
    }

    /** Tells whether a rule would do harm once the engine is gone, since nobody would answer it or take it back. */
    static boolean needsEngine(FlowRule rule) {
        int priority = rule.priority();
        return priority == INTERCEPT_PRIORITY || priority == DETOUR_PRIORITY || priority == REST_PRIORITY;
    }

    private static List<List<Criterion>> addressMatches(Scope scope, boolean ipv6) {
        // A switch reports a /0 match as no match at all, and ONOS would not know its own rule again.
        Stream<Prefix> family = scope.prefixes().stream().filter(prefix -> prefix.address().isIpv6() == ipv6);
        return scope.prefixes().isEmpty() ? List.of(List.of()) : family
                .map(prefix -> IpPrefix.valueOf(Translation.ip(prefix.address()), prefix.bits()))
                .flatMap(prefix -> prefix.prefixLength() == 0
                        ? Stream.of(List.<Criterion>of()) : either(source(prefix), destination(prefix)))
                .collect(toList());
    }

    private static List<List<Criterion>> portMatches(Scope scope) {
        return scope.ports().isEmpty() ? List.of(List.of()) : scope.ports().stream().map(TpPort::tpPort)
                .flatMap(port -> either(Criteria.matchTcpSrc(port), Criteria.matchTcpDst(port))).collect(toList());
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

    private static TrafficSelector.Builder from(Port inPort) {
        return DefaultTrafficSelector.builder().matchInPort(Translation.number(inPort));
    }

    private static TrafficSelector.Builder tcp(Port inPort, boolean ipv6) {
        return from(inPort)
                .matchEthType(ipv6 ? Ethernet.TYPE_IPV6 : Ethernet.TYPE_IPV4).matchIPProtocol(IPv4.PROTOCOL_TCP);
    }

    private FlowRule rule(Port at, TrafficSelector.Builder match, int priority, PortNumber output) {
        return builder(at, match, priority, output).fromApp(appId).build();
    }

    private static FlowRule.Builder builder(
            Port at, TrafficSelector.Builder match, int priority, PortNumber... outputs) {
        TrafficTreatment.Builder treatment = DefaultTrafficTreatment.builder();
        Stream.of(outputs).forEach(treatment::setOutput);
        return DefaultFlowRule.builder().forDevice(Translation.device(at)).withSelector(match.build())
                .withTreatment(treatment.build()).withPriority(priority).makePermanent();
    }
}
