package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** An engine takes over from another: after a restart, which forgets the rules, or as its successor in a cluster. */
class RecoveryTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(2, 2));
    private final Nic client = fabric.host(1, "10.0.0.1", 100e6);
    private final Nic server = fabric.host(4, "10.0.0.2", 100e6);
    private final Talk talk = new Talk(fabric, Version.V1, 3, 1);

    private List<Talk.Leg> open() {
        fabric.set(Settings.POLICY, "lba");
        return List.of(talk.first(client, server).open(), talk.join(client, server).open());
    }

    private void openMany(int count) {
        IntStream.range(0, count).forEach(seed -> new Talk(fabric, Version.V1, 0, seed).first(client, server).shake());
        fabric.time.run(Fabric.STEER_MS);
    }

    /** Without their priorities. */
    private Set<Rule> rules() {
        return fabric.tables.rules().map(rule -> rule.toBuilder().priority(Rule.LOW).build()).collect(toSet());
    }

    /** Checks at every step that no packet needs the controller or changes its way. */
    private void recoverUnder(List<Talk.Leg> legs, List<List<String>> paths) {
        long untilMs = fabric.time.nowMs() + Recovery.QUIET_MS + 3 * Fabric.POLL_MS;
        while (fabric.time.nowMs() < untilMs) {
            legs.forEach(Talk.Leg::assertSteered);
            assertEquals(paths, Lists.transform(legs, Talk.Leg::path));
        }
        assertFalse(fabric.engine.isRecovering());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void subflowsKeepTheirPathsAndTakeCommandsAndJoins(boolean restarted) {
        List<Talk.Leg> legs = open();
        List<List<String>> paths = legs.stream().map(Talk.Leg::path).collect(toList());
        Connection before = fabric.connection();
        long ruleCount = fabric.tables.rules().count();

        fabric.replaceEngine(fabric.connections(), restarted);
        recoverUnder(legs, paths);

        assertEquals(List.of(before.id(), "successor"), List.of(fabric.connection().id(), fabric.connection().owner()));
        assertEquals(2, fabric.counted(Counter.RECOVERED));
        assertEquals(ruleCount, fabric.tables.rules().count());
        fabric.tell((engine, nowMs) ->
                engine.open(nowMs, before.id(), legs.get(0).ends.tuple().srcPort(), 1, Optional.empty(), false));
        client.received.clear();
        for (int i = 0; i < 20; i++) {
            legs.forEach(leg -> fabric.carry(server, client, leg.data(Direction.REVERSE, 0)));
        }
        assertTrue(talk.commands(client, false).get(0).counter() > before.commands() + 1, "above any unrecorded one");
        talk.join(client, server).open();
        assertEquals(3, fabric.connection().subflows().size());
        fabric.time.run(1_000_000);
        fabric.assertNothingRemains();
    }

    @Test
    void oldExitsWaitForEntriesInAnAbsentSwitchOnlyOnce() {
        openMany(20);
        fabric.stopEngine();
        fabric.disconnect("1");
        fabric.replaceEngine(fabric.connections(), false);
        LongSupplier exits = () -> fabric.tables.rules()
                .filter(rule -> rule.role() == Rule.Role.EXIT && rule.outPort().equals(server.port)).count();
        fabric.time.run(ControlChannel.TIMEOUT_MS / 2);
        assertEquals(20, exits.getAsLong());
        fabric.time.run(ControlChannel.TIMEOUT_MS);
        assertEquals(List.of(0L, false), List.of(exits.getAsLong(), fabric.engine.isRecovering()));
    }

    @Test
    void aCommandWaitsUntilItsJoinWouldBeSeen() {
        List<Talk.Leg> legs = open();
        fabric.replaceEngine(fabric.connections(), true);
        fabric.time.run(1000);
        fabric.tell((engine, nowMs) -> engine.open(
                nowMs, fabric.connection().id(), legs.get(0).ends.tuple().srcPort(), 1, Optional.empty(), false));
        client.received.clear();

        long untilMs = fabric.time.nowMs() + 2 * Recovery.QUIET_MS;
        while (fabric.counted(Counter.COMMAND_SENT) == 0) {
            assertTrue(fabric.time.nowMs() < untilMs, "the command was never sent");
            legs.forEach(leg -> fabric.carry(server, client, leg.data(Direction.REVERSE, 0)));
        }
        assertTrue(fabric.engine.isWatching() && fabric.tables.isWatched(client.port));
    }

    @Test
    void aRestartKeepsTheLabelsOfAMovedSubflow() {
        Talk.Leg leg = talk.first(client, server).open();
        List<String> other = List.of("1", leg.path().get(1).equals("2") ? "3" : "2", "4");
        fabric.set(Settings.POLICY, "shortest");
        fabric.tell((engine, nowMs) ->
                engine.reroute(nowMs, fabric.connection().id(), leg.ends.tuple().srcPort(), other));
        fabric.time.run(2000);
        Set<Rule> before = rules();

        fabric.replaceEngine(fabric.connections(), true);
        recoverUnder(List.of(leg), List.of(other));

        assertEquals(before, rules());
    }

    @Test
    void aSubflowWaitsForItsLinksToBeDiscoveredEvenWithNoRetention() {
        List<Talk.Leg> legs = open();
        fabric.set(Settings.RETENTION_S, 0);
        List<List<String>> paths = legs.stream().map(Talk.Leg::path).collect(toList());
        Set<Link> links = Set.copyOf(fabric.links);
        fabric.links.clear();
        SwitchSetup setup = fabric.tables.setup("1");

        fabric.replaceEngine(fabric.connections(), true);
        fabric.time.run(Recovery.QUIET_MS - 1000);
        assertEquals(0, fabric.engine.flowCount());
        assertSame(setup, fabric.tables.setup("1"), "the old setup knows which ports are links");
        fabric.links.addAll(links);
        fabric.announce();
        recoverUnder(legs, paths);

        assertEquals(2, fabric.counted(Counter.RECOVERED));
        assertEquals(Set.of(client.port), fabric.tables.setup("1").hostPorts());
    }

    @Test
    void aSampleThatComesBeforeItsRouteIsFoundDoesNotGiveASubflowAnother() {
        List<Talk.Leg> legs = open();
        List<List<String>> paths = legs.stream().map(Talk.Leg::path).collect(toList());
        Set<Link> links = Set.copyOf(fabric.links);
        fabric.links.removeIf(link -> List.of(link.src().switchId(), link.dst().switchId())
                .contains(paths.get(1).get(1)));

        fabric.replaceEngine(fabric.connections(), true);
        fabric.time.run(1000);
        FlowSample sample = new FlowSample(Optional.of(client.port), Optional.empty(),
                legs.get(1).data(Direction.FORWARD, 0), 50_000);
        fabric.tell((engine, nowMs) -> engine.flowSample(nowMs, sample));
        fabric.links.addAll(links);
        fabric.announce();
        recoverUnder(legs, paths);

        assertEquals(List.of(2L, 0L), List.of(fabric.counted(Counter.RECOVERED), fabric.counted(Counter.RESUMED)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRouteThatBrokeMeanwhileIsReplaced(boolean restarted) {
        Talk.Leg leg = talk.first(client, server).open();
        int middle = Integer.parseInt(leg.path().get(1));
        List<Connection> records = fabric.connections();
        fabric.installMs = rules -> 1_000_000;
        fabric.cut(Graphs.link(middle, 4));
        fabric.installMs = rules -> Fabric.INSTALL_MS;

        fabric.replaceEngine(records, restarted);
        fabric.time.run(restarted ? Recovery.QUIET_MS + 2 * Fabric.POLL_MS : 100);

        leg.assertSteered();
        assertEquals(List.of("1", Integer.toString(5 - middle), "4"), leg.path());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFlowWithNoRecordIsMetInMidStreamAndAnIdleOneKeepsItsConnection(boolean restarted) {
        Talk.Leg idle = talk.first(client, server).open();
        fabric.time.run(60_000);
        List<Connection> records = fabric.connections();
        Talk.Leg unrecorded = new Talk(fabric, Version.V1, 0, 2).first(client, server).open();

        fabric.replaceEngine(records, restarted);
        fabric.time.run(Recovery.QUIET_MS + 2 * Fabric.POLL_MS);
        assertEquals(Set.of(), rules());
        List.of(idle, unrecorded).forEach(leg -> leg.stream(Direction.FORWARD, () -> 1e6));
        fabric.time.run(7000);
        List.of(idle, unrecorded).forEach(Talk.Leg::assertSteered);

        assertEquals(List.of(1L, 1L), List.of(fabric.counted(Counter.RESUMED), fabric.counted(Counter.PLAIN_FLOWS)));
        assertEquals(records.get(0).id(), fabric.connection().id());
    }

    @Test
    void aSuccessorDoesNotNeedRoomForAllRulesTwice() {
        int count = 8 * Recovery.MAX_UNCONFIRMED;
        openMany(count);
        long before = fabric.tables.rules().count();
        long most = before;

        fabric.replaceEngine(fabric.connections(), false);
        for (int step = 0; step < 1000 && (step == 0 || fabric.engine.isRecovering()); step++) {
            fabric.time.run(10);
            most = Math.max(most, fabric.tables.rules().count());
        }

        assertEquals(count, fabric.counted(Counter.RECOVERED));
        assertEquals(before, fabric.tables.rules().count());
        assertTrue(most < 1.3 * before, most + " rules in place of " + before);
    }

    @Test
    void aFlowThatCrossesTwiceKeepsItsOldRulesUntilBothCrossingsAreTakenOver() {
        Nic router = fabric.host(2, "10.0.0.254", 100e6);
        Talk silent = new Talk(fabric, Version.V1, 0, -1);
        Tuple tuple = client.to(server, 4000, 80).tuple();
        Talk.Leg in = silent.first(client, router).between(Ends.of(tuple, client.mac, router.mac)).open();
        Talk.Leg out = silent.first(router, server).between(Ends.of(tuple, router.mac, server.mac)).open();
        List<Connection> crossings = fabric.connections();
        openMany(3 * Recovery.MAX_UNCONFIRMED);
        // The first crossing has its new rules long before the second has its turn.
        List<Connection> records = new ArrayList<>(fabric.connections());
        records.removeAll(crossings);
        records.add(0, crossings.get(0));
        records.add(crossings.get(1));
        fabric.installMs = rules -> 500;

        fabric.replaceEngine(records, false);
        recoverUnder(List.of(in, out), List.of(in.path(), out.path()));

        assertEquals(records.size(), fabric.counted(Counter.RECOVERED));
    }

    @Test
    void rulesAreAskedForNoFasterThanTheyAreConfirmedAndLimitsHold() {
        int count = 3 * Recovery.MAX_UNCONFIRMED;
        openMany(count);
        fabric.set(Settings.MAX_CONNECTIONS, count - 10);
        fabric.installMs = rules -> 1000;
        int before = fabric.installs;

        fabric.replaceEngine(fabric.connections(), false);
        fabric.time.run(900);
        assertEquals(Recovery.MAX_UNCONFIRMED, fabric.installs - before);
        fabric.time.run(9000);

        assertEquals(List.of(count - 10, count - 10), List.of(fabric.engine.flowCount(), fabric.connections().size()));
        assertFalse(fabric.engine.isRecovering());
    }
}
