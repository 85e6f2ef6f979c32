package org.scmptcp.engine.handshake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

/** What a join cannot do before its proof, and what honest ones still get. */
class ForgedJoinsTest {
    private Operator op;
    private int lastPort;

    /** Between switches 6 and 8 there are three paths without a common link. */
    private void lattice(Policy policy, int maxSubflows) {
        op = new Operator(Graphs.lattice(4, 4), 6, 8, maxSubflows);
        op.fabric.set(Settings.POLICY, policy);
        op.fabric.set(Settings.IDLE_TIMEOUT_S, 15);
    }

    private List<Talk.Leg> forge(Talk talk, Nic from, int count) {
        List<Talk.Leg> legs = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            legs.add(talk.forgedJoin(from, op.server).between(from.to(op.server, ++lastPort, 80)));
            op.fabric.send(from, legs.get(i).syn());
        }
        op.fabric.time.run(50);
        return legs;
    }

    private void openTogether(List<Talk.Leg> legs) {
        legs.forEach(leg -> op.fabric.carry(leg.from, leg.to, leg.syn()));
        legs.forEach(Talk.Leg::open);
    }

    private List<List<Number>> loads() {
        return op.engine.topology().edges().stream().map(op.engine::load)
                .map(load -> List.<Number>of(load.activeFlows(), load.rateBps())).collect(toList());
    }

    @ParameterizedTest
    @EnumSource(Policy.class)
    void forgedJoinsChangeNoRecordLoadOrLimitAndLeaveNothing(Policy policy) {
        lattice(policy, 5);
        op.fabric.set(Settings.MAX_FLOWS, 3);
        op.first().open();
        Connection before = op.fabric.connection();
        List<List<Number>> loads = loads();
        int installs = op.fabric.installs;
        Nic forger = op.fabric.host(5, "10.0.0.66", 100e6);

        // They have every path id, and their SYN/ACKs have no room for a command.
        for (Talk.Leg leg : forge(op.talk, forger, 100)) {
            leg.synAckOptions += "01010101";
            op.fabric.carry(op.server, forger, leg.synAck());
        }
        assertEquals(before, op.fabric.connection());
        assertEquals(loads, loads());
        assertEquals(1, op.engine.flowCount());
        assertTrue(op.engine.isWatching());
        op.fabric.time.run(3200 + HandshakeTable.LATE_MS);
        assertEquals(installs, op.fabric.installs);
        assertEquals(List.of(100L, 0L, 0L), op.counted(Counter.JOIN_UNPROVEN, Counter.JOINS, Counter.PLAIN_FLOWS));
        assertFalse(op.fabric.connection().needsRelay());
    }

    @Test
    void theyKeepNoConnectionAliveAndConfirmNoCommand() {
        lattice(Policy.SHORTEST, 5);
        op.fabric.set(Settings.RETENTION_S, 5);
        Talk.Leg first = op.first().open();
        first.stream(Direction.FORWARD, () -> op.fabric.time.nowMs() < 2000 ? 1e6 : 0);
        op.fabric.tell((engine, nowMs) -> engine.open(
                nowMs, op.fabric.connection().id(), first.ends.tuple().srcPort(), 1, Optional.empty(), false));
        op.fabric.time.every(500, () -> op.fabric.send(op.client, op.talk.forgedJoin(op.client, op.server).syn()));
        op.fabric.time.run(25_000);

        assertNotEquals(0, op.fabric.counted(Counter.COMMAND_SENT));
        assertEquals(0, op.fabric.counted(Counter.COMMAND_CONFIRMED));
        assertEquals(List.of(), op.fabric.connections());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void portsOfASubflowAndItsPinGiveWayOnlyToAProof(boolean idle) {
        lattice(Policy.SHORTEST, 5);
        op.first().open();
        Talk.Leg old = op.join().open();
        op.pin(old, "");
        op.fabric.time.run(idle ? 20_000 : 0);
        Connection before = op.fabric.connection();
        // A server whose ports are in use answers no SYN on them, so the forger must make that up too.
        Nic elsewhere = op.fabric.host(1, "10.0.0.66", 100e6);
        Talk.Leg forged = op.talk.forgedJoin(elsewhere, op.server).between(old.ends);
        op.fabric.carry(elsewhere, op.server, forged.syn());
        op.fabric.carry(elsewhere, op.client, forged.synAck());
        op.fabric.carry(elsewhere, op.server, forged.ack());
        assertEquals(before, op.fabric.connection());
        assertEquals(1, op.reports.pins().size());

        op.fabric.time.run(20_000);
        Talk.Leg heir = op.join().between(old.ends).open();
        assertEquals(Optional.of(heir.pathId), op.fabric.connection().subflow(old.ends).orElseThrow().pathId());
        assertEquals(List.of(), op.reports.pins());
    }

    @ParameterizedTest
    @EnumSource(names = {"UTILITY", "LBA", "DISJOINT"})
    void honestJoinsThatOpenTogetherAreSpread(Policy policy) {
        lattice(policy, 0);
        List<Talk.Leg> legs = List.of(op.first().open(), op.join(), op.join());
        openTogether(legs.subList(1, 3));

        assertEquals(3, legs.stream().map(leg -> leg.path().get(1)).distinct().count());
    }

    @Test
    void joinsOfDifferentConnectionsAreSpreadToo() {
        lattice(Policy.LBA, 0);
        Nic from = op.fabric.host(13, "10.0.1.1", 100e6);
        Nic to = op.fabric.host(10, "10.0.1.2", 100e6);
        List<Talk.Leg> joins = new ArrayList<>();
        for (int seed = 0; seed < 2; seed++) {
            Talk talk = new Talk(op.fabric, Version.V1, 0, seed);
            talk.first(op.client, op.server).open();
            joins.add(talk.join(from, to));
        }
        openTogether(joins);

        assertNotEquals(joins.get(0).path(), joins.get(1).path());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 8, 100})
    void honestJoinsGetTheRoutesThatWereReservedForThem(int forged) {
        List<List<List<String>>> outcomes = new ArrayList<>();
        for (int count : List.of(0, forged)) {
            lattice(Policy.LBA, 3);
            assertEquals(Optional.of(PathControl.open(1, 2)), op.first().open().control);
            List<Talk.Leg> honest = List.of(op.join(), op.join());
            forge(op.talk, op.client, count);
            openTogether(honest);
            op.fabric.time.run(4000);

            honest.forEach(leg -> assertEquals(Optional.empty(), leg.control));
            assertEquals(0, op.fabric.counted(Counter.TOLD_TO_CLOSE));
            outcomes.add(honest.stream().map(Talk.Leg::path).collect(toList()));
        }
        assertEquals(outcomes.get(0), outcomes.get(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noJoinIsRefusedForTheSakeOfAnUnprovenOne(boolean honest) {
        op = new Operator(Graphs.lattice(2, 2), 1, 4, 1);
        op.fabric.set(Settings.POLICY, Policy.LBA);
        Talk.Leg first = op.first().open();
        first.stream(Direction.FORWARD, () -> 25e6);
        Talk.Leg rival = honest ? op.join() : op.talk.forgedJoin(op.client, op.server);
        op.fabric.carry(op.client, op.server, rival.syn());
        Talk.Leg join = op.join().open();
        assertEquals(Optional.empty(), join.control);
        rival.open();
        op.fabric.time.run(900);

        assertEquals(honest ? List.of(PathControl.close(rival.pathId)) : List.of(), op.talk.commands(op.client, false)
                .stream().map(command -> command.control()).distinct().collect(toList()));
        assertTrue(honest || !join.path().equals(first.path()));
    }

    @Test
    void forgerOnAJoinsOwnPortsDisplacesOnlyItself() {
        lattice(Policy.SHORTEST, 0);
        op.first().open();
        Talk.Leg honest = op.join();
        Nic forger = op.fabric.host(7, "10.0.0.66", 100e6);
        op.fabric.time.run(Fabric.PROBATION_MS);
        op.fabric.carry(op.client, op.server, honest.syn());
        for (int i = 0; i < 100; i++) {
            op.fabric.send(forger, op.talk.forgedJoin(forger, op.server).between(honest.ends).syn());
        }
        op.fabric.carry(op.server, op.client, honest.synAck());
        op.fabric.carry(op.client, op.server, honest.ack());

        assertEquals(101 - HandshakeTable.MAX_PER_TUPLE, op.fabric.counted(Counter.HANDSHAKE_LIMIT));
        assertEquals(2, op.fabric.connection().subflows().size());
    }
}
