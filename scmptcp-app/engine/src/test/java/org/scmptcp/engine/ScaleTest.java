package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.Sample;
import org.scmptcp.engine.balance.TransferScan;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.handshake.InstallDelay;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.pipeline.PlainRules;
import org.scmptcp.engine.report.ConnectionScan;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Version;

/** What the engine's work grows with. It is counted, not timed. */
class ScaleTest {
    private static final int CROWD = 3 * FlowLifecycle.FLOWS_PER_SWEEP;
    private static final int FEW = 10;

    private final Fabric fabric = new Fabric(Graphs.lattice(3, 3));
    private final Engine engine = fabric.engine;
    private final Nic crowdClient = fabric.host(1, "10.0.0.1", 1e9);
    private final Nic crowdServer = fabric.host(2, "10.0.0.2", 1e9);
    private final Nic client = fabric.host(7, "10.0.0.3", 1e9);
    private final Nic server = fabric.host(8, "10.0.0.4", 1e9);
    private int opened;

    @BeforeEach
    void letOneHostOpenThousandsAtOnce() {
        Tools.DEFENCES.forEach(limit -> fabric.set(limit, 0));
    }

    /** Connections of one subflow each, whose handshakes run side by side. */
    private List<Talk.Leg> open(Nic from, Nic to, int count) {
        List<Talk.Leg> legs = Stream.generate(() -> new Talk(fabric, Version.V1, 0, ++opened).first(from, to)
                .between(from.to(to, 1024 + opened, Talk.SERVER_PORT))).limit(count).collect(toList());
        legs.forEach(leg -> fabric.send(from, leg.syn()));
        fabric.time.run(30);
        legs.forEach(leg -> fabric.send(to, leg.synAck()));
        fabric.time.run(10);
        legs.forEach(leg -> fabric.send(from, leg.ack()));
        fabric.time.run(Fabric.STEER_MS);
        return legs;
    }

    /** Gives the engine a handshake's copies without letting time pass. */
    private void complete(Talk.Leg leg) {
        fabric.send(leg.from, leg.syn());
        fabric.send(leg.to, leg.synAck());
        fabric.send(leg.from, leg.ack());
    }

    /** How many flows the engine looks at. No time passes, so no tick interferes. */
    private long visits(Runnable event) {
        long before = Tools.effort(engine).flowsVisited();
        event.run();
        return Tools.effort(engine).flowsVisited() - before;
    }

    private long countOn(Link link) {
        return fabric.connections().stream().filter(each -> each.subflows().get(0).route().links().contains(link))
                .count();
    }

    @Test
    void eventsLookOnlyAtTheFlowsThatTheyConcern() {
        fabric.set(Settings.POLICY, "shortest");
        List<Talk.Leg> few = open(client, server, FEW);
        open(crowdClient, crowdServer, CROWD);
        Talk.Leg late = new Talk(fabric, Version.V1, 0, 0).first(client, server).between(client.to(server, 80, 80));
        assertEquals(0, visits(() -> complete(late)), "the flows that a handshake looked at");
        fabric.time.run(Fabric.STEER_MS);
        Map<String, Runnable> events = new LinkedHashMap<>();
        events.put("a link's failure", () -> fabric.cut(Graphs.link(7, 8)));
        events.put("a host's move", () -> fabric.attach(server, 9, 1e9));
        events.put("a drain", () -> {
            fabric.tell((target, nowMs) -> target.drain(nowMs, Drain.ofLink(Graphs.link(7, 4), 0)));
            assertEquals(FEW + 1, engine.reports().drainStates(false).get(0).flows());
        });
        events.forEach((name, event) -> {
            long visits = visits(event);
            assertTrue(visits > 0 && visits <= 10 * FEW, name + " looked at " + visits + " flows");
            fabric.time.run(Fabric.STEER_MS);
        });
        few.forEach(Talk.Leg::assertSteered);
        assertEquals(2 * (FEW + 1), fabric.counted(Counter.REPAIRED));
    }

    @ParameterizedTest
    @ValueSource(strings = {"utility", "lba-adjust"})
    void tickLooksAtABoundedSliceAndStillReachesEveryFlow(String policy) {
        fabric.set(Settings.POLICY, "shortest");
        open(crowdClient, crowdServer, CROWD);
        fabric.set(Settings.POLICY, policy);
        fabric.set(Settings.IDLE_TIMEOUT_S, 3);
        long most = 0;
        while (fabric.time.nowMs() < 2500) {
            most = Math.max(most, visits(() -> fabric.time.run(Engine.TICK_MS)));
        }
        assertTrue(most <= FlowLifecycle.FLOWS_PER_SWEEP + 3 * TransferScan.FLOWS_PER_SLICE && most < CROWD, "" + most);
        Sample totals = Iterables.getLast(engine.reports().history());
        assertEquals(List.of(CROWD, CROWD), List.of(totals.connections(), totals.subflows()));
        fabric.time.run(4000);
        totals = Iterables.getLast(engine.reports().history());
        assertEquals(List.of(0, 0, 0), List.of(engine.flowCount(), totals.connections(), totals.subflows()));
    }

    @Test
    void repairsArePacedAndComeBeforeOtherMovesButNotBeforeAHandshake() {
        fabric.set(Settings.POLICY, "shortest");
        List<Talk.Leg> few = open(client, server, FEW);
        List<Talk.Leg> crowd = open(crowdClient, crowdServer, 2 * MoveQueue.MAX_FOR_REPAIR);
        int[] pending = new int[2];
        fabric.installMs = rules -> {
            pending[1] = Math.max(pending[1], ++pending[0]);
            fabric.time.after(400, () -> pending[0]--);
            return 400;
        };
        int installs = fabric.installs;
        fabric.cut(Graphs.link(1, 2));
        assertEquals(MoveQueue.MAX_PER_CALL, fabric.installs - installs);
        fabric.tell((target, nowMs) -> target.drain(nowMs, Drain.ofLink(Graphs.link(7, 8), 0)));
        fabric.time.run(300);
        assertEquals(MoveQueue.MAX_FOR_REPAIR, pending[1]);
        assertTrue(engine.reports().explain(Iterables.getLast(crowd).ends.tuple()).summary().contains("waits"));
        installs = fabric.installs;
        complete(new Talk(fabric, Version.V1, 0, 0).first(server, client));
        fabric.time.run(InstallDelay.USUAL_MS + Engine.TICK_MS);
        assertEquals(1, fabric.installs - installs, "the new subflow's rules wait for no repair");
        while (countOn(Graphs.link(1, 2)) > 0) {
            assertEquals(FEW, countOn(Graphs.link(7, 8)), "the drain waits for the repairs");
            fabric.time.run(100);
        }
        fabric.time.run(2000);
        assertEquals(List.of(MoveQueue.MAX_FOR_REPAIR + 1, 0L), List.of(pending[1], countOn(Graphs.link(7, 8))));
        Iterables.concat(crowd, few).forEach(Talk.Leg::assertSteered);
    }

    @Test
    void flowsStillWaitingWhenTheirLinkReturnsStayAndCountOnIt() {
        fabric.set(Settings.POLICY, "shortest");
        long stayed = 68;
        open(crowdClient, crowdServer, MoveQueue.MAX_PER_CALL + (int) stayed);
        Link link = Graphs.link(1, 2);
        fabric.cut(link);
        fabric.heal(link);
        fabric.time.run(100);
        assertEquals(List.of(stayed, stayed), List.of(countOn(link),
                (long) engine.load(engine.topology().edge(link).orElseThrow()).activeFlows()));
    }

    @Test
    void snapshotComesInSlicesAndSurvivesChangesBetweenThem() {
        List<Talk.Leg> legs = open(crowdClient, crowdServer, 2 * ConnectionScan.SUBFLOWS_PER_SLICE);
        List<Connection> all = fabric.connections();
        ConnectionScan scan = engine.reports().beginScan();
        assertEquals(ConnectionScan.SUBFLOWS_PER_SLICE, visits(() -> assertTrue(scan.proceed().isEmpty())));
        int from = ConnectionScan.SUBFLOWS_PER_SLICE - FEW;
        legs.subList(from, from + 2 * FEW).forEach(leg -> fabric.send(leg.from, leg.fastClose(Direction.FORWARD)));
        assertEquals(Stream.concat(all.stream().limit(from + FEW), all.stream().skip(from + 2 * FEW)).collect(toList()),
                scan.proceed().orElseThrow().connections);
    }

    @Test
    void plainRulesFollowALinkInSlicesAndIgnoreCapacities() {
        Fabric large = new Fabric(Graphs.lattice(25, 40));
        List<Nic> hosts =
                IntStream.rangeClosed(1, 40).mapToObj(at -> large.host(at, "10.0.0." + at, 1e9)).collect(toList());
        large.time.run(2 * Engine.TICK_MS);
        long before = Tools.effort(engine).plainRules();
        large.announce();
        assertEquals(before, Tools.effort(engine).plainRules());
        Set<HostKey> changed = new HashSet<>();
        large.plainListener = changed::add;
        large.cut(Graphs.link(20, 21));
        assertEquals(PlainRules.SWITCHES_PER_SLICE / 1000, changed.size());
        large.time.run(Engine.TICK_MS);
        assertEquals(Set.copyOf(Lists.transform(hosts, Nic::hostKey)), changed);
        hosts.subList(1, 40).forEach(host -> large.carry(hosts.get(0), host, hosts.get(0).datagramTo(host)));

        int rules = large.tables.plainRules().values().stream().mapToInt(List::size).sum();
        large.set(Settings.MAX_PLAIN_RULES, rules * 3 / 4);
        large.time.run(Engine.TICK_MS);
        int left = large.tables.plainRules().values().stream().mapToInt(List::size).sum();
        assertTrue(left <= rules * 3 / 4 && left > rules * 3 / 4 - 50, left + " of " + rules);
    }
}
