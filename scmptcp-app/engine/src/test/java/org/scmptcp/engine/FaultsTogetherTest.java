package org.scmptcp.engine;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Version;

/** Rare coincidences of faults. The storms meet each now and then, at seeds that change with the engine. */
class FaultsTogetherTest {
    private final Operator op = new Operator(Graphs.lattice(3, 3), 1, 3, 0);
    private final Fabric fabric = op.fabric;

    @BeforeEach
    void keepThePolicyOut() {
        fabric.set(Settings.POLICY, Policy.SHORTEST);
    }

    private void assertAnswerArrives(Talk.Leg leg) {
        fabric.carry(leg.to, leg.from, leg.data(Direction.REVERSE, 0));
    }

    @Test
    void failedRepairIsNotTakenBackToWhereTheHostWas() {
        Talk.Leg leg = op.first().open();
        fabric.installMs = rules -> -Fabric.INSTALL_MS;
        fabric.attach(op.client, 7, 100e6);
        fabric.time.run(100);
        assertAnswerArrives(leg);
    }

    @Test
    void repairWhoseNewRouteDiesTooEndsOnALiveOne() {
        Talk.Leg leg = op.first().open();
        fabric.installMs = rules -> 500;
        fabric.cut(Graphs.link(1, 2));
        fabric.time.run(499);
        fabric.heal(Graphs.link(1, 2));
        fabric.cut(Graphs.link(1, 4));
        fabric.time.run(50);
        assertEquals("123", Operator.path(leg));
    }

    @Test
    void flowLeavesAnOldRouteThatDiesWhileItsMoveHangs() {
        Talk.Leg leg = op.first().open();
        fabric.installMs = rules -> 5000;
        op.reroute(leg, "14563");
        fabric.cut(Graphs.link(1, 2));
        fabric.time.run(Fabric.INSTALL_MS);
        assertAnswerArrives(leg);
    }

    @Test
    void exitsThatLingerDoNotLeadANewFlowToItsHostsOldPort() {
        Talk.Leg leg = op.first().open();
        // The second exits take the higher priority, and linger when the third come.
        fabric.attach(op.client, 1, 100e6);
        fabric.time.run(Fabric.STEER_MS);
        leg.close();
        fabric.attach(op.client, 1, 100e6);
        new Talk(fabric, Version.V1, 0, 2).first(op.client, op.server).between(leg.ends).open().assertSteered();
    }

    @Test
    void latePacketFromAHostsOldPortDoesNotUndoItsMove() {
        Talk.Leg leg = op.first().open();
        Port old = op.client.port;
        fabric.attach(op.client, 7, 100e6);
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(old, leg.data(Direction.FORWARD, 0))));
        fabric.time.run(100);
        assertAnswerArrives(leg);
    }

    @Test
    void subflowThatAwaitsItsRulesGetsNoneOnceItsSwitchIsGone() {
        op.first().shake();
        fabric.switchOff("1");
        fabric.time.run(1000);
        assertEquals(List.of(0, 0), List.of(fabric.installs, op.engine.flowCount()));
    }

    @Test
    void handshakeThatIsFloodedOverAnUndiscoveredLinkIsNotTakenToBeginThere() {
        fabric.links.remove(Graphs.link(1, 4));
        fabric.announce();
        Talk.Leg leg = op.first();
        for (byte[] frame : List.of(leg.syn(), leg.synAck(), leg.ack())) {
            Port inPort = Frames.segment(frame).isSynAck() ? op.server.port : Graphs.port(4, 1);
            fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(inPort, frame)));
        }
        assertEquals(List.of(), fabric.connections());

        leg.open();
        assertEquals(op.client.port, fabric.connection().subflows().get(0).route().source());
    }

    @Test
    void repairAfterARestartOutranksRulesThatTheRecordDoesNotKnow() {
        Talk.Leg leg = op.first().open();
        List<Connection> records = fabric.connections();
        for (String path : List.of("14523", "14563")) {
            op.reroute(leg, path);
            fabric.time.run(2000);
        }
        fabric.replaceEngine(records, true);
        fabric.time.run(1000);
        List.of(Graphs.link(1, 2), Graphs.link(5, 6)).forEach(fabric::cut);
        fabric.time.run(100);
        assertEquals("14523", Operator.path(leg));
    }

    @Test
    void routeThatComesBackPastThePlainOneIsEnteredWithoutLossOrDetour() {
        Talk.Leg leg = op.first().open();
        // From 4, the plain route to 3 runs from 1 to 2.
        op.pin(leg, "125478963");
        fabric.time.run(60_000);
        fabric.installMs = rules -> 100;
        op.server.received.clear();
        op.server.paths.clear();
        for (int ms = 0; ms < 1000; ms++) {
            fabric.send(op.client, leg.data(Direction.FORWARD, ms));
            fabric.time.run(1);
        }
        fabric.time.run(20);

        assertEquals(1000, op.server.received.size());
        assertEquals(Set.of("123", "125478963"),
                op.server.paths.stream().map(path -> String.join("", path)).collect(toSet()));
    }
}
