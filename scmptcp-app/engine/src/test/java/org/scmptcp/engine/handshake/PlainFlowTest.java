package org.scmptcp.engine.handshake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.topology.Direction;

/** Plain TCP is steered only if it lasts or is large. */
class PlainFlowTest {
    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
    private final Fabric fabric = op.fabric;

    private Talk.Leg plain(int port) {
        Talk.Leg leg = op.first().between(op.client.to(op.server, port, 80));
        leg.synOptions = Frames.SYN_OPTIONS;
        leg.synAckOptions = Frames.SYN_OPTIONS;
        leg.ackOptions = Frames.TIMESTAMPS;
        return leg;
    }

    private void sample(Talk.Leg leg, long bytes) {
        fabric.tell((engine, nowMs) -> engine.flowSample(nowMs, new FlowSample(
                Optional.of(op.client.port), Optional.empty(), leg.data(Direction.FORWARD, 0), bytes)));
    }

    @Test
    void shortFlowsGetNoRulesEvenIfTheyMeetARollCallOrReuseTheirPorts() {
        for (int i = 0; i < 300; i++) {
            Talk.Leg leg = plain(1000 + i % 7).shake();
            fabric.time.run(50);
            leg.path();
            leg.close();
        }

        assertNotEquals(0, fabric.rollCalls);
        assertEquals(0, fabric.installs);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flowThatLastsIsSteeredWithoutSflowUntilItsFins(boolean handshakeSeen) {
        Talk.Leg leg = handshakeSeen ? plain(1000).shake() : plain(1000);
        leg.stream(Direction.FORWARD, () -> fabric.time.nowMs() < 8000 ? 1e6 : 0);
        op.runUntil(8000);

        leg.assertSteered();
        assertEquals(Optional.of(handshakeSeen ? PlainCause.NOT_OFFERED : PlainCause.HANDSHAKE_MISSED),
                op.reports.explain(leg.ends.tuple()).plainCause());
        leg.close();
        fabric.time.run(RuleSets.LINGER_MS);
        fabric.assertNothingRemains();
    }

    @Test
    void halfClosedDownloadIsSteeredToo() {
        Talk.Leg leg = plain(1000).shake();
        fabric.carry(op.client, op.server, leg.fin(Direction.FORWARD));
        leg.stream(Direction.REVERSE, () -> 1e6);
        fabric.time.run(5000);

        leg.assertSteered();
    }

    @ParameterizedTest
    @CsvSource({"3,400000,false,1", "2,9000000,false,0", "9,75000,false,0", "3,400000,true,0"})
    void sflowShowsALargeFlowAtOnce(int samples, long bytesEach, boolean closed, int steered) {
        Talk.Leg leg = plain(1000).shake();
        if (closed) {
            leg.close();
        }
        IntStream.range(0, samples).forEach(i -> sample(leg, bytesEach));

        assertEquals(steered, op.engine.flowCount());
    }

    @Test
    void silentNetworkHasNoRollCalls() {
        fabric.time.run(20_000);
        int before = fabric.rollCalls;
        fabric.time.run(20_000);

        assertEquals(before, fabric.rollCalls);
    }
}
