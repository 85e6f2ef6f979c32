package org.scmptcp.app.foreign;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import com.google.common.collect.Lists;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.onlab.packet.Ethernet;
import org.onlab.packet.IPv4;
import org.onlab.packet.IPv6;
import org.onlab.packet.IpPrefix;
import org.onlab.packet.MacAddress;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.CoreService;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DefaultLink;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultFlowEntry;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowId;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleEvent;
import org.onosproject.net.flow.FlowRuleListener;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.packet.DefaultPacketRequest;
import org.onosproject.net.packet.PacketPriority;
import org.onosproject.net.packet.PacketService;
import org.onosproject.net.provider.ProviderId;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.app.topology.LocalSwitches;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.wire.Neighbours;

/** Each test looks packets up in a first table that holds the foreign rules, our entries and the yields. */
class ForeignRulesTest {
    private static final DeviceId SWITCH = DeviceId.deviceId("of:0000000000000001");
    private static final ApplicationId OURS = new DefaultApplicationId(1, ScmptcpService.APP_NAME);
    private static final ApplicationId YIELDS = new DefaultApplicationId(2, ForeignRules.APP_NAME);
    private static final ApplicationId FWD = new DefaultApplicationId(3, "org.onosproject.fwd");
    private static final ApplicationId OTHER = new DefaultApplicationId(4, "org.example.other");
    private static final MacAddress GUEST = MacAddress.valueOf("02:00:00:00:00:07");
    private static final TrafficTreatment DROP = DefaultTrafficTreatment.emptyTreatment();
    private static final TrafficTreatment ASK = out(PortNumber.CONTROLLER);
    private static final TrafficTreatment ON = out(PortNumber.portNumber(2));
    private static final TrafficTreatment COPIED_AND_ON = out(PortNumber.CONTROLLER, PortNumber.portNumber(2));

    private final CoreService core = mock(CoreService.class);
    private final FlowRuleService flowRules = mock(FlowRuleService.class);
    private final LinkService links = mock(LinkService.class);
    private final PacketService packets = mock(PacketService.class);
    private final Map<FlowId, FlowRule> table = new HashMap<>();
    private final Map<String, List<Filter>> reported = new HashMap<>();
    private Mode mode = Mode.ACTIVE;
    private ForeignRules foreign;
    private FlowRuleListener listener;

    @BeforeEach
    void start() {
        when(core.registerApplication(YIELDS.name())).thenReturn(YIELDS);
        Stream.of(FWD, OTHER).forEach(app -> when(core.getAppId(app.id())).thenReturn(app));
        when(flowRules.getFlowEntries(SWITCH))
                .thenAnswer(call -> table.values().stream().map(DefaultFlowEntry::new).collect(toList()));
        doAnswer(call -> {
            call.<FlowRuleOperations>getArgument(0).stages().forEach(stage -> stage.forEach(each -> table.compute(
                    each.rule().id(), (id, old) -> each.type() == FlowRuleOperation.Type.ADD ? each.rule() : null)));
            return null;
        }).when(flowRules).apply(any());
        doAnswer(call -> listener = call.getArgument(0)).when(flowRules).addListener(any());
        when(core.registerApplication(OURS.name())).thenReturn(OURS);
        LocalSwitches switches = when(mock(LocalSwitches.class).ids()).thenReturn(Set.of(SWITCH)).getMock();
        Worker atOnce = mock(Worker.class, call -> {
            call.<Runnable>getArgument(call.getArguments().length - 1).run();
            return null;
        });
        foreign = new ForeignRules(
                core, flowRules, links, packets, mock(ComponentConfigService.class), switches, () -> mode);
        foreign.start(Rig.lifetime(), atOnce, reported::put);
        add(OURS, Table.ENTRY_PRIORITY, all(), Table.enter());
        add(OURS, Table.RESOLUTION_PRIORITY, arp(), Table.enter());
        add(OURS, Table.RESOLUTION_PRIORITY, solicitation(), Table.enter());
        add(OTHER, PacketPriority.CONTROL.priorityValue(), arp(), ASK);
    }

    private static TrafficTreatment out(PortNumber... ports) {
        TrafficTreatment.Builder treatment = DefaultTrafficTreatment.builder();
        Stream.of(ports).forEach(treatment::setOutput);
        return treatment.build();
    }

    private static TrafficSelector.Builder all() {
        return DefaultTrafficSelector.builder();
    }

    private static TrafficSelector.Builder arp() {
        return all().matchEthType(Ethernet.TYPE_ARP);
    }

    private static TrafficSelector.Builder ip() {
        return all().matchEthType(Ethernet.TYPE_IPV4);
    }

    private static TrafficSelector.Builder solicitation() {
        return all().matchEthType(Ethernet.TYPE_IPV6).matchIPProtocol(IPv6.PROTOCOL_ICMP6)
                .matchIcmpv6Type((byte) Neighbours.SOLICITATION);
    }

    private static FlowRule.Builder rule(
            ApplicationId app, int priority, TrafficSelector.Builder match, TrafficTreatment treatment) {
        return DefaultFlowRule.builder().forDevice(SWITCH).fromApp(app).withPriority(priority)
                .withSelector(match.build()).withTreatment(treatment).makePermanent();
    }

    private FlowRule add(ApplicationId app, int priority, TrafficSelector.Builder match, TrafficTreatment treatment) {
        return add(rule(app, priority, match, treatment).build());
    }

    private FlowRule add(FlowRule rule) {
        table.put(rule.id(), rule);
        listener.event(new FlowRuleEvent(FlowRuleEvent.Type.RULE_ADD_REQUESTED, rule));
        return rule;
    }

    private TrafficTreatment fate(TrafficSelector.Builder packet) {
        return table.values().stream().filter(rule -> packet.build().criteria().containsAll(rule.selector().criteria()))
                .max(Comparator.comparingInt(FlowRule::priority)).orElseThrow().treatment();
    }

    /** Makes port 3 the end of a link. */
    private ConnectPoint link() {
        ConnectPoint inner = new ConnectPoint(SWITCH, PortNumber.portNumber(3));
        when(links.getDeviceIngressLinks(SWITCH)).thenReturn(Set.of(DefaultLink.builder()
                .providerId(ProviderId.NONE).type(org.onosproject.net.Link.Type.DIRECT)
                .src(ConnectPoint.deviceConnectPoint("of:2/1")).dst(inner).build()));
        return inner;
    }

    private void remove(FlowRule rule) {
        table.remove(rule.id());
        listener.event(new FlowRuleEvent(FlowRuleEvent.Type.RULE_REMOVED, rule));
    }

    private List<Filter> filters() {
        return reported.get(SWITCH.toString());
    }

    private long yields() {
        return table.values().stream().filter(rule -> rule.appId() == YIELDS.id()).count();
    }

    private List<String> warnings() {
        return Lists.transform(foreign.warnings(), Warning::kind);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10, 11, 12, 100, 40_000, 40_001})
    void aFilterWinsAtAnyPriorityAndOnosGetsOnlyWhatItAskedFor(int priority) {
        FlowRule filter = add(OTHER, priority, all().matchEthSrc(GUEST), DROP);
        assertEquals(DROP, fate(ip().matchEthSrc(GUEST)));
        assertEquals(priority < 40_000 ? ASK : DROP, fate(arp().matchEthSrc(GUEST)));
        assertEquals(DROP, fate(solicitation().matchEthSrc(GUEST)));
        assertEquals(List.of(Table.enter(), Table.enter()), List.of(fate(ip()), fate(arp())));
        assertEquals(List.of(), warnings());
        assertEquals(Set.of(Optional.of(Copy.RESOLUTION)), table.values().stream()
                .filter(rule -> rule.appId() == YIELDS.id() && rule.priority() > Table.RESOLUTION_PRIORITY)
                .map(rule -> Copy.ofCookie(rule.id().value())).collect(toSet()));

        remove(filter);
        assertEquals(0, yields());
    }

    @Test
    void foreignRulesKeepTheirOrderAndNoneIsReplaced() {
        add(OTHER, 3, all().matchEthSrc(GUEST), DROP);
        add(OTHER, 12, all().matchEthSrc(GUEST), ON);
        add(OTHER, 13, all().matchEthSrc(GUEST).matchInPort(PortNumber.portNumber(5)), DROP);
        add(OTHER, 40_002, all().matchEthSrc(GUEST).matchInPort(PortNumber.portNumber(6)), DROP);

        assertEquals(ON, fate(ip().matchEthSrc(GUEST)));
        assertEquals(COPIED_AND_ON, fate(arp().matchEthSrc(GUEST)));
        for (int port = 5; port <= 6; port++) {
            assertEquals(DROP, fate(ip().matchEthSrc(GUEST).matchInPort(PortNumber.portNumber(port))));
            assertEquals(port == 5 ? ASK : DROP,
                    fate(arp().matchEthSrc(GUEST).matchInPort(PortNumber.portNumber(port))));
        }
        assertEquals(table.size(),
                table.values().stream().map(rule -> List.of(rule.priority(), rule.selector())).distinct().count());
    }

    @Test
    void anIntentsArpIsCopiedOnlyWhereItEnters() {
        ConnectPoint inner = link();
        add(OTHER, 1200, all().matchInPort(inner.port()), ON);
        add(OTHER, 1200, all().matchInPort(PortNumber.portNumber(1)),
                DefaultTrafficTreatment.builder().popVlan().transition(2).build());

        assertEquals(ON, fate(arp().matchInPort(inner.port())));
        assertEquals(DefaultTrafficTreatment.builder().setOutput(PortNumber.CONTROLLER).popVlan().transition(2).build(),
                fate(arp().matchInPort(PortNumber.portNumber(1))));
    }

    @Test
    void aNarrowRequestIsServedButFallbacksTakeNothing() {
        IpPrefix groups = IpPrefix.valueOf("224.0.0.0/4");
        add(OTHER, 0, all(), DROP);
        add(OTHER, 5, ip(), ASK);
        add(FWD, 10, all().matchEthSrc(GUEST), ON);
        add(OTHER, 5, ip().matchIPDst(groups), ASK);
        add(OTHER, 30_000, solicitation(), ASK);

        assertEquals(ASK, fate(ip().matchIPDst(groups)));
        assertEquals(Set.of(Table.enter()),
                Stream.of(ip(), arp(), solicitation()).map(packet -> fate(packet.matchEthSrc(GUEST))).collect(toSet()));
        assertEquals(List.of(), warnings());
    }

    @Test
    void rulesThatTakeTcpOrStandInOurTablesAreNamed() {
        add(OTHER, 100, ip().matchIPProtocol(IPv4.PROTOCOL_UDP), ON);
        add(OTHER, 100, all().matchEthDst(MacAddress.BROADCAST), ON);
        assertEquals(List.of(), warnings());

        FlowRule taker = add(FWD, 50, ip().matchEthSrc(GUEST), ON);
        add(rule(OTHER, 1, all(), ON).forTable(Table.FORWARD.id()).build());
        assertEquals(List.of("foreignRules", "foreignTables"), warnings());
        assertTrue(foreign.warnings().get(0).problem().contains(
                Long.toHexString(taker.id().value()) + " of org.onosproject.fwd at priority 50 in " + SWITCH));
    }

    @Test
    void aRulesFilterIsReportedAtOnceAndNamedWhileItIsOnALink() {
        verify(links, never()).getDeviceIngressLinks(any());
        link();
        add(OTHER, 100, all().matchEthDst(GUEST).matchInPort(PortNumber.portNumber(1)), DROP);
        assertEquals(List.of(1, List.of()), List.of(filters().size(), warnings()));

        FlowRule rule = add(OTHER, 100, all().matchEthDst(GUEST), DROP);
        assertEquals(List.of(2, List.of("foreignFilters")), List.of(filters().size(), warnings()));
        assertTrue(foreign.warnings().get(0).problem().contains(Long.toHexString(rule.id().value()) + " of "));
        assertEquals(reported, foreign.filters());

        remove(rule);
        assertEquals(List.of(1, List.of()), List.of(filters().size(), warnings()));
    }

    @Test
    void aStoreThatLacksOurOwnRulesClearsNoFilter() {
        FlowRule rule = add(OTHER, 100, all().matchEthDst(GUEST), DROP);
        table.clear();
        remove(rule);
        assertEquals(List.of(1, Map.of()), List.of(filters().size(), foreign.filters()));
    }

    @Test
    void rulesOnHostsPortsNeverBringASwitchToTheLimitOfFilters() {
        ConnectPoint inner = link();
        for (long mac = 0; mac < 2 * Filter.LIMIT; mac++) {
            FlowRule rule = rule(OTHER, 50_000,
                    all().matchInPort(PortNumber.portNumber(1)).matchEthSrc(MacAddress.valueOf(mac)), DROP).build();
            table.put(rule.id(), rule);
        }
        add(OTHER, 100, all().matchInPort(inner.port()).matchEthDst(GUEST), DROP);
        assertEquals(List.of(Optional.of(3L)), Lists.transform(filters(), Filter::inPort));
    }

    @Test
    void aRequestNeedsAFilterOnlyIfSomeSwitchesLackIt() {
        TrafficSelector.Builder udp = ip().matchIPProtocol(IPv4.PROTOCOL_UDP);
        for (Optional<DeviceId> where : List.of(Optional.of(SWITCH), Optional.<DeviceId>empty())) {
            when(packets.getRequests()).thenReturn(List.of(
                    new DefaultPacketRequest(udp.build(), PacketPriority.CONTROL, OTHER, new NodeId("n0"), where)));
            add(OTHER, PacketPriority.CONTROL.priorityValue(), udp, ASK);
            assertEquals(where.isPresent() ? 1 : 0, filters().size());
        }
    }

    @Test
    void theHighestYieldsAreKeptAtTheLimit() {
        for (long mac = 0; mac < ForeignRules.MAX_YIELDS; mac++) {
            FlowRule filter = rule(OTHER, 100, arp().matchEthSrc(MacAddress.valueOf(mac)), DROP).build();
            table.put(filter.id(), filter);
        }
        add(OTHER, 200, arp().matchEthSrc(GUEST), ON);
        assertEquals(ForeignRules.MAX_YIELDS, yields());
        assertEquals(COPIED_AND_ON, fate(arp().matchEthSrc(GUEST)));
        assertEquals(List.of("yieldLimit"), warnings());
    }

    @Test
    void theModeObserveHasNoYieldsAndWarnsUntilSomethingForwards() {
        add(OTHER, 100, all().matchEthSrc(GUEST), DROP);
        mode = Mode.OBSERVE;
        foreign.review();
        assertEquals(0, yields());
        assertEquals(List.of("nothingForwards"), warnings());

        add(OTHER, 5, ip(), ASK);
        assertEquals(List.of(), warnings());
    }
}
