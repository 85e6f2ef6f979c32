package org.scmptcp.app.pipeline;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.scmptcp.app.install.FakeOnos.port;
import static org.scmptcp.app.pipeline.Metadata.ACK;
import static org.scmptcp.app.pipeline.Metadata.FIN;
import static org.scmptcp.app.pipeline.Metadata.RST;
import static org.scmptcp.app.pipeline.Metadata.SYN;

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
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowRule;
import org.scmptcp.app.install.DeactivationRules;
import org.scmptcp.app.install.FakeOnos;
import org.scmptcp.app.install.SwitchRules;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** What becomes of frames in one switch. The hosts 0x1000 and 0x2000 are at its ports 1 and 2, and 0x3000 is far. */
class PipelineTest {
    private static final long UNKNOWN = 0x9000;
    private static final long EVERYONE = MacAddress.BROADCAST.toLong();
    private static final int PROBATION = 9;

    private final FakeOnos onos = new FakeOnos();
    private final FakeSwitch fake = onos.at("of:1");
    private boolean ipv6;

    @BeforeEach
    void setUp() {
        for (int number = 1; number <= 3; number++) {
            onos.rules.setPlainRules(
                    HostKey.of(mac(number), Frame.UNTAGGED), List.of(FakeOnos.plain(port(1, number), number / 3)));
        }
        setUp(FakeOnos.setup(1));
    }

    private void setUp(SwitchSetup.Builder setup) {
        onos.rules.setUp(setup.build());
        onos.run(2000);
    }

    private static long mac(int port) {
        return port * 0x1000L;
    }

    private Tuple tuple(int from, int to) {
        String prefix = ipv6 ? "fd00::" : "10.0.0.";
        return Tuple.of(Frame.UNTAGGED, Address.parse(prefix + from), from, Address.parse(prefix + to), to);
    }

    private String tcp(int from, int to, long flags) {
        return String.join(" ", fake.receive(port(1, from),
                Matches.flow(tuple(from, to), mac(to)).matchEthSrc(MacAddress.valueOf(mac(from))), flags));
    }

    private String udp(int from, long dstMac, int srcPort, int dstPort) {
        Tuple tcp = tuple(from, 3);
        Tuple tuple = Tuple.of(Tuple.UDP, Frame.UNTAGGED, tcp.src(), srcPort, tcp.dst(), dstPort);
        return String.join(" ", fake.receive(port(1, from),
                Matches.flow(tuple, dstMac).matchEthSrc(MacAddress.valueOf(mac(from))), 0));
    }

    private String frame(int from, long dstMac, int vlan, int etherType) {
        return String.join(" ", fake.receive(port(1, from), Matches.all().matchEthSrc(MacAddress.valueOf(mac(from)))
                .matchEthDst(MacAddress.valueOf(dstMac)).matchVlanId(Translation.vlanId(vlan))
                .matchEthType((short) etherType), 0));
    }

    private String frame(int from, long dstMac, int etherType) {
        return frame(from, dstMac, Frame.UNTAGGED, etherType);
    }

    private void endBriefRules() {
        assertTrue(fake.rules.keySet().removeIf(rule -> rule.hardTimeout() == 2));
    }

    private void add(Rule rule) {
        FlowRule steered = new SteeredRules(FakeOnos.APP, 0).steered(rule);
        fake.rules.put(steered, steered);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClientsSwitchCopiesItsSynThirdAckAndFin(boolean overIpv6) {
        ipv6 = overIpv6;
        assertEquals(List.of("3 HANDSHAKE", "1", "3 HANDSHAKE", "3", "1", "3 HANDSHAKE", "1", "3"), List.of(
                tcp(1, 3, SYN), tcp(3, 1, SYN | ACK), tcp(1, 3, ACK), tcp(1, 3, ACK), tcp(3, 1, ACK),
                tcp(1, 3, FIN | ACK), tcp(3, 1, FIN | ACK), tcp(1, 3, ACK)));
    }

    @Test
    void aServersSwitchCopiesItsSynAckAndReset() {
        assertEquals(List.of("1", "3 HANDSHAKE", "1", "3", "3", "3 HANDSHAKE", "3 HANDSHAKE"), List.of(
                tcp(3, 1, SYN), tcp(1, 3, SYN | ACK), tcp(3, 1, ACK), tcp(1, 3, ACK), tcp(1, 3, ACK),
                tcp(1, 3, RST), tcp(1, 3, RST | ACK)));
    }

    @Test
    void betweenTwoHostsOfOneSwitchEachIsCopiedOnce() {
        assertEquals(List.of("2 HANDSHAKE", "1 HANDSHAKE", "2 HANDSHAKE", "1", "2"), List.of(
                tcp(1, 2, SYN), tcp(2, 1, SYN | ACK), tcp(1, 2, ACK), tcp(2, 1, ACK), tcp(1, 2, ACK)));
    }

    @Test
    void aFrameInTransitIsNotTrackedAndPassesABlockedPort() {
        assertEquals("3", tcp(4, 3, SYN));
        assertEquals(0, fake.tracked);
    }

    @Test
    void anInvalidSegmentIsNoThirdAck() {
        tcp(1, 3, SYN);
        fake.rejects = true;
        assertEquals("3", tcp(1, 3, ACK));
        onos.rules.callRoll("of:1");
        assertEquals("3", tcp(1, 3, ACK));
        fake.rejects = false;
        assertEquals("3 HANDSHAKE", tcp(1, 3, ACK));
    }

    @Test
    void aFlowThatTrackingHasLostIsSampledOnlyInRollCallsAndThroughAMeter() {
        tcp(1, 3, ACK);
        fake.rejects = true;
        onos.rules.callRoll("of:1");
        assertEquals("3", tcp(1, 3, ACK));
        onos.run(2 * SwitchRules.SWEEP_MS);
        assertEquals("3 REJECTED", tcp(1, 3, ACK));
        endBriefRules();
        assertEquals("3", tcp(1, 3, ACK));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHostsUnsteeredUnicastUdpIsSampledThroughAMeterAndNotTracked(boolean overIpv6) {
        ipv6 = overIpv6;
        assertEquals("3", udp(1, mac(3), 5000, 443));
        onos.run(2 * SwitchRules.SWEEP_MS);
        assertEquals(List.of("3 UDP", "1"), List.of(udp(1, mac(3), 5000, 443), udp(3, mac(1), 443, 5000)));
        assertEquals(List.of(), Stream.of(udp(1, EVERYONE, 5000, 443), udp(1, 0x01005e010101L, 5000, 443),
                udp(1, mac(3), 0, 0), udp(1, mac(3), 5000, 6343), udp(1, mac(3), 5000, 67), udp(1, mac(3), 4789, 443))
                .filter(fate -> fate.contains("UDP") || !fate.contains("3")).collect(toList()));
        assertEquals(0, fake.tracked);

        add(Rule.builder().role(Rule.Role.ENTRY).priority(Rule.LOW).srcMac(mac(1)).dstMac(mac(3)).inPort(port(1, 1))
                .tuple(Tuple.of(Tuple.UDP, Frame.UNTAGGED, tuple(1, 3).src(), 1, tuple(1, 3).dst(), 3))
                .outPort(port(1, 4)).build());
        assertEquals(List.of("4", "3 ROLL"), List.of(udp(1, mac(3), 1, 3), tcp(1, 3, ACK)));
    }

    @Test
    void anAckBeforeTheSynAckIsNoThirdAck() {
        tcp(1, 3, SYN);
        tcp(1, 3, ACK);
        tcp(3, 1, SYN | ACK);
        assertEquals(List.of("3 HANDSHAKE", "3"), List.of(tcp(1, 3, ACK), tcp(1, 3, ACK)));
    }

    @Test
    void aFlowAnswersWhenItIsFirstMetAndTwiceInEachRollCall() {
        for (Runnable cause : List.<Runnable>of(() -> { }, () -> onos.rules.callRoll("of:1"), this::endBriefRules)) {
            cause.run();
            assertEquals(List.of("3 ROLL", "3"), List.of(tcp(1, 3, ACK), tcp(1, 3, ACK)));
        }
    }

    @Test
    void noRollIsCalledWhileTheEngineIsBehind() {
        tcp(1, 3, ACK);
        onos.behind = true;
        onos.rules.callRoll("of:1");
        assertEquals("3", tcp(1, 3, ACK));
    }

    @Test
    void aHoldTakesOnlyItsFlowsSynAckAndStillTracksIt() {
        tcp(1, 3, SYN);
        onos.rules.hold(Hold.of("of:1", tuple(3, 1), mac(1)));
        assertEquals("HELD", tcp(3, 1, SYN | ACK));
        assertEquals(2, fake.tracked);
        assertEquals(List.of("1", "1", "2"), List.of(tcp(3, 1, ACK), tcp(3, 1, RST | ACK), tcp(3, 2, SYN | ACK)));
        endBriefRules();
        assertEquals(List.of("1", "3 HANDSHAKE"), List.of(tcp(3, 1, SYN | ACK), tcp(1, 3, ACK)));
    }

    @Test
    void aSteeredFlowIsTrackedBothWaysAndCopiedOnlyAtItsEndOrByATap() {
        Label label = Label.of(Label.Kind.STEERED, Frame.UNTAGGED, 1, Digits.NONE);
        Rule.Builder entry = Rule.builder().priority(Rule.LOW).tuple(tuple(1, 3)).srcMac(mac(1)).dstMac(mac(3))
                .inPort(port(1, 1)).label(label).outPort(port(1, 4));
        add(entry.role(Rule.Role.ENTRY).build());
        add(Rule.builder().role(Rule.Role.EXIT).priority(Rule.LOW).tuple(tuple(3, 1)).srcMac(mac(3)).dstMac(mac(1))
                .arrival(LabelMatch.arrived(label.kind(), label.vlan(), 1)).outPort(port(1, 1)).build());
        onos.rules.callRoll("of:1");
        assertEquals(List.of("4.4040", "4.4040 HANDSHAKE"), List.of(tcp(1, 3, ACK), tcp(1, 3, FIN | ACK)));
        assertEquals(List.of("1"), fake.receive(port(1, 3), Matches.flow(tuple(3, 1), label.dstMac())
                .matchVlanId(Translation.vlanId(label.vid())).matchEthSrc(MacAddress.valueOf(mac(3))), ACK));
        add(entry.role(Rule.Role.TAP).build());
        assertEquals("4.4040 TAP", tcp(1, 3, ACK));
        assertEquals(4, fake.tracked);
    }

    @Test
    void tcpOutsideTheScopeIsLeftAlone() {
        setUp(FakeOnos.setup(1).scope(Settings.DEFAULTS.with(Settings.SCOPE_PORTS, "2").scope()));
        assertEquals("3", tcp(1, 3, SYN));
        assertEquals(0, fake.tracked);
        assertEquals(List.of("3 HANDSHAKE", "2 HANDSHAKE"), List.of(tcp(2, 3, SYN), tcp(1, 2, SYN)));
    }

    @Test
    void pingsAreCopiedWhereTheyEnterOnlyIfTheEngineAsks() {
        assertEquals(List.of("3", "3"), pings(1, 3));
        setUp(FakeOnos.setup(1).copiesPings(true));
        onos.run(2 * SwitchRules.SWEEP_MS);
        assertEquals(List.of("3 PING", "3 PING"), pings(1, 3));
        assertEquals(List.of("1", "1"), pings(3, 1));
    }

    private List<String> pings(int from, int to) {
        return Matches.pings().map(ping -> String.join(" ", fake.receive(port(1, from), ping.matchVlanId(VlanId.NONE)
                .matchEthSrc(MacAddress.valueOf(mac(from))).matchEthDst(MacAddress.valueOf(mac(to))), 0)))
                .collect(toList());
    }

    @Test
    void floodsPassOnlyHostAndTreePorts() {
        for (long target : List.of(EVERYONE, UNKNOWN)) {
            assertEquals(List.of("3 2", "1 2", "", "FLOOD"), Stream.of(1, 3, 4, PROBATION)
                    .map(from -> frame(from, target, 0x8863)).collect(toList()));
        }
        setUp(FakeOnos.setup(1).copiesFloods(true));
        assertEquals(List.of("3 2 FLOOD", "1 2 FLOOD"), List.of(frame(1, EVERYONE, 1), frame(3, EVERYONE, 1)));
    }

    @Test
    void framesForOneLinkAreNeverFlooded() {
        assertEquals(List.of("", "", ""), List.of(frame(1, EVERYONE, Ethernet.TYPE_LLDP),
                frame(PROBATION, EVERYONE, Ethernet.TYPE_BSN), frame(1, 0x0180_c200_0002L, 0x8809)));
    }

    @Test
    void arpAndStrangersAreCopiedWhereTheyEnter() {
        assertEquals(List.of("3 2 RESOLUTION", "2 RESOLUTION", "1 2", "1 STRANGER"),
                List.of(frame(1, EVERYONE, Frame.ARP), frame(1, mac(2), Frame.ARP), frame(3, EVERYONE, Frame.ARP),
                        frame(PROBATION, mac(1), Frame.IPV4)));
    }

    @Test
    void aFloodStaysInItsVlanAndIsCopiedAsItCame() {
        setUp(FakeOnos.setup(1).hostPorts(Set.of(port(1, 1), port(1, 2), port(1, 5), port(1, 6))).vlans(Map.of(
                port(1, 1), PortVlans.of(Set.of(), Optional.of(10)),
                port(1, 2), PortVlans.of(Set.of(10, 20), Optional.empty()),
                port(1, 5), PortVlans.of(Set.of(20), Optional.of(Frame.UNTAGGED)))));
        assertEquals("3.10 2.10 6.10 RESOLUTION", frame(1, EVERYONE, Frame.ARP));
        assertEquals("3.10 6.10 1 RESOLUTION.10", frame(2, EVERYONE, 10, Frame.ARP));
        assertEquals("2.20 5.20 6.20", frame(3, EVERYONE, 20, Frame.ARP));
        assertEquals("6.30", frame(3, EVERYONE, 30, Frame.ARP));
        assertEquals("6 5", frame(3, EVERYONE, Frame.ARP));
        assertEquals(List.of("", ""), List.of(frame(2, EVERYONE, Frame.ARP), frame(1, EVERYONE, 20, Frame.ARP)));
    }

    @Test
    void aSwitchWithoutTheDriverForwardsAndIsAskedForNoHold() {
        when(onos.driver.obstacle(any())).thenReturn(Optional.of("it is odd"));
        setUp(FakeOnos.setup(1));
        onos.rules.hold(Hold.of("of:1", tuple(3, 1), mac(1)));
        assertEquals(List.of("3", "1", "3 2 RESOLUTION"),
                List.of(tcp(1, 3, SYN), tcp(3, 1, SYN | ACK), frame(1, EVERYONE, Frame.ARP)));
        assertFalse(fake.rules.values().stream().anyMatch(OvsAction::isIn));
        assertEquals(Map.of(DeviceId.deviceId("of:1"), "it is odd"), onos.rules.notCopying());
    }

    @Test
    void afterDeactivationOnlyArpIsCopiedAndNothingNeedsTheDriverOrAMeter() {
        onos.rules.hold(Hold.of("of:1", tuple(3, 1), mac(1)));
        DeviceService devices = mock(DeviceService.class);
        Device device = mock(Device.class);
        when(device.id()).thenReturn(DeviceId.deviceId("of:1"));
        when(devices.getAvailableDevices()).thenReturn(List.of(device));
        when(devices.getDevices()).thenReturn(List.of(device));
        when(devices.isAvailable(any())).thenReturn(true);
        DeactivationRules parting = new DeactivationRules(FakeOnos.APP, onos.service, devices);

        parting.apply();

        assertTrue(parting.awaitDriverUnused());
        assertTrue(fake.rules.values().stream().allMatch(rule -> rule.treatment().meters().isEmpty()));
        assertEquals(List.of("3", "1", "3 2 RESOLUTION", "1"), List.of(tcp(1, 3, SYN), tcp(3, 1, SYN | ACK),
                frame(1, EVERYONE, Frame.ARP), frame(PROBATION, mac(1), Frame.IPV4)));
    }
}
