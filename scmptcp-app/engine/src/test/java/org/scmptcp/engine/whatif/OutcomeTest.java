package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.LinkPrediction;
import org.scmptcp.api.TransferPrediction.Effect;
import org.scmptcp.engine.Tools;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Version;

/** Who is affected, and how. The simulator's {@code WhatIfTest} compares the rates with what then happens. */
class OutcomeTest {
    private static final double FULL_BPS = 24e6;
    private static final List<Drain> NONE = List.of();

    private Operator op;
    private int talks = 1;

    private void start(List<Link> links, int clientAt, int serverAt, int maxSubflows) {
        op = new Operator(links, clientAt, serverAt, maxSubflows);
        op.fabric.set(Settings.POLICY, "shortest");
    }

    private void send(int from, int to, double bps) {
        talks++;
        new Talk(op.fabric, Version.V1, 0, talks)
                .first(op.fabric.host(from, "10.1.0." + talks, 100e6), op.fabric.host(to, "10.2.0." + talks, 100e6))
                .open().stream(Direction.FORWARD, () -> bps);
    }

    private Snapshot snapshot() {
        op.fabric.time.run(12_000);
        return Stream.generate(op.engine.beginSnapshot()::proceed).flatMap(Optional::stream).findFirst().orElseThrow();
    }

    private Outcome suppose(List<Drain> drains, List<Drain> failures) {
        Snapshot snapshot = snapshot();
        return new Outcome(snapshot, drains, failures, snapshot.settings, () -> false);
    }

    private Fate under(String policy, boolean outOfTime) {
        Snapshot snapshot = snapshot();
        return new Outcome(snapshot, NONE, NONE, snapshot.settings.with(Settings.POLICY, policy), () -> outOfTime)
                .fates.get(0);
    }

    private static List<Drain> link(int from, int to) {
        return List.of(Drain.ofLink(Graphs.link(from, to), 0));
    }

    private static List<Drain> theSwitch(String id) {
        return List.of(Drain.ofSwitch(id, 0));
    }

    private static List<String> paths(Fate fate) {
        return Lists.transform(fate.then.routes(), route -> String.join("", route.switches()));
    }

    private static List<Effect> effects(Outcome outcome) {
        return Lists.transform(outcome.fates, fate -> fate.effect);
    }

    @Test
    void movedTransferSlowsTheOneThatItMeetsAndNoOther() {
        start(Graphs.lattice(2, 3), 1, 2, 0);
        send(1, 2, FULL_BPS);
        send(4, 5, FULL_BPS);
        send(3, 6, FULL_BPS);
        Outcome outcome = suppose(link(1, 2), NONE);

        assertEquals(List.of(Effect.MOVED, Effect.STAYS, Effect.STAYS), effects(outcome));
        assertEquals(List.of(true, true, false), Lists.transform(outcome.fates, Fate::isAffected));
        assertEquals(List.of("1452"), paths(outcome.fates.get(0)));
        assertEquals(Fabric.LINK_BPS / 2, outcome.fates.get(1).predictedBps, 1);
        assertEquals(FULL_BPS, outcome.fates.get(2).predictedBps, 1e5, "it keeps its measured rate");
        assertEquals(Set.of(Graphs.link(4, 5).toString(), Graphs.link(3, 6).toString()),
                Set.copyOf(Lists.transform(outcome.bottlenecks(), LinkPrediction::id)));
        assertTrue(outcome.bottlenecks().stream().noneMatch(LinkPrediction::added));
    }

    @Test
    void heldBackTransferTakesNoMoreThanItHas() {
        start(Graphs.lattice(2, 2), 1, 2, 0);
        send(1, 2, 3e6);
        send(3, 4, FULL_BPS);
        Outcome outcome = suppose(NONE, link(1, 2));
        assertEquals(3e6, outcome.fates.get(0).predictedBps, 3e5);
        assertEquals(22e6, outcome.fates.get(1).predictedBps, 3e5);
    }

    @Test
    void oneLowReadingIsNotTakenForTheRate() {
        start(Graphs.line(1), 1, 2, 0);
        long dipMs = op.fabric.time.nowMs() + 12_000 - 2 * Fabric.POLL_MS;
        op.first().open().stream(Direction.FORWARD, () -> op.fabric.time.nowMs() < dipMs ? FULL_BPS : FULL_BPS / 2);
        assertTrue(snapshot().transfers.get(0).bps() > 0.6 * FULL_BPS);
    }

    @Test
    void trafficThatIsNotSteeredNarrowsItsLinksAndIsSaidToBeDisplaced() {
        start(Graphs.lattice(2, 2), 1, 2, 0);
        send(1, 2, FULL_BPS);
        op.fabric.load(Graphs.link(3, 4), 15e6);
        Outcome outcome = suppose(link(1, 2), NONE);
        assertEquals(10e6, outcome.fates.get(0).predictedBps, 1e5);
        assertTrue(Iterables.getOnlyElement(outcome.bottlenecks()).added());
        assertEquals(0, outcome.displacedBps());
        assertEquals(15e6, suppose(theSwitch("4"), NONE).displacedBps(), 1e5);
    }

    @Test
    void onlyWayIsKeptByADrainAndLostByAFailure() {
        start(Graphs.line(2), 1, 3, 0);
        op.first().open().stream(Direction.FORWARD, () -> FULL_BPS);
        Nic neighbour = op.fabric.host(1, "10.0.0.3", 100e6);
        List<Port> hosts = List.of(op.client.port, neighbour.port, op.server.port);

        Outcome drained = suppose(link(2, 3), NONE);
        assertEquals(List.of(Effect.STUCK), effects(drained));
        assertEquals(FULL_BPS, drained.fates.get(0).predictedBps, 1e5);
        assertEquals(List.of(Set.of(), Set.of("3")),
                List.of(drained.cutOffSwitches(hosts), drained.dependentSwitches(hosts)));

        Outcome failed = suppose(NONE, theSwitch("2"));
        assertEquals(List.of(Effect.CUT_OFF), effects(failed));
        assertEquals(0, failed.fates.get(0).predictedBps);
        assertEquals(List.of(Set.of("2", "3"), Set.of()),
                List.of(failed.cutOffSwitches(hosts), failed.dependentSwitches(hosts)));
    }

    @Test
    void drainInForceGivesWayToASupposedFailure() {
        start(Graphs.lattice(2, 2), 1, 2, 0);
        op.first().open().stream(Direction.FORWARD, () -> FULL_BPS);
        op.drain(link(1, 2).get(0));
        Outcome failed = suppose(NONE, theSwitch("3"));
        List<Port> hosts = List.of(op.client.port, op.server.port, op.server.port);
        assertEquals(List.of(List.of("12"), List.of(Effect.STUCK), Set.of("1")),
                List.of(paths(failed.fates.get(0)), effects(failed), failed.dependentSwitches(hosts)));
        assertEquals(Set.of(), suppose(NONE, link(1, 2)).dependentSwitches(hosts));
        assertFalse(suppose(NONE, link(1, 2)).fates.get(0).isAffected());
    }

    @Test
    void hostsOtherInterfaceTakesOverWhatTheApplicationSends() {
        start(Graphs.lattice(2, 2), 1, 4, 0);
        op.first().open().stream(Direction.REVERSE, () -> 3e6);
        op.talk.join(op.fabric.host(3, "10.0.0.3", 100e6), op.server).open().stream(Direction.REVERSE, () -> 2e6);
        Fate fate = Iterables.getOnlyElement(suppose(NONE, theSwitch("1")).fates);
        assertEquals(List.of(Effect.MOVED, List.of("34")), List.of(fate.effect, paths(fate)));
        assertEquals(5e6, fate.predictedBps, 3e5);
    }

    @Test
    void anotherPolicyOpensItsOwnSubflowsButLeavesAPinAlone() {
        start(Graphs.lattice(2, 2), 1, 4, 4);
        Talk.Leg leg = op.first().open();
        leg.stream(Direction.FORWARD, () -> FULL_BPS);
        Fate fate = under("lba", false);
        assertEquals(Set.of("124", "134"), Set.copyOf(paths(fate)));
        assertEquals(2 * Fabric.LINK_BPS, fate.predictedBps, 1);
        assertEquals(List.of("124"), paths(under("lba", true)), "with no time left, the policy is not asked");

        op.pin(leg, "134");
        assertEquals(List.of("134"), paths(under("ecmp", false)));
    }

    @Test
    void engineIsLeftAsItWas() {
        start(Graphs.lattice(2, 2), 1, 4, 4);
        op.first().open().stream(Direction.FORWARD, () -> FULL_BPS);
        op.fabric.time.run(5000);
        List<Object> before = engineState();
        Snapshot snapshot = Stream.generate(op.engine.beginSnapshot()::proceed).flatMap(Optional::stream).findFirst()
                .orElseThrow();
        new Outcome(snapshot, link(1, 2), theSwitch("2"), snapshot.settings.with(Settings.POLICY, "utility"),
                () -> false);
        assertEquals(before, engineState());
    }

    private List<Object> engineState() {
        return List.of(op.fabric.connections(), op.engine.topology(), op.engine.settings(), op.reports.lastEvent(),
                op.engine.topology().edges().stream().map(op.engine::load)
                        .map(load -> List.of(load.rateBps(), load.activeFlows())).collect(toList()));
    }

    @Test
    void snapshotLooksAtFewFlowsInEachSlice() {
        start(Graphs.line(1), 1, 2, 0);
        Tools.DEFENCES.forEach(limit -> op.fabric.set(limit, 0));
        int count = 4 * SnapshotScan.FLOWS_PER_SLICE;
        for (int i = 0; i < count; i++) {
            new Talk(op.fabric, Version.V1, 0, i).first(op.client, op.server)
                    .between(op.client.to(op.server, 1024 + i, Talk.SERVER_PORT)).shake();
        }
        op.fabric.time.run(Fabric.STEER_MS);
        SnapshotScan scan = op.engine.beginSnapshot();
        Optional<Snapshot> snapshot = Optional.empty();
        while (snapshot.isEmpty()) {
            long visited = Tools.effort(op.engine).flowsVisited();
            snapshot = scan.proceed();
            // A flow is met by the walk, and again as its connection's.
            assertTrue(Tools.effort(op.engine).flowsVisited() - visited <= 2 * SnapshotScan.FLOWS_PER_SLICE);
        }
        assertEquals(op.engine.flowCount(), snapshot.get().transfers.size());
        assertTrue(op.engine.flowCount() > 2 * SnapshotScan.FLOWS_PER_SLICE);
    }
}
