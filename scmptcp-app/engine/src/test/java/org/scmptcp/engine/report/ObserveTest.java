package org.scmptcp.engine.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.scmptcp.engine.fake.Operator.assertRefused;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.SampleWindow;
import org.scmptcp.engine.operate.SampledPacket;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Version;

class ObserveTest {
    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);

    private void sample(Port inPort, byte[] header) {
        op.fabric.tell((engine, nowMs) ->
                engine.flowSample(nowMs, new FlowSample(Optional.of(inPort), Optional.empty(), header, 64_000, 64)));
    }

    private void counters(Port port) {
        op.fabric.tell((engine, nowMs) ->
                engine.portCounters(nowMs, PortReading.of(LinkInfo.Source.SFLOW, port, nowMs, 0, 0, 0, 0)));
    }

    @Test
    void removesEveryRuleSendsNothingAndResumesAfterwards() {
        Talk.Leg leg = op.first().open();
        op.fabric.set(Settings.MODE, "observe");
        op.fabric.host(2, "10.0.0.3", 5e6);
        op.server.received.clear();
        op.fabric.send(op.client, op.join().syn());
        op.fabric.send(op.client, Frames.arp(op.client.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.2"));
        op.fabric.time.run(RuleSets.LINGER_MS + 100);

        assertEquals(List.of(Map.of(), Map.of(), List.of()),
                List.of(op.fabric.tables.ruleSets, op.fabric.tables.plainRules(), op.server.received));
        op.engine.topology().switches().forEach(id -> assertNull(op.fabric.tables.setup(id)));
        assertRefused(ScmptcpException.Kind.CONFLICT, "mode", () -> op.reroute(leg, "134"));
        assertRefused(ScmptcpException.Kind.CONFLICT, "mode", () -> op.pin(leg, ""));
        assertRefused(ScmptcpException.Kind.CONFLICT, "mode", () -> op.drain(Drain.ofSwitch("2", 0)));

        op.fabric.set(Settings.MODE, "active");
        leg.sendUntilSteered().assertSteered();
        assertEquals(List.of(3, 1L), List.of(op.fabric.tables.plainRules().size(),
                op.fabric.counted(Counter.RESUMED)));
    }

    @Test
    void samplesAreSortedCountedOnceAndGroupedByTheirHandshakes() {
        op.fabric.set(Settings.MODE, "observe");
        Talk.Leg first = op.first();
        Talk.Leg join = op.join();
        sample(op.server.port, first.synAck());
        sample(op.client.port, join.syn());
        sample(op.client.port, join.data(Direction.FORWARD, 0));
        sample(Graphs.port(2, 1), join.data(Direction.FORWARD, 0));
        sample(op.client.port, op.join().data(Direction.FORWARD, 0));
        sample(op.client.port, Frames.tcp(op.join().ends, Frames.ACK, 1, 1, Frames.TIMESTAMPS, 10));
        sample(op.client.port, Frames.ip(first.ends, 17, new byte[8]));
        sample(op.client.port, Arrays.copyOf(first.data(Direction.FORWARD, 0), 64));

        SampleWindow seen = op.reports.samples();
        assertEquals("[MPTCP, MPTCP, MPTCP, MPTCP, OTHER_TCP, OTHER, CUT_SHORT]",
                Lists.transform(seen.all(), SampledPacket::kind).toString());
        Optional<Integer> token = Optional.of(op.talk.serverKey.token(Version.V1));
        assertEquals(List.of(token, token, token, Optional.empty()),
                Lists.transform(seen.all().subList(0, 4), SampledPacket::token));
        assertEquals(List.of("3"), seen.silentSwitches());

        first.stream(Direction.FORWARD, () -> 1e6);
        op.fabric.time.run(SampleCollector.WINDOW_MS / 2);
        assertEquals(4 * 64_000 * 8 / 5.0, Iterables.getLast(op.reports.history()).mptcpBps(), 1e5);
        op.fabric.time.run(SampleCollector.WINDOW_MS);
        assertEquals(List.of(), op.reports.samples().all());
    }

    @Test
    void sflowThatStopsIsAWarningUntilItReturns() {
        op.fabric.time.run(10_000);
        counters(op.client.port);
        assertEquals(List.of(), op.warnings());
        op.fabric.time.run(6000);
        assertEquals(List.of("staleSflow"), op.warnings());
        counters(op.client.port);
        assertEquals(List.of(), op.warnings());
    }
}
