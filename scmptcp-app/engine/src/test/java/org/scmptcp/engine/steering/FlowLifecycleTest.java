package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.wire.Version;

class FlowLifecycleTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(3, 3));
    private final Nic client = fabric.host(1, "10.0.0.1", 5e6);
    private final Nic server = fabric.host(3, "10.0.0.2", 5e6);
    private final Talk talk = new Talk(fabric, Version.V1, 5, 1);

    @BeforeEach
    void shortenTheTimes() {
        fabric.set(Settings.IDLE_TIMEOUT_S, 5);
        fabric.set(Settings.RETENTION_S, 20);
    }

    @Test
    void rulesGoAfterTheIdleTimeAndTheRecordAfterRetention() {
        talk.first(client, server).open();
        fabric.time.run(4000);
        assertEquals(4, fabric.tables.rules().count());

        fabric.time.run(4000);
        assertEquals(Map.of(), fabric.tables.ruleSets);
        assertEquals(SubflowInfo.State.IDLE, fabric.connection().subflows().get(0).state());

        fabric.time.run(20_000);
        fabric.assertNothingRemains();
    }

    @Test
    void keepAlivesNeitherKeepRulesNorBringThemBack() {
        fabric.set(Settings.IDLE_TIMEOUT_S, 30);
        fabric.set(Settings.RETENTION_S, 600);
        Talk.Leg leg = talk.first(client, server).open();
        fabric.time.every(20_000, () -> {
            fabric.send(client, Frames.tcp(leg.ends, Frames.ACK, leg.seq, ~leg.seq + 1, Frames.TIMESTAMPS, 0));
            fabric.send(server, Frames.tcp(leg.back, Frames.ACK, ~leg.seq + 1, leg.seq + 1, Frames.TIMESTAMPS, 0));
        });
        fabric.time.run(200_000);

        assertEquals(List.of(2, 0), List.of(fabric.installs, fabric.engine.flowCount()));
    }

    @Test
    void busyFlowKeepsItsRules() {
        Talk.Leg leg = talk.first(client, server).open();
        leg.stream(Direction.REVERSE, () -> 1e5);
        fabric.time.run(60_000);

        leg.assertSteered();
        assertEquals(2, fabric.installs, "the exits and the entries");
    }

    @ParameterizedTest
    @CsvSource({"FORWARD", "REVERSE"})
    void idleConnectionCarriesOnAndItsLaterJoinsAreGrouped(Direction first) {
        Talk.Leg leg = talk.first(client, server).open();
        fabric.time.run(15_000);
        boolean forward = first == Direction.FORWARD;
        fabric.carry(forward ? client : server, forward ? server : client, leg.data(first, 0));
        leg.stream(first, () -> 1e5);
        talk.join(client, server).open().stream(first, () -> 1e5);
        fabric.time.run(30_000);

        leg.assertSteered();
        assertEquals(1, fabric.counted(Counter.RESUMED));
        assertEquals(List.of(Optional.of(1), Optional.of(2)),
                fabric.connection().subflows().stream().filter(Subflow::isLive).map(Subflow::pathId).collect(toList()));
    }

    @Test
    void flowThatWakesWhileItsRulesAreLeavingGetsRulesThatDoNotClash() {
        Talk.Leg leg = talk.first(client, server).open();
        fabric.installMs = rules -> 1;
        List.of(Graphs.link(2, 3), Graphs.link(3, 6)).forEach(fabric::cut);
        fabric.heal(Graphs.link(3, 6));
        fabric.tell((engine, nowMs) -> engine.packet(nowMs,
                Packet.copy(client.port, leg.data(Direction.FORWARD, 0))));
        fabric.time.run(Fabric.STEER_MS);

        leg.assertSteered();
        assertEquals(5, leg.path().size());
    }

    @Test
    void resetHandshakeLeavesNothing() {
        Talk.Leg leg = talk.first(client, server);
        fabric.carry(client, server, leg.syn());
        fabric.carry(server, client, Frames.tcp(leg.back, Frames.RST | Frames.ACK, 0, leg.seq + 1, "", 0));
        fabric.time.run(1500);

        assertEquals(1, fabric.counted(Counter.HANDSHAKE_RESET));
        fabric.assertNothingRemains();
    }

    @Test
    void failedInstallationFallsBackToThePlainRouteAndIsTriedAgain() {
        fabric.installMs = rules -> -5;
        Talk.Leg leg = talk.first(client, server).open();
        fabric.time.run(RuleSets.LINGER_MS);
        assertEquals(Map.of(), fabric.tables.ruleSets);
        assertEquals(1, fabric.counted(Counter.INSTALL_FAILED));

        fabric.installMs = rules -> 5;
        leg.stream(Direction.FORWARD, () -> 1e5);
        fabric.time.run(10_000);
        leg.assertSteered();
        assertEquals(0, fabric.lost);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flowFollowsAHostThatMoves(boolean forgottenFirst) {
        Talk.Leg leg = talk.first(client, server).open();
        if (forgottenFirst) {
            fabric.tell((engine, nowMs) -> engine.hostGone(nowMs, HostKey.of(server.mac, server.vlan)));
        }
        fabric.attach(server, 9, 5e6);
        fabric.time.run(100);
        assertEquals("9", Iterables.getLast(leg.path()));

        fabric.time.run(100);
        leg.assertSteered();
        assertEquals(server.port, fabric.connection().subflows().get(0).route().target());
    }

    @Test
    void connectionLimitEvictsTheIdleAndSparesTheLive() {
        fabric.set(Settings.MAX_CONNECTIONS, 1);
        talk.first(client, server).open();
        new Talk(fabric, Version.V1, 5, 2).first(client, server).open();
        assertEquals(Optional.of(talk.serverKey), fabric.connection().serverKey());
        assertEquals(1, fabric.counted(Counter.CONNECTION_LIMIT));

        fabric.time.run(10_000);
        Talk third = new Talk(fabric, Version.V1, 5, 3);
        third.first(client, server).open();
        assertEquals(Optional.of(third.serverKey), fabric.connection().serverKey());
    }

    @Test
    void connectionRecordIsBounded() {
        Talk silent = new Talk(fabric, Version.V1, 0, 1);
        silent.first(client, server).open();
        IntStream.range(0, 40).forEach(i -> silent.join(client, server).open());

        assertEquals(Connection.MAX_SUBFLOWS, fabric.connection().subflows().size());
        assertEquals(41 - Connection.MAX_SUBFLOWS, fabric.counted(Counter.SUBFLOW_LIMIT));
    }
}
