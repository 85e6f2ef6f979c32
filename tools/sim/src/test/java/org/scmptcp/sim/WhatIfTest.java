package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.whatif.Outcome;
import org.scmptcp.engine.whatif.Snapshot;

/** Predictions beside what the engine then does, for seeded traffic between the borders of a lattice. */
class WhatIfTest {
    private static final List<String> WEST = List.of("1", "5", "9", "13");
    private static final List<String> EAST = List.of("4", "8", "12", "16");
    private static final List<String> LOST = List.of("6", "11");
    private static final int SETTLE_S = 20;
    private static final double TOLERANCE = 0.15;

    private static Stage stage(String policy, long seed) {
        Stage stage = new Stage(4, 4, policy);
        Random random = new Random(seed);
        for (int i = 0; i < 10; i++) {
            Job.Connection plan = stage.connect(WEST.get(random.nextInt(4)), EAST.get(random.nextInt(4)), 50);
            plan.demandMbps = i % 4 == 3 ? (Double) (1 + 3 * random.nextDouble()) : null;
            plan.agent = i % 5 != 4;
        }
        return stage;
    }

    private static double totalBps(Simulation simulation) {
        return simulation.transfers.stream().mapToDouble(transfer -> transfer.delivery.bytes.bps()).sum();
    }

    private static double predictedBps(Stage stage, List<Drain> drains, List<Drain> failures, String policy) {
        Snapshot snapshot = Stream.generate(stage.engine().beginSnapshot()::proceed).flatMap(Optional::stream)
                .findFirst().orElseThrow();
        return new Outcome(snapshot, drains, failures, snapshot.settings.with(Settings.POLICY, policy), () -> false)
                .fates.stream().mapToDouble(fate -> fate.predictedBps).sum();
    }

    @ParameterizedTest
    @CsvSource({"utility,1", "utility,2", "lba,3", "lba-adjust,4", "ecmp,5", "shortest,6"})
    void drainAndThenFailure(String policy, long seed) {
        Stage stage = stage(policy, seed);
        Simulation simulation = stage.runUntil(SETTLE_S);
        double firstBps = totalBps(simulation);
        List<Drain> drain = List.of(Drain.ofSwitch(simulation.network.named(LOST.get(0)).id, 0));
        double predictedBps = predictedBps(stage, drain, List.of(), policy);
        simulation.controller.tell(nowMs -> stage.engine().drain(nowMs, drain.get(0)));
        assertEquals(1, predictedBps / totalBps(stage.runUntil(2 * SETTLE_S)), TOLERANCE, "the drain");

        predictedBps = predictedBps(stage, List.of(),
                List.of(Drain.ofSwitch(simulation.network.named(LOST.get(1)).id, 0)), policy);
        List.of("7", "10", "12", "15").forEach(neighbour -> simulation.setLink(LOST.get(1), neighbour, false));
        assertEquals(1, predictedBps / totalBps(stage.runUntil(3 * SETTLE_S)), TOLERANCE, "the failure");
        assertTrue(totalBps(simulation) < firstBps * (1 - TOLERANCE), "the total must really change");
    }

    /** One transfer has the whole lattice, so what it gets is up to the policy. */
    @ParameterizedTest
    @CsvSource({"shortest,utility", "shortest,lba", "utility,shortest", "lba,disjoint"})
    void anotherPolicy(String present, String supposed) {
        Stage now = new Stage(4, 4, present);
        Stage then = new Stage(4, 4, supposed);
        List.of(now, then).forEach(stage -> stage.connect("6", "11", 200));
        now.runUntil(SETTLE_S);
        assertEquals(1, predictedBps(now, List.of(), List.of(), supposed) / totalBps(then.runUntil(SETTLE_S)),
                TOLERANCE);
    }
}
