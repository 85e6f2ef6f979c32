package org.scmptcp.engine.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Sample;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;

class HistoryTest {
    private final Operator op = new Operator(Graphs.lattice(1, 2), 1, 2, 0);
    private final Fabric fabric = op.fabric;

    @Test
    void mptcpStaysWithinTheTotalWhenPortsShowAFallBeforeRulesDo() {
        op.first().open().stream(Direction.FORWARD, () -> 8e6);
        fabric.time.run(5000);
        fabric.pollMs = 60_000;
        fabric.time.run(1000);
        for (int second = 0; second < 4; second++) {
            long bytes = second * 125_000L;
            fabric.tell((engine, nowMs) -> engine.portCounters(
                    nowMs, PortReading.of(LinkInfo.Source.SFLOW, op.client.port, nowMs, bytes, 0, 0, 0)));
            fabric.time.run(1000);
        }

        Sample last = Iterables.getLast(op.reports.history());
        assertTrue(last.rateBps() < 2e6 && last.mptcpBps() == last.rateBps(), last::toString);
    }

    @Test
    void afterARestartThereIsAGapAndNoRamp() {
        op.first().open().stream(Direction.FORWARD, () -> 8e6);
        fabric.time.run(5000);
        fabric.pollMs = 5000;
        fabric.replaceEngine(fabric.connections(), true);
        fabric.time.run(40_000);

        List<Sample> history = fabric.engine.reports().history();
        assertFalse(history.isEmpty());
        history.forEach(sample -> assertEquals(8.2e6, sample.rateBps(), 0.5e6));
    }

    @Test
    void withoutSwitchesNothingIsMeasured() {
        fabric.time.run(5000);
        List<Sample> before = op.reports.history();
        List.of("1", "2").forEach(fabric::switchOff);
        fabric.time.run(5000);

        assertEquals(before, op.reports.history());
    }

    @Test
    void observedMptcpIsUnknownWithoutSamples() {
        fabric.set(Settings.MODE, "observe");
        fabric.time.run(5000);

        assertTrue(Double.isNaN(op.reports.history().get(0).mptcpBps()));
    }
}
