package org.scmptcp.engine;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

class HandshakeTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(4, 4));
    private final Nic client = fabric.host(6, "10.0.0.1", 100e6);
    private final Nic server = fabric.host(8, "10.0.0.2", 100e6);
    private final Talk talk = new Talk(fabric, Version.V1, 3, 1);

    @ParameterizedTest
    @CsvSource({"V1,10.1.0.,-1", "V1,10.1.0.,7", "V1,2001:db8::,-1", "V1,2001:db8::,7",
        "V0,10.1.0.,-1", "V0,10.1.0.,7", "V0,2001:db8::,-1", "V0,2001:db8::,7"})
    void groupsSubflowsAndPinsThemToDifferentLinks(Version version, String network, int vlan) {
        Nic from = fabric.host(6, network + "1", 100e6, vlan);
        Nic to = fabric.host(8, network + "2", 100e6, vlan);
        Talk hosts = new Talk(fabric, version, 3, 2);

        Talk.Leg first = hosts.first(from, to).open();
        List<Talk.Leg> legs = List.of(first, hosts.join(from, to).open(), hosts.join(from, to).open());

        assertEquals(Optional.of(PathControl.open(1, 2)), first.control);
        assertEquals(Optional.empty(), legs.get(2).control);
        Connection connection = fabric.connection();
        assertEquals(version, connection.version());
        assertEquals(Optional.of(hosts.serverKey.token(version)), connection.serverToken());
        assertEquals(Optional.of(hosts.clientKey.token(version)), connection.clientToken());
        Set<Link> used = new HashSet<>();
        for (Talk.Leg leg : legs) {
            Subflow subflow = connection.subflow(leg.ends).orElseThrow();
            leg.assertPinned();
            assertEquals(subflow.route().switches(), leg.path());
            assertEquals(Optional.of(leg.pathId), subflow.pathId());
            assertEquals(Subflow.State.ACTIVE, subflow.state());
            subflow.route().links().forEach(link -> assertTrue(used.add(link), "shared: " + link));
        }
    }

    @Test
    void releasesTheSynAlongItsRouteOnlyOnceTheTransitRulesAreIn() {
        Talk.Leg leg = talk.first(client, server);
        fabric.send(client, leg.syn());
        fabric.time.run(Fabric.INSTALL_MS - 1);
        assertEquals(List.of(), server.received);

        fabric.time.run(10);
        assertEquals(List.of("6", "7", "8"), server.lastPath());
        assertEquals(4, fabric.tables.rules().count());
        assertTrue(fabric.tables.rules().noneMatch(Rule::ingress));
    }

    @Test
    void repeatedSynGetsTheSameRouteAndNoSecondIntent() {
        Talk.Leg leg = talk.first(client, server);
        fabric.carry(client, server, leg.syn());
        List<String> path = server.lastPath();
        fabric.time.run(1000);
        fabric.carry(client, server, leg.syn());

        assertEquals(path, server.lastPath());
        assertEquals(1, fabric.installs);
        assertEquals(1, fabric.counted(Counter.REPEATED_SYN));
        assertEquals(1, fabric.connection().subflows().size());
    }

    @Test
    void repeatedSynAckCarriesTheSameCommand() {
        Talk.Leg leg = talk.first(client, server);
        fabric.carry(client, server, leg.syn());
        byte[] first = fabric.carry(server, client, leg.synAck());

        assertArrayEquals(first, fabric.carry(server, client, leg.synAck()));
        assertEquals(1, fabric.counted(Counter.ASKED_FOR_MORE));
    }

    @Test
    void keepsTheOrderOfWhatArrivesBeforeTheRules() {
        Talk.Leg leg = talk.first(client, server);
        for (int i = 0; i < 30; i++) {
            fabric.send(client, leg.data(Direction.FORWARD, i));
            fabric.time.run(1);
        }
        fabric.time.run(100);

        assertEquals(30, server.received.size());
        IntStream.range(0, 30).forEach(i -> assertArrayEquals(leg.data(Direction.FORWARD, i), server.received.get(i)));
        leg.assertPinned();
    }

    @Test
    void hostsWithoutTheAgentAreGroupedAndRoutedButSentNothing() {
        Talk silent = new Talk(fabric, Version.V1, 0, 3);
        List<Talk.Leg> legs = new ArrayList<>(List.of(silent.first(client, server).open()));
        IntStream.range(0, 5).forEach(i -> legs.add(silent.join(client, server).open()));

        assertEquals(6, fabric.connection().subflows().size());
        assertTrue(legs.stream().allMatch(leg -> leg.control.isEmpty()));
        assertNotEquals(legs.get(0).path(), legs.get(1).path());
    }

    @Test
    void groupsAJoinThatTheServerOpensAndKeepsItOffItsSiblingsLinks() {
        Talk.Leg first = new Talk(fabric, Version.V1, 1, 1).first(client, server).open();
        Talk.Leg join = talk.join(server, client, talk.clientKey).open();

        assertTrue(fabric.connection().subflow(join.ends).orElseThrow().openedByServer());
        assertFalse(join.path().contains("7"), join.path() + " against " + first.path());
    }

    @Test
    void joinWaitsForTheKeyThatIsStillOnItsWay() {
        Talk.Leg first = talk.first(client, server);
        fabric.carry(client, server, first.syn());
        fabric.carry(server, client, first.synAck());
        Talk.Leg join = talk.join(server, client, talk.clientKey);
        fabric.send(server, join.syn());
        fabric.time.run(50);
        fabric.send(client, first.ack());
        fabric.time.run(100);
        fabric.carry(client, server, join.synAck());
        fabric.carry(server, client, join.ack());

        assertEquals(2, fabric.connection().subflows().size());
        assertEquals(0, fabric.counted(Counter.UNKNOWN_TOKEN));
    }

    @Test
    void refusesAJoinThatCanOnlyShareABottleneck() {
        Fabric line = new Fabric(Graphs.lattice(1, 2));
        line.set(Settings.POLICY, "lba");
        Nic from = line.host(1, "10.0.0.1", 100e6);
        Nic to = line.host(2, "10.0.0.2", 100e6);
        Talk hosts = new Talk(line, Version.V1, 5, 1);

        assertEquals(Optional.empty(), hosts.first(from, to).open().control);
        Talk.Leg join = hosts.join(line.host(1, "10.0.0.3", 100e6), to).open();

        assertEquals(Optional.of(PathControl.close(2)), join.control);
        assertEquals(Subflow.State.REFUSED, line.connection().subflow(join.ends).orElseThrow().state());
        join.assertPinned();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void neverRefusesTheOnlyWorkingSubflow(boolean siblingRetransmits) {
        Fabric line = new Fabric(Graphs.lattice(1, 2));
        Nic from = line.host(1, "10.0.0.1", 100e6);
        Nic to = line.host(2, "10.0.0.2", 100e6);
        line.load(Graphs.link(1, 2), Fabric.LINK_BPS);
        Talk hosts = new Talk(line, Version.V1, 5, 1);
        Talk.Leg dead = hosts.first(from, to).open();
        if (siblingRetransmits) {
            line.time.every(200, () -> line.send(from, dead.data(Direction.FORWARD, 0)));
        }
        line.time.run(3 * Fabric.POLL_MS + 10);

        assertEquals(Optional.empty(), hosts.join(from, to).open().control);
    }

    @Test
    void shortestAsksForNothingAndRefusesNothing() {
        fabric.set(Settings.POLICY, "shortest");
        Talk.Leg first = talk.first(client, server).open();
        Talk.Leg join = talk.join(client, server).open();

        assertEquals(List.of(Optional.empty(), Optional.empty()), List.of(first.control, join.control));
        assertEquals(List.of("6", "7", "8"), first.path());
        assertEquals(first.path(), join.path());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void fallbackToTcpIsPinnedAndForgotten(boolean serverDeclines) {
        Talk.Leg leg = talk.first(client, server);
        leg.synAckOptions = serverDeclines ? Frames.SYN_OPTIONS : leg.synAckOptions;
        leg.ackOptions = Frames.TIMESTAMPS;
        leg.open().assertPinned();

        assertEquals(serverDeclines, leg.control.isEmpty());
        assertEquals(List.of(), fabric.connections());
        assertEquals(1, fabric.counted(Counter.FALLBACK));
    }

    @Test
    void handshakeSeenInOneDirectionIsPinnedAfterTheTimeout() {
        Talk.Leg onlySyn = talk.first(client, server);
        fabric.carry(client, server, onlySyn.syn());
        Talk.Leg onlyAnswer = new Talk(fabric, Version.V1, 3, 5).first(client, server);
        assertArrayEquals(onlyAnswer.synAck(), fabric.carry(server, client, onlyAnswer.synAck()));
        fabric.time.run(3300);

        onlySyn.assertPinned();
        onlyAnswer.assertPinned();
        assertEquals(2, fabric.counted(Counter.HANDSHAKE_TIMEOUT));
        assertTrue(fabric.connections().get(1).serverToken().isPresent());
    }

    @Test
    void endsAreFoundByMacSoThatRoutersAndNatWork() {
        Address remote = Address.parse("203.0.113.9");
        List<Talk.Leg> legs = List.of(talk.first(client, server), talk.join(client, server));
        for (Talk.Leg leg : legs) {
            leg.between(Ends.of(Tuple.of(-1, Address.parse("198.51.100.1"), leg.pathId, remote, 443),
                    client.mac, server.mac)).open().assertPinned();
        }
        assertEquals(2, fabric.connection().subflows().size());
    }

    @Test
    void routerMayAnswerFromAnotherMacThanItIsSentTo() {
        Talk.Leg leg = talk.first(client, server);
        leg.back = Ends.of(leg.back.tuple(), 0x02000000aaaaL, client.mac);

        assertTrue(leg.open().control.isPresent());
        leg.assertPinned();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void trafficForAnotherGatewayGoesToThatGateway(boolean afterTheHandshake) {
        // This client stays silent for longer than a half-open flow is kept.
        fabric.set(Settings.SHORT_IDLE_TIMEOUT_S, 0);
        Nic other = fabric.host(13, "10.0.0.254", 100e6);
        Talk.Leg leg = talk.first(client, server);
        if (afterTheHandshake) {
            leg.open();
        } else {
            fabric.carry(client, server, leg.syn());
        }
        leg.back = Ends.of(leg.back.tuple(), server.mac, other.mac);
        for (byte[] frame : List.of(leg.synAck(), leg.data(Direction.REVERSE, 0), leg.data(Direction.REVERSE, 100))) {
            assertArrayEquals(frame, fabric.carry(server, other, frame));
            fabric.time.run(4000);
        }

        assertEquals("8", Iterables.getLast(leg.path()));
        assertEquals(1, fabric.connections().size());
    }

    @Test
    void flowThatARouterSendsBackIntoTheNetworkIsPinnedTwice() {
        Nic router = fabric.host(5, "10.0.0.254", 100e6);
        Talk silent = new Talk(fabric, Version.V1, 0, 1);
        Talk.Leg in = silent.first(client, router);
        in.between(Ends.of(client.to(server, 4000, 80).tuple(), client.mac, router.mac)).open();
        Talk.Leg out = silent.first(router, server).between(Ends.of(in.ends.tuple(), router.mac, server.mac)).open();

        in.assertPinned();
        out.assertPinned();
        assertEquals(0, fabric.counted(Counter.PORT_REUSED));
    }
}
