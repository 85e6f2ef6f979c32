package org.scmptcp.engine.reroute;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.engine.fake.Operator.path;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Version;

/** Planned ends of links between switches. */
class HandoverTest {
    private static final long END_MS = 20_000;
    private static final long PLAN_END_MS = 100_000;

    private Operator op = new Operator(Graphs.lattice(3, 3), 4, 6, 0);

    private void load(Contact... contacts) {
        op.load(ContactPlan.of(0, PLAN_END_MS, List.of(contacts)));
    }

    private static Contact until(int from, int to, long endMs) {
        return Contact.between(Graphs.link(from, to), 0, endMs);
    }

    @Test
    void nothingIsFloodedOverAPlannedLinkThatIsNotFoundYet() {
        load(until(1, 2, END_MS));
        op.fabric.cut(Graphs.link(1, 2));
        op.fabric.plug(Graphs.link(1, 2));
        op.fabric.announce();
        op.fabric.send(op.client, Frames.arp(op.client.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.99"));
        op.runUntil(100);
        assertEquals(1, op.server.received.size());
        assertEquals(0, op.fabric.counted(Counter.FLOOD_ECHO));
    }

    @ParameterizedTest
    @EnumSource(Policy.class)
    void flowsLeaveBeforeTheEndWithoutLoss(Policy policy) {
        op.fabric.set(Settings.POLICY, policy);
        Talk.Leg leg = op.first().open();
        load(until(4, 5, END_MS), until(5, 6, END_MS));
        op.runUntil(END_MS - 3000);
        assertEquals("456", path(leg));
        assertEquals(List.of(HandoverInfo.Stage.SCHEDULED, 1),
                List.of(op.reports.handovers(1).get(0).stage(), op.reports.handovers(1).get(0).flows()));

        op.runUntil(END_MS - 2900);
        op.server.received.clear();
        op.client.received.clear();
        op.fabric.tables.onlySteered = true;
        for (int ms = 0; ms < 3500; ms++) {
            if (op.fabric.time.nowMs() == END_MS) {
                op.fabric.cut(Graphs.link(4, 5));
                op.fabric.cut(Graphs.link(5, 6));
            }
            op.fabric.send(op.client, leg.data(Direction.FORWARD, ms));
            op.fabric.send(op.server, leg.data(Direction.REVERSE, ms));
            op.fabric.time.run(1);
        }
        op.fabric.time.run(20);
        assertEquals(List.of(3500, 3500), List.of(op.client.received.size(), op.server.received.size()));
        assertEquals(List.of("handover"), op.causes(Type.MOVED));
        assertEquals(List.of(2L, 0L, 0L), op.counted(Counter.HANDOVERS, Counter.HANDOVER_MISSED, Counter.REPAIRED));
    }

    @Test
    void newRoutesAvoidALinkThatWillNotLast() {
        op.fabric.set(Settings.POLICY, Policy.SHORTEST);
        load(until(4, 5, 80_000));
        op.runUntil(55_000);
        Talk.Leg early = op.first().open();
        op.runUntil(62_000);

        assertFalse(path(op.join().open()).contains("45"));
        assertEquals("456", path(early), "a running flow stays until the handover");
    }

    @Test
    void leadAllowsForASlowControlChannel() {
        op.fabric.installMs = rules -> 1200;
        op.fabric.set(Settings.HANDOVER_MARGIN_MS, 100);
        Talk.Leg leg = op.first();
        leg.open();
        load(until(4, 5, END_MS));
        op.runUntil(END_MS - 10);
        assertFalse(path(leg).contains("45"));
    }

    @Test
    void measuredDelayLengthensTheLead() {
        load(until(4, 5, END_MS));
        op.first().open();
        long nearMs = op.reports.handovers(1).get(0).beginsAtMs();
        op.fabric.installMs = rules -> Fabric.INSTALL_MS + 500;
        op.talk.join(op.fabric.host(1, "10.0.0.3", 1e6), op.fabric.host(2, "10.0.0.4", 1e6)).open();
        op.fabric.time.run(500);
        assertEquals(nearMs - 4 * 500, op.reports.handovers(1).get(0).beginsAtMs());
    }

    @Test
    void manyFlowsAllLeaveInTime() {
        op.fabric.set(Settings.POLICY, Policy.SHORTEST);
        op.fabric.set(Settings.IDLE_TIMEOUT_S, 1000);
        op.fabric.installMs = rules -> 300;
        IntStream.range(0, 300).forEach(seed ->
                new Talk(op.fabric, Version.V1, 0, seed).first(op.client, op.server).shake());
        load(until(4, 5, 60_000));
        op.runUntil(60_000);
        assertEquals(List.of(300L, 300L), op.counted(Counter.HANDED_OVER, Counter.MOVED));
    }

    @Test
    void leadAllowsForTheFlowsOfLinksThatEndTogether() {
        op.first().open();
        load(until(1, 2, END_MS));
        long aloneMs = op.reports.handovers(1).get(0).beginsAtMs();
        load(until(1, 2, END_MS), until(4, 5, END_MS + 1));
        assertTrue(op.reports.handovers(1).get(0).beginsAtMs() < aloneMs);
    }

    @Test
    void onlyWayStaysInUseAndIsReported() {
        op = new Operator(Graphs.lattice(1, 2), 1, 2, 0);
        Talk.Leg leg = op.first().open();
        load(until(1, 2, END_MS));
        op.runUntil(END_MS - 100);
        assertEquals(HandoverInfo.Stage.BLOCKED, op.reports.handovers(9).get(0).stage());
        op.runUntil(END_MS + 2000);

        assertEquals("12", path(leg));
        assertEquals(1, op.events(Type.HANDOVER_MISSED).size());
    }

    @Test
    void ofTwoWaysThatEndTheLongerLastingIsKept() {
        op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
        load(until(1, 2, END_MS), until(1, 3, END_MS + 300));
        op.runUntil(END_MS - 1000);
        assertEquals("134", path(op.first().open()));
    }

    @Test
    void linkThatFailsEarlyIsRepairedAndOneThatStaysDownIsNotUsed() {
        op = new Operator(Graphs.lattice(2, 3), 1, 2, 0);
        op.fabric.cut(Graphs.link(2, 5));
        Talk.Leg leg = op.first().open();
        load(until(1, 2, END_MS), Contact.between(Graphs.link(2, 5), 1000, PLAN_END_MS));
        op.runUntil(5000);
        op.fabric.cut(Graphs.link(1, 2));
        op.fabric.time.run(100);

        assertEquals("145632", path(leg));
        assertEquals(List.of("repair"), op.causes(Type.MOVED));
    }

    @Test
    void linkIsAvoidedOutsideItsWindowsUntilThePlanExpires() {
        op.fabric.set(Settings.POLICY, Policy.SHORTEST);
        op.fabric.set(Settings.IDLE_TIMEOUT_S, 1000);
        Talk.Leg leg = op.first().open();
        load(Contact.between(Graphs.link(4, 5), 10_000, END_MS));
        op.runUntil(2000);
        assertFalse(path(leg).contains("45"));
        op.runUntil(11_100);
        assertEquals("456", path(op.join().open()));
        op.runUntil(PLAN_END_MS - 1000);
        assertEquals(List.of(), op.warnings());
        assertFalse(path(op.join().open()).contains("45"));

        op.runUntil(PLAN_END_MS + 3000);
        assertEquals("456", path(op.join().open()));
        assertEquals(List.of("planExpired"), op.warnings());
        assertEquals(1, op.events(Type.PLAN_EXPIRED).size());
    }

    @Test
    void figuresFollowTheWindowsAndTouchingOnesAreNoHandover() {
        Link link = Graphs.link(5, 4);
        load(Contact.between(link, 0, 5000).toBuilder().bps(1e6).delayMs(7).build(),
                Contact.between(link, 5000, PLAN_END_MS).toBuilder().bps(2e6).delayMs(9).build(),
                Contact.access(op.client.hostKey(), "4", 0, PLAN_END_MS).toBuilder().bps(3e6).build());
        Supplier<List<Double>> figures = () -> List.of(op.engine.topology().capacityBps(link.src()),
                op.engine.topology().edge(link).orElseThrow().delayMs(),
                op.engine.topology().capacityBps(op.client.port));
        assertEquals(List.of(1e6, 7.0, 3e6), figures.get());
        assertEquals(List.of(), op.reports.handovers(9));
        op.runUntil(6100);
        assertEquals(List.of(2e6, 9.0, 3e6), figures.get());

        op.fabric.tell((engine, nowMs) -> engine.planChanged(nowMs, Optional.empty()));
        assertEquals(List.of(Fabric.LINK_BPS, 1.0, 100e6), figures.get());
    }

    @Test
    void eachDirectionHasItsOwnCapacity() {
        Link link = Graphs.link(5, 4);
        load(Contact.between(link, 0, PLAN_END_MS).withBps("5", 8e6, 1e6),
                Contact.access(op.client.hostKey(), "4", 0, PLAN_END_MS).withBps("4", 30e6, 2e6));
        Topology topology = op.engine.topology();
        LoadModel model = new LoadModel(Settings.DEFAULTS.thresholds());
        model.setTopology(topology);
        Route route = Route.of(op.client.port, List.of(link.reversed()), op.client.port);
        Function<Direction, List<Double>> along =
                way -> Lists.transform(model.along(route, way), LinkLoad::capacityBps);
        assertEquals(List.of(2e6, 30e6, 1e6), along.apply(Direction.FORWARD));
        assertEquals(List.of(2e6, 30e6, 8e6), along.apply(Direction.REVERSE));
    }

    @Test
    void followsTheWallClock() {
        Talk.Leg leg = op.first().open();
        long epochMs = 1_800_000_000_000L;
        op.load(ContactPlan.of(epochMs, epochMs + PLAN_END_MS,
                List.of(Contact.between(Graphs.link(4, 5), epochMs, epochMs + END_MS))));
        assertEquals(List.of(), op.events(Type.HANDOVER_BEGAN));
        op.fabric.tell((engine, nowMs) -> engine.clockRead(nowMs, epochMs + END_MS - 1800));
        op.fabric.time.run(1500);
        assertFalse(path(leg).contains("45"));
    }
}
