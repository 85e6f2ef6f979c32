package org.scmptcp.engine.report;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.EventLog;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;

class EventTest {
    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 4);

    @Test
    void connectionsLifeIsToldInOrder() {
        op.fabric.set(Settings.POLICY, "shortest");
        Talk.Leg leg = op.first().open();
        String id = op.fabric.connection().id();
        long untilMs = op.fabric.time.nowMs() + 5000;
        leg.stream(Direction.FORWARD, () -> op.fabric.time.nowMs() < untilMs ? 1e6 : 0);
        op.fabric.tell((engine, nowMs) ->
                engine.open(nowMs, id, leg.ends.tuple().srcPort(), 1, Optional.empty(), false));
        op.fabric.time.run(520);
        op.join().open();
        op.fabric.time.run(100);
        op.reroute(leg, "134");
        op.fabric.time.run(40_000);

        List<Event> events = op.events(Type.values());
        assertEquals("[SETTINGS_CHANGED, CONNECTION_OPENED, SUBFLOW_OPENED, COMMAND_ISSUED, SUBFLOW_OPENED, "
                + "COMMAND_CONFIRMED, MOVED, SUBFLOW_ENDED, SUBFLOW_ENDED, CONNECTION_ENDED]",
                Lists.transform(events.subList(events.size() - 10, events.size()), event -> event.kind).toString());
        assertEquals(List.of("operator"), op.causes(Type.MOVED));
        assertEquals(Optional.of(id), Iterables.getLast(events).connectionId);
        String text = events.stream().map(Event::message).collect(joining());
        assertTrue(text.contains("policy from ") && text.contains("now takes 1 > 3 > 4"), text);
        assertFalse(text.contains(Long.toHexString(op.talk.serverKey.secret())));
    }

    @Test
    void linksBottlenecksAndTotalsAreFollowed() {
        op.fabric.set(Settings.POLICY, "shortest");
        long untilMs = op.fabric.time.nowMs() + 16_000;
        op.first().open().stream(Direction.FORWARD, () -> op.fabric.time.nowMs() < untilMs ? Fabric.LINK_BPS : 0);
        op.fabric.time.run(5000);
        Sample totals = Iterables.getLast(op.reports.history());
        assertEquals(List.of(1, 1, 2), List.of(totals.connections(), totals.subflows(), totals.bottlenecks()));
        assertEquals(Fabric.LINK_BPS, totals.mptcpBps(), 1e6);
        assertEquals(Fabric.LINK_BPS, totals.rateBps(), 2e6);

        op.fabric.time.run(Monitor.LASTING_MS);
        op.fabric.cut(Graphs.link(3, 4));
        op.fabric.heal(Graphs.link(3, 4));
        op.fabric.time.run(Monitor.MAX_HISTORY * 1000L);
        assertEquals(List.of("1/2-2/1", "2/4-4/2", "3/4-4/3", "3/4-4/3", "1/2-2/1", "2/4-4/2"), Lists.transform(
                op.events(Type.BOTTLENECK_BEGAN, Type.LINK_DOWN, Type.LINK_UP,
                        Type.BOTTLENECK_ENDED), event -> event.place.orElseThrow()));
        assertEquals(Monitor.MAX_HISTORY, op.reports.history().size());
    }

    @Test
    void bottleneckThatFlickersOrIsAHostsOwnIsNoNews() {
        op.fabric.set(Settings.POLICY, "shortest");
        op.talk.first(op.fabric.host(2, "10.0.0.3", 1e6), op.fabric.host(2, "10.0.0.4", 1e6)).open()
                .stream(Direction.FORWARD, () -> 1e6);
        boolean[] steady = {false};
        op.first().open().stream(Direction.FORWARD,
                () -> steady[0] || op.fabric.time.nowMs() / 5000 % 2 == 0 ? Fabric.LINK_BPS : 1e6);
        op.fabric.time.run(60_000);
        assertEquals(4, op.reports.history().stream().mapToInt(Sample::bottlenecks).max().orElseThrow());
        assertEquals(List.of(), op.events(Type.BOTTLENECK_BEGAN, Type.BOTTLENECK_ENDED));

        steady[0] = true;
        op.fabric.time.run(Monitor.LASTING_MS + 5000);
        steady[0] = false;
        op.fabric.time.run(2 * Monitor.CLEAR_MS);
        assertEquals(List.of(Type.BOTTLENECK_BEGAN, Type.BOTTLENECK_BEGAN),
                Lists.transform(op.events(Type.BOTTLENECK_BEGAN, Type.BOTTLENECK_ENDED), event -> event.kind));
    }

    @Test
    void churnPushesOutOnlyChurn() {
        EventLog log = new EventLog(() -> 0);
        log.ofPlace(Type.LINK_DOWN, "link", () -> "");
        for (int i = 0; i < 3 * EventLog.LIMIT; i++) {
            log.ofPlace(Type.SUBFLOW_OPENED, null, () -> "");
        }
        assertEquals(Type.LINK_DOWN, log.after(0).events().findFirst().orElseThrow().kind);
        assertEquals(EventLog.LIMIT + 1, log.after(0).events().count());
        assertEquals(Set.of(Type.SUBFLOW_OPENED), log.after(0).incomplete);
        assertEquals(Set.of(), log.after(log.last() - EventLog.LIMIT).incomplete);
    }

    @Test
    void agesSurviveIdlenessAndGoWithTheRecord() {
        op.fabric.set(Settings.POLICY, "shortest");
        Talk.Leg leg = op.first().open();
        long startMs = op.events(Type.CONNECTION_OPENED).get(0).atMs;
        op.fabric.time.run(60_000);
        op.join().open();
        leg.path();
        long ageMs = op.fabric.time.nowMs() - startMs;
        List<SubflowSnapshot> subflows = op.reports.beginScan().proceed().orElseThrow().subflows;
        assertEquals(2, subflows.size());
        subflows.forEach(subflow -> assertEquals(ageMs, subflow.connectionAgeMs, Engine.TICK_MS));
        assertEquals(subflows.get(0).connectionAgeMs, subflows.get(0).ageMs);
        op.fabric.time.run(700_000);
        assertEquals(List.of(), op.reports.beginScan().proceed().orElseThrow().subflows);
    }
}
