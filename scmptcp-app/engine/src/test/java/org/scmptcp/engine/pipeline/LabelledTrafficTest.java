package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Floods;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Header;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** Frames on all kinds of network. The fabric itself checks that each one arrives as it was sent. */
class LabelledTrafficTest {
    private Fabric fabric;
    private int talks;

    private void build(List<Link> links, int blind) {
        fabric = new Fabric(List.of());
        fabric.connect(links, blind);
        fabric.set(Settings.POLICY, Policy.SHORTEST);
    }

    private Talk.Leg leg(Nic from, Nic to) {
        return new Talk(fabric, Version.V1, 0, ++talks).first(from, to);
    }

    private Map<String, Long> steeredRules() {
        return fabric.tables.rules().collect(groupingBy(rule -> rule.outPort().switchId(), counting()));
    }

    /** A full frame, with priority bits if it has a tag. It needs no controller, and grows by at most a tag. */
    private void assertCarried(Nic from, Nic to) {
        byte[] frame = Frames.ip(from.to(to, 0, 0), 17, new byte[from.address.isIpv6() ? 1460 : 1480]);
        frame[14] |= (byte) (from.vlan == Frame.UNTAGGED ? 0 : 0xa0);
        int packetIns = fabric.packetIns;
        fabric.wireListener = (port, seen) -> assertTrue(
                port.equals(from.port) || Header.of(seen).isLabel() && seen.length == 1518, () -> "at " + port);
        assertArrayEquals(frame, fabric.carry(from, to, frame));
        fabric.wireListener = (port, seen) -> { };
        assertEquals(packetIns, fabric.packetIns);
    }

    static Stream<Arguments> networks() {
        return Stream.of(Arguments.of("a lattice", Graphs.lattice(8, 9), 0, List.of(1, 72, 9, 32, 32)),
                Arguments.of("a fat-tree", Graphs.fatTree(8), 0, List.of(1, 2, 7, 32)),
                Arguments.of("an irregular graph", Graphs.irregular(150, new Random(1)), 0, List.of(1, 150, 39, 90)),
                Arguments.of("another", Graphs.irregular(150, new Random(2)), 0, List.of(2, 149, 19, 77)),
                Arguments.of("a star", Graphs.star(220), 0, List.of(2, 9, 100, 221, 1)),
                Arguments.of("a line", Graphs.line(120), 0, List.of(1, 121, 50)),
                Arguments.of("a line of 3-digit codes", Graphs.line(30), 4, List.of(1, 31, 14)),
                Arguments.of("a line of 6-digit codes", Graphs.line(12), 15, List.of(1, 13, 5)),
                Arguments.of("a line of 10-digit codes", Graphs.line(6), 207, List.of(1, 7, 3)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("networks")
    void plainAndSteeredFramesArriveUnchanged(String name, List<Link> links, int blind, List<Integer> places) {
        build(links, blind);
        fabric.tickMs = 2 * Engine.TICK_MS;
        ImmutableMap.of("10.0.0.", Frame.UNTAGGED, "2001:db8::", 7).forEach((network, vlan) -> {
            List<Nic> hosts = IntStream.range(0, places.size())
                    .mapToObj(i -> fabric.host(places.get(i), network + (i + 1), 1e8, vlan)).collect(toList());
            for (int i = 1; i < hosts.size(); i++) {
                for (Nic other : hosts.subList(0, i)) {
                    assertCarried(hosts.get(i), other);
                    assertCarried(other, hosts.get(i));
                    Talk.Leg leg = leg(hosts.get(i), other).open();
                    leg.assertSteered();
                    assertEquals(fabric.store.withTuple(leg.ends.tuple()).get(0).subflows().get(0).route().switches(),
                            leg.path());
                    leg.close();
                }
            }
        });
        fabric.time.run(2 * RuleSets.LINGER_MS);
        assertEquals(List.of(Map.of(), 0), List.of(steeredRules(), fabric.lost));
    }

    @ParameterizedTest
    @CsvSource({"0,2", "1,4", "11,4", "12,4", "24,4", "34,4", "35,6", "68,6", "69,8"})
    void subflowHasFourRulesAtItsEndsUntilItNeedsRelays(int hops, long rules) {
        build(Graphs.line(70), 0);
        leg(fabric.host(1, "10.0.0.1", 1e8), fabric.host(1 + hops, "10.0.0.2", 1e8)).open().assertSteered();

        assertEquals(rules, fabric.tables.rules().count());
        assertEquals(List.of(2L, 2L), List.of(steeredRules().get("1"), steeredRules().get("" + (1 + hops))));
    }

    @Test
    void coreKnowsNothingOfHostsAndFlows() {
        build(Graphs.lattice(6, 6), 0);
        fabric.time.run(100);
        Set<String> core = Sets.difference(Set.copyOf(fabric.engine.topology().switches()), Set.of("1", "6", "36"));
        Map<String, SwitchSetup> before = Maps.toMap(core, fabric.tables::setup);
        fabric.set(Settings.POLICY, Policy.ECMP);
        List<Nic> hosts = IntStream.range(0, 12)
                .mapToObj(i -> fabric.host(List.of(1, 6, 36).get(i % 3), "10.0.0." + i, 1e8)).collect(toList());
        IntStream.range(1, 12).forEach(i -> leg(hosts.get(i - 1), hosts.get(i)).open().assertSteered());
        fabric.time.run(Fabric.PROBATION_MS);

        core.forEach(id -> assertSame(before.get(id), fabric.tables.setup(id)));
        assertEquals(Set.of("1", "6", "36"), steeredRules().keySet());
        assertEquals(Map.of("1", 16L, "6", 16L, "36", 16L), fabric.tables.plainRules().values().stream()
                .flatMap(List::stream).collect(groupingBy(rule -> rule.outPort().switchId(), counting())));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void routerThatAnswersFromAnotherAddressKeepsItOnALongRoute(boolean fromTheStart) {
        build(Graphs.line(40), 0);
        Talk.Leg leg = leg(fabric.host(1, "10.0.0.1", 1e8), fabric.host(41, "10.0.0.2", 1e8));
        if (!fromTheStart) {
            leg.open();
        }
        leg.back = Ends.of(leg.back.tuple(), 0x00005e000101L, leg.from.mac);
        if (fromTheStart) {
            leg.open();
        }
        assertEquals(Set.of(), leg.losses(fromTheStart ? 10 : 5000));
        leg.assertSteered();
    }

    @Test
    void flowThatCrossesTwiceKeepsTheAddressesOfEachCrossing() {
        build(Graphs.line(40), 0);
        Nic client = fabric.host(1, "10.0.0.1", 1e8);
        Nic router = fabric.host(41, "10.0.0.254", 1e8);
        Nic server = fabric.host(1, "10.0.1.1", 1e8);
        Tuple tuple = client.to(server, 4000, 80).tuple();
        List<Talk.Leg> crossings = new ArrayList<>();
        for (List<Nic> ends : List.of(List.of(client, router), List.of(router, server))) {
            crossings.add(new Talk(fabric, Version.V1, 0, 1).first(ends.get(0), ends.get(1))
                    .between(Ends.of(tuple, ends.get(0).mac, ends.get(1).mac)).open());
        }
        fabric.time.run(Fabric.STEER_MS);

        crossings.forEach(Talk.Leg::assertSteered);
        assertEquals(12, fabric.tables.rules().count());
    }

    @Test
    void oneTupleInSeveralVlansIsSeveralFlows() {
        build(Graphs.line(40), 0);
        List<Talk.Leg> legs = Stream.of(Frame.UNTAGGED, 0, 10, 4094).map(vlan -> {
            Nic client = fabric.host(1, "10.0.0.1", 1e8, vlan);
            Nic server = fabric.host(41, "10.0.0.2", 1e8, vlan);
            return leg(client, server).between(client.to(server, 4000, 80)).open();
        }).collect(toList());

        legs.forEach(Talk.Leg::assertSteered);
        legs.forEach(leg -> assertEquals(3, leg.to.received.size(), "the SYN, the third ACK and the data"));
        legs.get(0).close();
        fabric.time.run(2 * RuleSets.LINGER_MS);
        legs.subList(1, 4).forEach(Talk.Leg::assertSteered);
    }

    @ParameterizedTest
    @ValueSource(ints = {4039, 4040, 4041, 4051, 4073, 4074})
    void hostsMayUseTheVlansOfLabels(int vlan) {
        build(Graphs.line(14), 0);
        List<Nic> hosts = Stream.of(1, 1, 2, 15).map(at -> fabric.host(at, "10.0.0." + ++talks, 1e8, vlan))
                .collect(toList());
        fabric.time.run(PortProbation.SHORT_MS + 100);
        for (Nic other : hosts.subList(1, 4)) {
            assertCarried(hosts.get(0), other);
            leg(hosts.get(0), other).open().assertSteered();
        }
        Floods.assertReaches(fabric, hosts.get(0), hosts);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 80})
    void subflowLosesNothingAsItsRulesComeAndGo(int hops) {
        build(Graphs.line(hops), 0);
        Random random = new Random(hops);
        fabric.installMs = rules -> 1 + random.nextInt(80);
        fabric.removeMs = () -> 1 + random.nextInt(80);
        Talk.Leg leg = leg(fabric.host(1, "10.0.0.1", 1e8), fabric.host(1 + hops, "10.0.0.2", 1e8)).shake();
        assertEquals(Set.of(), leg.losses(300));
        leg.assertSteered();

        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(leg.from.port, leg.fin(Direction.FORWARD))));
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(leg.to.port, leg.fin(Direction.REVERSE))));
        assertEquals(Set.of(), leg.losses(300));
        fabric.time.run(RuleSets.LINGER_MS);
        assertEquals(Map.of(), steeredRules());
    }

    @Test
    void plainFramesOnTheirWayOutlastAChangeOfTheirRelays() {
        build(Graphs.lattice(2, 30), 0);
        fabric.set(Settings.SCOPE_PORTS, "80");
        Talk.Leg leg = leg(fabric.host(1, "10.0.0.1", 1e8), fabric.host(60, "10.0.0.2", 1e8));
        fabric.plainMs = () -> 3;
        for (int at : List.of(1, 15, 29)) {
            for (int row : List.of(0, 30)) {
                Drain drain = Drain.ofLink(Graphs.link(at + row, at + row + 1), 0);
                fabric.time.after(40, () -> fabric.tell((engine, nowMs) -> engine.drain(nowMs, drain)));
                fabric.time.after(80, () -> fabric.tell((engine, nowMs) -> engine.restore(nowMs, drain.id())));
                assertEquals(Set.of(), leg.losses(120));
            }
        }
        fabric.time.run(7000);
        assertEquals(List.of(5, 5), fabric.tables.plainRules().values().stream().map(List::size).collect(toList()));
    }

    @Test
    void andSoDoThoseOfAChangeThatComesAsAnEarlierOnesRelaysGo() {
        build(Graphs.lattice(2, 30), 0);
        fabric.set(Settings.SCOPE_PORTS, "80");
        Talk.Leg leg = leg(fabric.host(1, "10.0.0.1", 1e8), fabric.host(30, "10.0.0.2", 1e8));
        Drain drain = Drain.ofLink(Graphs.link(15, 16), 0);
        fabric.tell((engine, nowMs) -> engine.drain(nowMs, drain));
        fabric.time.run(PlainRules.LINGER_MS - 50);
        fabric.time.after(49, () -> fabric.tell((engine, nowMs) -> engine.restore(nowMs, drain.id())));

        assertEquals(Set.of(), leg.losses(100));
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 30})
    void firstFrameFromASwitchWithoutPlainRulesArrives(int hops) {
        build(Graphs.line(hops), 0);
        Nic server = fabric.host(1 + hops, "10.0.0.2", 1e8);
        fabric.time.run(Fabric.PROBATION_MS);
        fabric.plainMs = () -> 200;
        Nic client = fabric.host(1, "10.0.0.1", 1e8);

        fabric.carry(client, server, client.datagramTo(server));
    }

    @Test
    void frameThatTheEngineLabelsKeepsItsPriority() {
        build(Graphs.line(3), 0);
        Nic from = fabric.host(1, "10.0.0.1", 1e8, 7);
        Nic to = fabric.host(4, "10.0.0.2", 1e8, 7);
        byte[] frame = from.datagramTo(to);
        frame[14] |= (byte) 0xa0;
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.of(Packet.Kind.UNCLAIMED, from.port, frame)));
        fabric.time.run(10);

        assertArrayEquals(frame, to.last());
    }
}
