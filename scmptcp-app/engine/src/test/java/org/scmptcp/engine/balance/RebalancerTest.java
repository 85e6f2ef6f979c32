package org.scmptcp.engine.balance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Version;

/** Changes that {@code utility} must notice, and that the simulator's hosts cannot make. */
class RebalancerTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(2, 2));

    private Talk.Leg open(int number, int maxSubflows) {
        return new Talk(fabric, Version.V1, maxSubflows, number).first(
                fabric.host(1, "10.1.0." + number, 25e6), fabric.host(2, "10.2.0." + number, 25e6)).open();
    }

    @Test
    void downloadThatBecomesAnUploadMakesWayForAnother() {
        fabric.set(Settings.POLICY, "shortest");
        Talk.Leg steady = open(1, 0);
        Talk.Leg turning = open(2, 0);
        boolean[] turned = {false};
        steady.stream(Direction.FORWARD, () -> turned[0] ? 12e6 : 24e6);
        turning.stream(Direction.FORWARD, () -> turned[0] ? 12e6 : 0);
        turning.stream(Direction.REVERSE, () -> turned[0] ? 0 : 24e6);
        fabric.time.run(5000);
        fabric.set(Settings.POLICY, "utility");
        fabric.time.run(20_000);
        assertEquals(steady.path(), turning.path());
        turned[0] = true;
        fabric.time.run(15_000);
        assertNotEquals(steady.path(), turning.path());
    }

    @Test
    void changeThatCameWhileACommandWasUnansweredIsActedOnAfterwards() {
        Talk.Leg leg = open(1, 2);
        boolean[] crowded = {false};
        leg.stream(Direction.FORWARD, () -> crowded[0] ? 5e6 : 24e6);
        fabric.time.run(10_000);
        fabric.tell((engine, nowMs) ->
                engine.open(nowMs, fabric.connection().id(), leg.ends.tuple().srcPort(), 1, Optional.empty(), false));
        crowded[0] = true;
        fabric.load(Graphs.link(1, 2), 20e6);
        fabric.time.run(45_000);
        assertEquals(1, fabric.counted(Counter.COMMAND_UNDELIVERED));
        assertEquals(List.of("1", "3", "4", "2"), leg.path());
    }

    @ParameterizedTest
    @CsvSource({"0,2", "0.1,4"})
    void placeOfASilentFlowIsGivenAwayUnlessItsLinkLosesMuch(double dropShare, int switches) {
        fabric.dropShare = dropShare;
        fabric.load(Graphs.link(3, 4), 8e6);
        Talk.Leg direct = open(1, 0);
        Talk.Leg detoured = open(2, 0);
        boolean[] silent = {false};
        direct.stream(Direction.FORWARD, () -> silent[0] ? 0 : 24e6);
        detoured.stream(Direction.FORWARD, () -> 17e6);
        fabric.time.run(20_000);
        assertEquals(List.of(2, 4), List.of(direct.path().size(), detoured.path().size()));

        silent[0] = true;
        fabric.time.run(8000);
        assertEquals(switches, detoured.path().size());
    }

    @Test
    void joinThatWasLostIsAskedForAgainLater() {
        Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 4);
        op.fabric.set(Settings.POLICY, "shortest");
        op.first().open().stream(Direction.FORWARD, () -> 24e6);
        op.fabric.set(Settings.POLICY, "utility");
        List<Long> asked = new ArrayList<>();
        for (int waitS : new int[] {45, 10, 30, 10}) {
            op.fabric.time.run(waitS * 1000L);
            asked.add(op.fabric.counted(Counter.TOLD_TO_OPEN));
            op.fabric.set(Settings.EXTRA_HOPS, asked.size());
        }
        assertEquals(List.of(1L, 1L, 1L, 2L), asked);
    }

    /** With ONOS's default polls, its first rate is that of its slow start, and says nothing of what it wants. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1000, 2000, 3000, 4000})
    void connectionThatBeganWithOneSubflowGetsTheFreePathLater(int afterPollMs) {
        Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 4);
        op.fabric.pollMs = 5000;
        long startMs = 11_000 + afterPollMs;
        op.runUntil(startMs);
        op.fabric.set(Settings.POLICY, "shortest");
        op.first().open().stream(Direction.FORWARD, () -> op.fabric.time.nowMs() < startMs + 6000 ? 8e6 : 24e6);
        op.fabric.set(Settings.POLICY, "utility");
        op.runUntil(startMs + 40_000);
        assertTrue(op.fabric.counted(Counter.TOLD_TO_OPEN) > 0);
    }
}
