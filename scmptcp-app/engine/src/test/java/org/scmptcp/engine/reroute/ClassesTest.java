package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;
import static org.scmptcp.api.TrafficMatch.ANY;
import static org.scmptcp.engine.fake.Operator.assertRefused;
import static org.scmptcp.engine.fake.Operator.path;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TrafficMatch;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.fake.UdpStream;
import org.scmptcp.engine.network.LowDelayLinks;
import org.scmptcp.engine.operate.FlowReport;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.ConnectionCodec;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** From switch 1 to 3, the plain route is the direct link, and the quickest path goes by 2. */
class ClassesTest {
    private static final int EF = 46;
    private static final TrafficMatch SERVER = ANY.withPorts("" + Talk.SERVER_PORT);
    private static final List<String> BY_TWO = List.of("12", "21", "23", "32");

    private final Operator op = new Operator(List.of(Graphs.link(1, 2), Graphs.link(2, 3), Graphs.link(1, 3)), 1, 3, 4);
    private final Fabric fabric = op.fabric;

    ClassesTest() {
        fabric.setDelay(Graphs.link(1, 3), 10);
    }

    private void use(TrafficClass.Builder... classes) {
        List<TrafficClass> built = List.of(classes).stream().map(TrafficClass.Builder::build).collect(toList());
        fabric.tell((engine, nowMs) -> engine.classesChanged(nowMs, built));
    }

    private static TrafficClass.Builder quick(TrafficMatch match) {
        return TrafficClass.builder("quick").match(match).lowDelay(true);
    }

    private static TrafficClass.Builder excluded(TrafficMatch match) {
        return TrafficClass.builder("excluded").match(match).exclude(true);
    }

    private static byte[] marked(byte[] frame, int dscp) {
        frame[15] = (byte) (dscp << 2);
        return frame[23] == Tuple.TCP ? Frames.setChecksums(frame) : frame;
    }

    /** A handshake in which only the server marks. */
    private Talk.Leg openMarked(Talk.Leg leg) {
        fabric.carry(leg.from, leg.to, leg.syn());
        leg.control = Frames.segment(fabric.carry(leg.to, leg.from, marked(leg.synAck(), EF))).options().pathControl();
        fabric.carry(leg.from, leg.to, leg.ack());
        fabric.time.run(Fabric.STEER_MS);
        return leg;
    }

    private FlowReport explain(Tuple tuple) {
        return fabric.engine.reports().explain(tuple);
    }

    private String classOf(Talk.Leg leg) {
        return explain(leg.ends.tuple()).trafficClass().name();
    }

    private List<String> markedLinks() {
        return fabric.engine.topology().edges().stream().filter(edge -> fabric.engine.load(edge).carriesLowDelay())
                .map(edge -> edge.link().src().switchId() + edge.link().dst().switchId()).sorted().collect(toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"utility", "lba-adjust", "lba", "shortest", "ecmp", "k-shortest", "disjoint", "smoc"})
    void lowDelayTakesTheQuickestPathAndIsAskedForNothing(String policy) {
        fabric.set(Settings.POLICY, policy);
        use(quick(SERVER));
        List<Talk.Leg> legs = List.of(op.first().open(), op.join().open());
        assertEquals(BY_TWO, markedLinks());
        legs.forEach(leg -> leg.stream(Direction.FORWARD, () -> Fabric.LINK_BPS / 2));
        fabric.time.run(2 * LowDelayLinks.LASTS_MS);
        legs.forEach(leg -> assertEquals(List.of("123", Optional.empty()), List.of(path(leg), leg.control)));
        assertEquals(List.of(), op.events(Type.MOVED, Type.COMMAND_ISSUED));
        assertEquals(BY_TWO, markedLinks());
        assertTrue(explain(legs.get(0).ends.tuple()).summary().contains("low delay when the flow opened"));
    }

    @Test
    void runningFlowFollowsTheClassesAndTheDelaysUnlessItIsPinned() {
        fabric.set(Settings.POLICY, "shortest");
        Talk.Leg leg = op.first().open();
        leg.stream(Direction.FORWARD, () -> 16_000);
        use(quick(SERVER));
        fabric.time.run(4000);
        assertEquals(List.of("123", List.of("class")), List.of(path(leg), op.causes(Type.MOVED)));

        fabric.setDelay(Graphs.link(1, 3), 1.95);
        fabric.time.run(4000);
        assertEquals("123", path(leg));
        fabric.setDelay(Graphs.link(1, 3), 1);
        fabric.time.run(4000);
        assertEquals("13", path(leg));

        op.pin(leg, "123");
        fabric.time.run(2 * LowDelayLinks.LASTS_MS);
        assertEquals(List.of("123", BY_TWO), List.of(path(leg), markedLinks()));
        use();
        fabric.time.run(LowDelayLinks.LASTS_MS + 1000);
        assertEquals(List.of("default", List.of()), List.of(classOf(leg), markedLinks()));
        assertEquals(2, op.events(Type.CLASSES_CHANGED).size());
    }

    @Test
    void idleFlowMarksNoLinks() {
        fabric.set(Settings.IDLE_TIMEOUT_S, 3600);
        use(quick(SERVER));
        op.first().open();
        fabric.time.run(2 * LowDelayLinks.LASTS_MS);
        assertEquals(List.of(1, List.of()), List.of(op.engine.flowCount(), markedLinks()));
    }

    @Test
    void connectionKeepsItsFirstSubflowsClassWhenThatHasClosedAndAfterARestart() throws IOException {
        TrafficClass.Builder gold =
                TrafficClass.builder("gold").match(ANY.withPrefixes("10.0.0.1").withDscp("EF")).weight(3);
        TrafficClass.Builder other = excluded(ANY.withPrefixes("10.9.0.0/16"));
        fabric.set(Settings.POLICY, "shortest");
        use(other, gold);
        Nic second = fabric.host(2, "10.9.0.1", 100e6);
        Talk.Leg first = openMarked(op.first());
        Talk.Leg join = op.talk.join(second, op.server).open();
        first.close();
        assertEquals("gold", classOf(join));

        fabric.replaceEngine(List.of(ConnectionCodec.decode(ConnectionCodec.encode(fabric.connection()))), false);
        use(other, gold);
        fabric.time.run(2000);
        join.assertSteered();
        assertEquals("gold", classOf(join));
    }

    @Test
    void excludedConnectionGetsNoRulesOrCommandsUntilItsClassGoes() {
        fabric.set(Settings.RETENTION_S, 10);
        use(excluded(ANY.withDscp("EF")));
        List<Talk.Leg> legs = List.of(openMarked(op.first()), op.join().open());
        legs.forEach(leg -> leg.stream(Direction.FORWARD, () -> 1e6));
        fabric.time.run(40_000);
        assertEquals(List.of(0, List.of()), List.of(fabric.installs, op.events(Type.COMMAND_ISSUED)));
        legs.forEach(leg -> assertEquals(List.of("excluded", Optional.empty()), List.of(classOf(leg), leg.control)));
        assertRefused(CONFLICT, "srcPort", () -> op.engine.open(fabric.time.nowMs(), fabric.connection().id(),
                legs.get(0).ends.tuple().srcPort(), 1, Optional.empty(), false));
        assertRefused(CONFLICT, "srcPort", () -> op.pin(legs.get(0), "123"));

        fabric.set(Settings.POLICY, "shortest");
        use();
        fabric.time.run(5000);
        legs.forEach(Talk.Leg::assertSteered);
        assertEquals(2, fabric.connection().subflows().size());
        op.pin(legs.get(0), "123");
        use(excluded(SERVER));
        fabric.time.run(5000);
        assertEquals(List.of(), fabric.tables.rules().collect(toList()));
        assertTrue(op.reports.pinStates().get(0).detail().startsWith("Its traffic class is excluded"));
    }

    @Test
    void connectionWithoutRulesTakesTheDscpThatItShowsAfterItsHandshake() {
        use(quick(ANY.withDscp("EF")), excluded(ANY));
        Talk.Leg leg = op.first().open();
        assertEquals("excluded", classOf(leg));
        byte[] data = marked(leg.data(Direction.FORWARD, 0), EF);
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(op.client.port, data)));
        fabric.time.run(1000);
        assertEquals(List.of("quick", "123"), List.of(classOf(leg), path(leg)));
    }

    @Test
    void untaggedQuestionFindsUdpThatItsDscpExcludesOnAVlan() {
        use(excluded(ANY.withDscp("EF")));
        UdpStream stream = new UdpStream(
                fabric, fabric.host(1, "10.0.7.1", 100e6, 10), 4000, fabric.host(3, "10.0.7.2", 100e6, 10), 4000);
        stream.frame[19] = (byte) (EF << 2);
        fabric.time.run(Fabric.PROBATION_MS);
        stream.start(1e6);
        fabric.time.run(3000);
        assertEquals(Optional.of(PlainCause.EXCLUDED), explain(stream.tuple().inVlan(Frame.UNTAGGED)).plainCause());
    }

    @Test
    void plainTcpIsSteeredAtOnceForLowDelayAndNeverIfExcluded() {
        use(quick(ANY.withDscp("EF")), excluded(SERVER));
        List<Talk.Leg> legs = List.of(op.first(), op.first());
        for (Talk.Leg leg : legs) {
            leg.synOptions = Frames.SYN_OPTIONS;
            leg.synAckOptions = Frames.SYN_OPTIONS;
            leg.ackOptions = Frames.TIMESTAMPS;
        }
        assertEquals("123", path(openMarked(legs.get(0))));

        legs.get(1).open().stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(10_000);
        assertFalse(fabric.tables.steers(op.client.port, legs.get(1).ends));
        assertEquals(Optional.of(PlainCause.EXCLUDED), explain(legs.get(1).ends.tuple()).plainCause());
    }

    @Test
    void smallUdpFlowIsSteeredOnlyForLowDelay() {
        use(quick(ANY.withProtocols("udp").withDscp("EF")));
        for (int second = 0; second < 3; second++) {
            copy(Tuple.UDP, "0fa0 0fa0 000c 0000 00000000", EF);
            copy(Tuple.UDP, "0fa1 0fa1 000c 0000 00000000", 0);
            fabric.time.run(1000);
        }
        assertEquals(List.of(1, BY_TWO), List.of(op.engine.flowCount(), markedLinks()));
    }

    @Test
    void pingMarksItsPlainRouteForAWhile() {
        use(quick(ANY.withDscp("EF")));
        copy(1, "0800 0000 0001 0001", 0);
        assertEquals(List.of(), markedLinks());
        copy(1, "0800 0000 0001 0002", EF);
        assertEquals(List.of(0, List.of("13", "31")), List.of(op.engine.flowCount(), markedLinks()));
        fabric.time.run(LowDelayLinks.LASTS_MS + 100);
        assertEquals(List.of(), markedLinks());
    }

    private void copy(int protocol, String payloadHex, int dscp) {
        Ends ends = op.client.to(op.server, 0, 0);
        byte[] frame = marked(Frames.ip(ends, protocol, Frames.hex(payloadHex)), dscp);
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(op.client.port, frame)));
    }
}
