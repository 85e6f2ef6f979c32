package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.handshake.HandshakeVerifier;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Version;

class CommandTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(2, 2));
    private final Talk talk = new Talk(fabric, Version.V1, 5, 1);
    private Nic client = fabric.host(1, "10.0.0.1", 5e6);
    private Nic server = fabric.host(4, "10.0.0.2", 5e6);

    private void open(Talk.Leg like) {
        fabric.tell((engine, nowMs) ->
                engine.open(nowMs, fabric.connection().id(), like.ends.tuple().srcPort(), 1, Optional.of(3), true));
    }

    private void close(Talk.Leg leg) {
        fabric.tell((engine, nowMs) -> engine.close(nowMs, fabric.connection().id(), leg.ends.tuple().srcPort()));
    }

    @Test
    void aTapThatWasLostIsMadeAgain() {
        Talk.Leg leg = talk.first(client, server).open();
        leg.stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(3000);
        open(leg);
        fabric.time.run(Fabric.INSTALL_MS + Engine.TICK_MS);
        fabric.tables.lose(Rule.Role.TAP);
        fabric.time.run(5000);
        assertEquals(0, fabric.counted(Counter.COMMAND_SENT));
        fabric.time.run(10_000);
        assertFalse(talk.commands(client, false).isEmpty());
    }

    @Test
    void matchesTheVectorInTheManual() {
        assertArrayEquals(Frames.hex("1e10f19100000001 3805cc0d721a4731"),
                Command.of(PathControl.open(1, 1), Optional.empty(), false, 1)
                        .encode(Version.V1, new Key(0x0102030405060708L), new Key(0x1112131415161718L), false));
    }

    @ParameterizedTest
    @CsvSource({"FORWARD,10.1.0.,-1", "REVERSE,10.1.0.,9", "REVERSE,2001:db8::,-1"})
    void followsASampledSegmentAndStopsOnceTheJoinComes(Direction direction, String network, int vlan) {
        client = fabric.host(1, network + "1", 5e6, vlan);
        server = fabric.host(4, network + "2", 5e6, vlan);
        Talk.Leg leg = talk.first(client, server).open();
        leg.stream(direction, () -> 1e6);
        fabric.time.run(3050);
        client.received.clear();
        open(leg);
        fabric.time.run(500);

        assertEquals(List.of(Command.of(PathControl.open(1, 1), Optional.of(3), true, 1)),
                talk.commands(client, false));
        assertEquals(5 + 1, client.received.size(), "each sampled segment must arrive once");
        Segment sample = Frames.segment(client.received.get(0));
        Segment ack = Frames.segment(client.received.get(1));
        assertEquals(List.of(sample.tuple(), sample.ack(), 0), List.of(ack.tuple(), ack.ack(), ack.payloadBytes()));
        assertTrue(ack.seq() - sample.seq() >= sample.payloadBytes());
        assertTrue(fabric.tables.rules().noneMatch(rule -> rule.role() == Rule.Role.TAP));

        talk.join(client, server).open();
        fabric.time.run(40_000);
        assertEquals(List.of(1L, 1L),
                List.of(fabric.counted(Counter.COMMAND_SENT), fabric.counted(Counter.COMMAND_CONFIRMED)));
    }

    @Test
    void isRepeatedWithOneCounterAndThenReported() {
        Talk.Leg leg = talk.first(client, server).open();
        leg.stream(Direction.FORWARD, () -> 1e6);
        open(leg);
        open(leg);
        fabric.time.run(33_000);

        assertEquals(List.of(1, 1, 1, 1, 1, 2),
                talk.commands(client, false).stream().map(Command::counter).limit(6).collect(toList()));
        assertTrue(Iterables.getOnlyElement(fabric.engine.undeliveredCommands()).contains("without effect"));
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 100})
    void waitsWhileTheConnectionIsIdleWithOrWithoutItsRules(int idleS) {
        Talk.Leg leg = talk.first(client, server).open();
        open(leg);
        fabric.time.run(idleS * 1000L);
        assertEquals(List.of(), talk.commands(client, false));

        // If it has no rules, the first segment only gets it new ones.
        for (int segments = idleS > fabric.engine.settings().get(Settings.IDLE_TIMEOUT_S) ? 2 : 1; segments > 0;
                segments--) {
            fabric.send(server, leg.data(Direction.REVERSE, 0));
            fabric.time.run(Fabric.STEER_MS);
        }
        assertEquals(1, talk.commands(client, false).size());
    }

    @Test
    void isReportedIfTheConnectionNeverWakes() {
        fabric.set(Settings.COMMAND_TIMEOUT_S, 5);
        open(talk.first(client, server).open());
        fabric.time.run(6000);

        assertTrue(Iterables.getOnlyElement(fabric.engine.undeliveredCommands()).contains("stayed idle"));
        assertTrue(fabric.tables.rules().noneMatch(rule -> rule.role() == Rule.Role.TAP));
    }

    @Test
    void closeGoesToTheHostThatOpenedTheSubflowAndIsConfirmedByItsSilence() {
        talk.first(client, server).open().stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = talk.join(server, client, talk.clientKey).open();
        join.stream(Direction.REVERSE, () -> talk.commands(server, true).isEmpty() ? 1e6 : 0);
        fabric.time.run(3000);
        close(join);
        fabric.time.run(4000);

        assertEquals(PathControl.close(2), talk.commands(server, true).get(0).control());
        assertEquals(List.of(), talk.commands(client, false));
        assertEquals(1, fabric.counted(Counter.COMMAND_CONFIRMED));
        assertEquals(SubflowInfo.State.CLOSED, fabric.connection().subflow(join.ends).orElseThrow().state());
    }

    @Test
    void lastSubflowIsNeverClosed() {
        Talk.Leg first = talk.first(client, server).open();
        assertThrows(IllegalArgumentException.class, () -> close(first));
        close(talk.join(client, server).open());
        assertThrows(IllegalArgumentException.class, () -> close(first));
    }

    @Test
    void closeThatWasSentAndGivenUpLeavesItsSubflowInDoubtUntilThatCarriesData() {
        Talk.Leg first = talk.first(client, server).open();
        Talk.Leg join = talk.join(client, server).open();
        first.stream(Direction.FORWARD, () -> talk.commands(client, false).isEmpty() ? 1e6 : 0);
        join.stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(3000);
        close(join);
        fabric.time.run(300);
        fabric.send(client, first.reset(Direction.FORWARD));
        fabric.time.run(100);
        assertTrue(Iterables.getOnlyElement(fabric.engine.undeliveredCommands()).contains("have changed"));
        assertEquals(SubflowInfo.State.CLOSED, fabric.connection().subflow(join.ends).orElseThrow().state());
        fabric.time.run(12_000);
        assertEquals(SubflowInfo.State.ACTIVE, fabric.connection().subflow(join.ends).orElseThrow().state());
    }

    @Test
    void closeIsNotSentWhileTheOtherSubflowIsSilent() {
        Talk.Leg first = talk.first(client, server).open();
        Talk.Leg join = talk.join(client, server).open();
        join.stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(5000);
        close(join);
        fabric.time.run(5000);
        assertEquals(List.of(), talk.commands(client, false));

        first.stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(1500);
        assertEquals(PathControl.close(2), talk.commands(client, false).get(0).control());
    }

    @Test
    void closeDoesNotHitTheSubflowThatInheritsItsPathId() {
        Talk.Leg first = talk.first(client, server).open();
        close(talk.join(client, server).open());
        Talk.Leg heir = talk.join(client, server);
        heir.synOptions = heir.synOptions.replace("1e05f003", "1e05f002");
        heir.open();
        first.stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(5000);

        assertEquals(List.of(), talk.commands(client, false));
    }

    @Test
    void hostWithoutTheAgentIsSentNothing() {
        Talk.Leg leg = new Talk(fabric, Version.V1, 0, 1).first(client, server).open();
        assertTrue(assertThrows(IllegalArgumentException.class, () -> open(leg)).getMessage().contains("no agent"));
    }

    @Test
    void joinWhoseAnswerGoesRoundUsCarriesTheCommandInItsSyn() {
        fabric.set(Settings.POLICY, "lba");
        client = fabric.host(1, "10.1.0.1", 100e6);
        server = fabric.host(4, "10.1.0.2", 100e6);
        Talk.Leg first = talk.first(client, server);
        fabric.carry(client, server, first.syn());
        fabric.carry(client, server, first.ack());
        fabric.time.run(HandshakeVerifier.ANSWER_MS + Fabric.STEER_MS);
        fabric.cut(Graphs.link(3, 4));
        fabric.time.run(100);

        Talk.Leg join = talk.join(client, server);
        for (int copy = 0; copy < 2; copy++) {
            assertArrayEquals(Frames.tcp(join.ends, Frames.SYN, join.seq, 0,
                    join.synOptions.replace("1e05f00205", "1e04f01201"), 0), fabric.carry(client, server, join.syn()));
        }
        assertArrayEquals(join.synAck(), fabric.carry(server, client, join.synAck()));
        assertEquals(1, fabric.counted(Counter.RELAYED));
    }
}
