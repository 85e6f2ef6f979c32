package org.scmptcp.engine.handshake;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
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
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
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
            leg.assertSteered();
            assertEquals(subflow.route().switches(), leg.path());
            assertEquals(Optional.of(leg.pathId), subflow.pathId());
            assertEquals(SubflowInfo.State.ACTIVE, subflow.state());
            subflow.route().links().forEach(link -> assertTrue(used.add(link), "shared: " + link));
        }
    }

    @Test
    void nothingIsRecordedOrInstalledBeforeTheThirdAck() {
        Talk.Leg leg = talk.first(client, server);
        fabric.carry(client, server, leg.syn());
        fabric.carry(server, client, leg.synAck());
        fabric.time.run(20_000);

        assertEquals(List.of(0L, 1L), List.of((long) fabric.installs, fabric.counted(Counter.HANDSHAKE_TIMEOUT)));
        fabric.assertNothingRemains();
    }

    @Test
    void aSynsCopyMayOvertakeTheNewsOfItsPort() {
        talk.first(client, server).open();
        Nic risen = fabric.host(6, "10.0.0.3", 100e6);
        Topology without = Graphs.builder(fabric.links, Fabric.LINK_BPS)
                .addHostPort(client.port).addHostPort(server.port).build();
        fabric.tell((engine, nowMs) -> engine.topologyChanged(nowMs, without));
        Talk.Leg join = talk.join(risen, server);
        fabric.carry(risen, server, join.syn());
        fabric.announce();
        fabric.carry(server, risen, join.synAck());
        fabric.carry(risen, server, join.ack());
        fabric.time.run(300);

        assertEquals(2, fabric.connection().subflows().size());
    }

    /** Each digit is a copy's turn: the SYN's, the SYN/ACK's and the third ACK's. */
    @ParameterizedTest
    @ValueSource(strings = {"012", "021", "102", "120", "201", "210"})
    void copiesMayComeInAnyOrder(String turns) {
        fabric.copyMs = packet -> {
            Segment segment = Frames.segment(packet.frame());
            return 20 + 20 * (turns.charAt(segment.isSyn() ? 0 : segment.isSynAck() ? 1 : 2) - '0');
        };
        talk.first(client, server).shake();
        talk.join(client, server).shake();
        fabric.time.run(1000);

        assertEquals(2, fabric.connection().subflows().size());
        assertEquals(Optional.of(talk.clientKey), fabric.connection().clientKey());
        assertFalse(fabric.connection().needsRelay());
    }

    /** The offsets are those of a segment's two numbers from the third ACK's. */
    @ParameterizedTest
    @CsvSource({"0,-1,16", "0,1,16", "0,70000,16", "-1,0,16", "-90000,0,16", "70000,0,16", "5,0,4", "-1,0,20"})
    void segmentThatTcpWouldRefuseChangesNothing(int seqOffset, int ackOffset, int flags) {
        for (Talk.Leg leg : List.of(talk.first(client, server), talk.join(client, server))) {
            fabric.carry(client, server, leg.syn());
            fabric.carry(server, client, Frames.tcp(leg.back, Frames.RST | Frames.ACK, 0, leg.seq, "", 0));
            fabric.carry(server, client, Frames.tcp(leg.back, Frames.SYN | Frames.ACK, 7, leg.seq + 2, "", 0));
            fabric.carry(server, client, leg.synAck());
            byte[] stale = Frames.tcp(leg.ends, flags, leg.seq + 1 + seqOffset, ~leg.seq + 1 + ackOffset, "", 0);
            fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(client.port, stale)));
            fabric.carry(client, server, leg.ack());
        }
        fabric.time.run(Fabric.STEER_MS);

        assertEquals(2, fabric.connection().subflows().size());
        assertEquals(0, fabric.counted(Counter.FALLBACK) + fabric.counted(Counter.HANDSHAKE_RESET));
    }

    @Test
    void laterSegmentStandsForAThirdAckWhoseCopyWasLost() {
        Talk.Leg leg = talk.first(client, server);
        fabric.copyMs = packet -> Arrays.equals(packet.frame(), leg.ack()) ? -1 : 0;
        leg.shake().stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(3000);

        assertEquals(Optional.of(talk.serverKey), fabric.connection().serverKey());
        leg.assertSteered();
    }

    @Test
    void repeatedSynIsNoSecondHandshake() {
        Talk.Leg leg = talk.first(client, server);
        fabric.carry(client, server, leg.syn());
        fabric.time.run(1000);
        leg.open();
        fabric.carry(client, server, leg.syn());
        fabric.carry(server, client, leg.synAck());

        assertEquals(2, fabric.counted(Counter.REPEATED_SYN));
        assertEquals(1, fabric.connection().subflows().size());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void subflowLosesNothingAsItLeavesThePlainRoute(int seed) {
        fabric.load(Graphs.link(7, 8), Fabric.LINK_BPS);
        fabric.time.run(3 * Fabric.POLL_MS);
        fabric.installMs = rules -> 3 * seed;
        Talk.Leg leg = new Talk(fabric, Version.V1, 0, seed).first(client, server).shake();
        for (int i = 0; i < 200; i++) {
            fabric.send(client, leg.data(Direction.FORWARD, i));
            fabric.send(server, leg.data(Direction.REVERSE, i));
            fabric.time.run(1);
        }
        fabric.time.run(100);

        assertEquals(List.of(202, 201, 0), List.of(server.received.size(), client.received.size(), fabric.lost));
        assertNotEquals(List.of("6", "7", "8"), leg.path());
        leg.assertSteered();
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
    void fallbackToTcpLeavesNothing(boolean serverDeclines) {
        Talk.Leg leg = talk.first(client, server);
        leg.synAckOptions = serverDeclines ? Frames.SYN_OPTIONS : leg.synAckOptions;
        leg.ackOptions = Frames.TIMESTAMPS;
        leg.open();

        assertEquals(serverDeclines, leg.control.isEmpty());
        assertEquals(1, fabric.counted(Counter.FALLBACK));
        fabric.assertNothingRemains();
    }

    @Test
    void firstSubflowIsGroupedEvenIfItsAnswerGoesRoundTheSwitches() {
        Talk.Leg leg = talk.first(client, server);
        fabric.carry(client, server, leg.syn());
        fabric.carry(client, server, leg.ack());
        fabric.time.run(HandshakeVerifier.ANSWER_MS + Fabric.STEER_MS);

        assertEquals(Optional.of(talk.serverKey), fabric.connection().serverKey());
        assertTrue(fabric.connection().needsRelay());
    }

    @Test
    void repliesMayGoToAnotherMacThanTheSynCameFrom() {
        for (boolean seen : List.of(true, false)) {
            Talk.Leg leg = new Talk(fabric, Version.V1, 0, seen ? 1 : 2).first(client, server);
            leg.ends = Ends.of(leg.ends.tuple(), 0x02000000aaaaL, server.mac);
            fabric.copyMs = packet -> seen || !Frames.segment(packet.frame()).isSynAck() ? 0 : -1;
            leg.open().stream(Direction.REVERSE, () -> 1e6);
            fabric.time.run(seen ? 0 : 5000);

            leg.assertSteered();
        }
    }

    @Test
    void endsAreFoundByMacSoThatRoutersAndNatWork() {
        Address remote = Address.parse("203.0.113.9");
        List<Talk.Leg> legs = List.of(talk.first(client, server), talk.join(client, server));
        for (Talk.Leg leg : legs) {
            leg.between(Ends.of(Tuple.of(-1, Address.parse("198.51.100.1"), leg.pathId, remote, 443),
                    client.mac, server.mac)).open().assertSteered();
        }
        assertEquals(2, fabric.connection().subflows().size());
    }

    @Test
    void routerMayAnswerFromAnotherMacThanItIsSentTo() {
        Talk.Leg leg = talk.first(client, server);
        leg.back = Ends.of(leg.back.tuple(), 0x02000000aaaaL, client.mac);

        assertTrue(leg.open().control.isPresent());
        leg.assertSteered();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void trafficForAnotherGatewayGoesToThatGateway(boolean afterTheHandshake) {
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

        in.assertSteered();
        out.assertSteered();
        assertEquals(0, fabric.counted(Counter.PORT_REUSED));
    }
}
