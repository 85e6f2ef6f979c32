package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** The limits on sources, at a tenth of their defaults. A flood is 500 frames a second. */
class OverloadTest {
    private final Operator op = new Operator(Graphs.lattice(3, 3), 1, 3, 0);
    private final Fabric fabric = op.fabric;
    private final Nic offender = fabric.host(1, "10.0.0.66", 100e6);
    private int sent;
    private int talks = 100;

    @BeforeEach
    void lowerTheLimits() {
        fabric.set(Settings.POLICY, "shortest");
        fabric.set(Settings.MAX_ADDRESS_RATE, 20);
        fabric.set(Settings.MAX_STATION_RATE, 50);
        fabric.set(Settings.MAX_PORT_RATE, 70);
    }

    private void flood(long forMs, long everyMs, IntFunction<byte[]> frames) {
        for (long ms = 0; ms < forMs; ms += everyMs) {
            fabric.send(offender, frames.apply(sent++));
            fabric.time.run(everyMs);
        }
    }

    private void flood(long forMs, IntFunction<byte[]> frames) {
        flood(forMs, 2, frames);
    }

    private byte[] syn(int number) {
        return syn(number, offender.address, offender.mac, op.server.mac);
    }

    private byte[] syn(int number, Address src, long srcMac, long dstMac) {
        Tuple tuple = Tuple.of(offender.vlan, src, 1 + number % 65_000, op.server.address, 80);
        return Frames.tcp(Ends.of(tuple, srcMac, dstMac), Frames.SYN, number, 0, "", 0);
    }

    private static Address forged(int number) {
        return Address.parse("10.9." + (number >> 8 & 255) + "." + (number & 255));
    }

    private static byte[] answer(Segment syn, int flags) {
        return Frames.tcp(Ends.of(syn).toward(Direction.REVERSE), flags | Frames.ACK, 0, syn.seq() + 1, "", 0);
    }

    private Talk.Leg leg(Nic from) {
        return new Talk(fabric, Version.V1, 0, talks++).first(from, op.server);
    }

    /** Opens a connection, which must work, and tells whether it got rules of its own. */
    private boolean isSteered(Talk.Leg leg) {
        leg.open();
        return fabric.tables.rules().anyMatch(rule -> rule.ingress() && rule.tuple().equals(leg.ends.tuple()));
    }

    private List<String> diverted() {
        return op.events(Event.Kind.SOURCE_DIVERTED).stream().map(event -> event.message().split(" takes ")[0])
                .collect(toList());
    }

    private void assertKeptAway(IntFunction<byte[]> frames) {
        int before = fabric.packetIns;
        flood(200, frames);
        assertEquals(before, fabric.packetIns);
    }

    @ParameterizedTest
    @ValueSource(ints = {Frames.SYN, Frames.RST})
    void floodAndItsAnswersTakePlainRoutesWhileOthersAreSteered(int answerFlag) {
        Talk.Leg earlier = leg(offender).open();
        op.server.listener = segment -> {
            if (segment.tuple().dstPort() == 80) {
                fabric.send(op.server, answer(segment, answerFlag));
            }
        };
        flood(500, this::syn);
        assertKeptAway(this::syn);
        fabric.time.run(50);

        assertEquals(List.of("Traffic from 10.0.0.66 at " + offender.port), diverted());
        assertEquals(List.of("sourceDiverted"), op.notices());
        assertEquals(sent + 1, offender.received.size(), "every SYN is delivered and answered");
        assertTrue(op.engine.flowCount() <= 50);
        earlier.assertPinned();
        assertTrue(isSteered(leg(op.client)));
        assertFalse(isSteered(leg(offender)));
        Talk.Leg neighbour = leg(offender);
        neighbour.between(Ends.of(Tuple.of(-1, forged(1), 9, op.server.address, 443), offender.mac, op.server.mac));
        assertTrue(isSteered(neighbour), "another address behind the same gateway");
    }

    @Test
    void forgedAddressesDivertTheStationAndSpareItsPort() {
        IntFunction<byte[]> frames = number -> syn(number, forged(number), offender.mac, op.server.mac);
        flood(500, frames);
        assertKeptAway(frames);

        assertEquals(List.of("Traffic from 02:00:00:00:00:03 at " + offender.port), diverted());
        assertTrue(fabric.tables.intercepted.contains(offender.port));
    }

    @Test
    void forgedStationsDivertThePort() {
        IntFunction<byte[]> frames = number -> syn(number, forged(number), 0x040000000000L + number, op.server.mac);
        flood(500, frames);
        assertKeptAway(frames);
        fabric.time.run(50);

        assertEquals(List.of("Traffic from the port " + offender.port), diverted());
        assertEquals(sent, op.server.received.size());
        assertTrue(isSteered(leg(op.client)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void floodAtUnknownDestinationsIsDroppedInTheSwitch(int step) {
        IntFunction<byte[]> frames = n -> syn(n, offender.address, offender.mac, 0x040000000000L + (long) step * n);
        flood(1000, frames);
        assertKeptAway(frames);

        assertEquals(step == 0, fabric.tables.intercepted.contains(offender.port));
        assertTrue(fabric.tables.detours.size() <= Diversions.MAX_DETOURS_EACH + 1);
        leg(offender).open();
    }

    @Test
    void floodOfUdpAtAnUnknownDestinationIsDroppedToo() {
        Ends ends = Ends.of(offender.to(op.server, 1, 1).tuple(), offender.mac, 0x040000000000L);
        flood(500, number -> Frames.ip(ends, 17, new byte[8]));
        assertKeptAway(number -> Frames.ip(ends, 17, new byte[8]));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void floodAtAKnownHostThatNoPlainRuleLeadsToIsDroppedToo(boolean cutOff) {
        if (!cutOff) {
            fabric.set(Settings.MAX_PLAIN_RULES, 3 * 9);
        }
        Nic far = fabric.host(9, "10.0.0.9", 100e6);
        if (cutOff) {
            List.of(Graphs.link(6, 9), Graphs.link(8, 9)).forEach(fabric::cut);
        }
        IntFunction<byte[]> frames = number -> Frames.ip(offender.to(far, 1, 1), 17, new byte[8]);
        flood(500, frames);
        assertKeptAway(frames);
        assertTrue(isSteered(leg(op.client)));
    }

    @Test
    void oneSynRepeatedWithoutEndIsAFlood() {
        flood(500, number -> syn(1));
        assertKeptAway(number -> syn(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void forgedJoinsAreAFloodToo(boolean alwaysTheSame) {
        op.first().open();
        // The first take all the room for routes, so that the last is one that the controller only forwards.
        List<byte[]> syns =
                Stream.generate(() -> op.talk.forgedJoin(offender, op.server).syn()).limit(200).collect(toList());
        IntFunction<byte[]> frames = number -> syns.get(alwaysTheSame ? Math.min(number, 20) : number % 200);
        flood(500, frames);
        assertKeptAway(frames);
    }

    @Test
    void answersThatGoToAThirdPartyCostTheVictimOnlyThatDestination() {
        Nic gateway = fabric.host(9, "10.0.0.254", 100e6);
        for (int number = 0; number < 300; number++) {
            Tuple tuple = Tuple.of(-1, op.server.address, 80, forged(number), 1);
            fabric.send(op.server, Frames.tcp(Ends.of(tuple, op.server.mac, gateway.mac), Frames.RST, 0, 0, "", 0));
            fabric.time.run(1);
        }

        assertEquals(List.of("Traffic from the port " + op.server.port + " in answer to 02:00:00:00:00:04"),
                diverted());
        assertTrue(fabric.packetIns < 150);
        assertTrue(isSteered(leg(op.client)));
    }

    @Test
    void portIsDivertedIfTheSwitchDoesNotTakeTheDetour() {
        fabric.takesDetours = false;
        flood(4000, this::syn);
        assertKeptAway(this::syn);
        assertFalse(fabric.tables.intercepted.contains(offender.port));
    }

    @Test
    void detoursFollowThePlainRoutes() {
        Nic near = fabric.host(2, "10.0.0.3", 100e6);
        flood(500, number -> syn(number, offender.address, offender.mac, near.mac));
        fabric.cut(Graphs.link(1, 2));
        fabric.time.run(Engine.TICK_MS);
        int before = fabric.packetIns;
        fabric.carry(offender, near, syn(sent, offender.address, offender.mac, near.mac));

        assertEquals(List.of("1", "4", "5", "2"), near.lastPath());
        assertEquals(before, fabric.packetIns);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 40})
    void sourceStaysDivertedWhileItFloodsAndComesBackAfterwards(int everyMs) {
        flood(60_000, everyMs, this::syn);
        assertEquals(List.of(1, 0), List.of(diverted().size(), op.events(Event.Kind.SOURCE_RETURNED).size()));
        assertTrue(fabric.packetIns < 700, "packets that came to the controller: " + fabric.packetIns);

        fabric.time.run(45_000);
        assertEquals(1, op.events(Event.Kind.SOURCE_RETURNED).size());
        assertEquals(List.of(List.of(), Set.of()), List.of(op.notices(), fabric.tables.detours));
        fabric.assertNothingRemains();
        assertTrue(isSteered(leg(offender)));
    }

    @Test
    void bulkFlowInMidStreamIsNoFlood() {
        fabric.installMs = rules -> 500;
        Talk.Leg leg = leg(offender);
        flood(1500, 1, number -> leg.data(Direction.FORWARD, number));

        assertTrue(fabric.packetIns > 400);
        assertEquals(List.of(), diverted());
        leg.assertPinned();
    }

    @Test
    void sourceWithTooManyFlowsIsDivertedUntilSomeHaveGone() {
        fabric.set(Settings.MAX_ADDRESS_FLOWS, 5);
        boolean[] busy = {true};
        List<Talk.Leg> legs = Stream.generate(() -> leg(offender).open()).limit(5).collect(toList());
        assertFalse(isSteered(leg(offender)));
        legs.forEach(leg -> leg.stream(Direction.FORWARD, () -> busy[0] ? 1e5 : 0));
        fabric.time.run(20_000);
        assertEquals(List.of("sourceDiverted"), op.notices());

        busy[0] = false;
        fabric.time.run(12_000);
        assertEquals(List.of(), op.notices());
        assertTrue(isSteered(leg(offender)));
    }

    @Test
    void tooManyNewFlowsInAllPauseInterception() {
        fabric.set(Settings.MAX_FLOW_RATE, 5);
        flood(40, this::syn);
        assertFalse(op.engine.isIntercepting());
        assertEquals(List.of(10, List.of()), List.of(op.engine.flowCount(), diverted()));

        fabric.time.run(6000);
        assertEquals(sent, op.server.received.size());
        assertTrue(isSteered(leg(op.client)));
    }

    @Test
    void backlogShedsOnlyTheSourceInABurst() {
        fabric.time.every(1, () -> fabric.tell(Engine::backlogged));
        flood(40, this::syn);

        assertTrue(fabric.counted(Counter.SHED) >= 14);
        assertEquals(sent, op.engine.flowCount() + fabric.counted(Counter.SHED));
        assertTrue(isSteered(leg(op.client)));
    }

    @Test
    void forgedStationsDoNotUseUpThePlainRules() {
        fabric.set(Settings.MAX_PORT_STATIONS, 3);
        for (long mac = 100; mac < 110; mac++) {
            Station station = Station.of(mac, -1);
            fabric.tell((engine, nowMs) -> engine.stationSeen(nowMs, station, offender.port, Set.of()));
        }
        fabric.host(2, "10.0.0.3", 100e6);

        assertEquals(3 + 3, fabric.tables.plain.size());
        assertEquals(8, fabric.counted(Counter.STATION_LIMIT));
    }
}
