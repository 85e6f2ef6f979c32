package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.handshake.HandshakeTable;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Version;

/** A flood costs only copies, and a flow that is over a limit only waits on its plain route. */
class FlowLimitsTest {
    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 5);
    private final Fabric fabric = op.fabric;
    private final Nic other = fabric.host(2, "10.0.0.3", 100e6);
    private int seed = 1;

    private Talk.Leg connect(Nic from) {
        return new Talk(fabric, Version.V1, 0, ++seed).first(from, op.server).shake();
    }

    private long steered() {
        return fabric.connections().stream().filter(connection -> connection.subflows().get(0).isLive()).count();
    }

    @Test
    void floodOfSynsGetsNoRulesAndFewPlansAndKeepsNobodyElseFromHisCommand() {
        int flood = HandshakeTable.MAX + 1000;
        for (int i = 0; i < flood; i++) {
            fabric.send(other, new Talk(fabric, Version.V1, 5, 2).first(other, op.server)
                    .between(other.to(op.server, 1 + i, 80)).syn());
            fabric.time.run(i % 4 == 0 ? 1 : 0);
        }
        fabric.time.run(10);

        assertEquals(List.of(0, 1000L), List.of(fabric.installs, fabric.counted(Counter.HANDSHAKE_LIMIT)));
        assertTrue(fabric.holds < flood / 10, fabric.holds + " holds");
        assertTrue(op.first().open().control.isPresent());
        assertEquals(1, steered());
    }

    @Test
    void onePortGetsHalfOfMaxFlowRateAndTheRestIsGroupedAndSteeredLater() {
        fabric.set(Settings.MAX_FLOW_RATE, 2);
        List<Talk.Leg> legs = IntStream.range(0, 10).mapToObj(i -> connect(other)).collect(toList());
        connect(op.client);
        assertEquals(List.of(11, 6L), List.of(fabric.connections().size(), steered()));
        assertEquals(Optional.of(PlainCause.OVERLOAD.explanation), Optional.of(
                op.reports.explain(legs.get(9).ends.tuple()).summary().replace("It has no rules. ", "")));
        assertFalse(op.engine.isWatching());

        legs.forEach(leg -> leg.stream(Direction.FORWARD, () -> 1e5));
        fabric.time.run(15_000);
        legs.forEach(Talk.Leg::assertSteered);
        assertEquals(2, op.events(Type.OVERLOAD_BEGAN, Type.OVERLOAD_ENDED).size());
    }

    @Test
    void connectionsThatEndAtOnceUseUpNoRate() {
        fabric.set(Settings.MAX_FLOW_RATE, 8);
        for (int i = 0; i < 200; i++) {
            Talk.Leg leg = connect(op.client);
            fabric.carry(op.client, op.server, leg.fastClose(Direction.FORWARD));
        }

        assertEquals(List.of(200L, 0L), op.counted(Counter.CONNECTIONS, Counter.SHED));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flowBeyondTheNumberGetsItsTurnWhenAnotherEnds(boolean ofThePort) {
        fabric.set(ofThePort ? Settings.MAX_PORT_FLOWS : Settings.MAX_FLOWS, 1);
        Talk.Leg first = connect(op.client);
        Talk.Leg second = connect(op.client);
        connect(other);
        assertEquals(ofThePort ? 2 : 1, steered());

        second.stream(Direction.FORWARD, () -> 1e5);
        first.close();
        fabric.time.run(5000);
        second.assertSteered();
    }

    @Test
    void forgedHostsDoNotUseUpThePlainRules() {
        fabric.set(Settings.MAX_PORT_STATIONS, 10);
        fabric.time.run(Fabric.PROBATION_MS);
        for (long mac = 1; mac <= 100; mac++) {
            fabric.send(other, Frames.arp(0x060000000000L + mac, op.server.mac, 2, "10.0.0.3", "10.0.0.2"));
        }

        assertEquals(12, fabric.tables.plainRules().size());
        assertEquals(91, fabric.counted(Counter.STATION_LIMIT));
    }
}
