package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;

/** The engine's adjustments, which need traffic that reacts to them. */
class AdjusterTest {
    @ParameterizedTest
    @CsvSource({"lba-adjust,true", "lba,false", "shortest,false"})
    void longerOfTwoSubflowsOnABottleneckIsRerouted(String policy, boolean adjusts) {
        Stage stage = new Stage(3, 3, policy);
        stage.connect("4 4", "6", 100).agent = false;
        stage.runUntil(0.8);
        stage.force(0, "4-1-2-5-6");
        stage.force(1, "4-5-6");
        stage.runUntil(15);
        assertEquals("4-5-6", stage.paths().get(1));
        assertEquals((adjusts ? 2 : 1) * Stage.LINK_MBPS, stage.mbps(), 1e-6);
    }

    @Test
    void subflowWithNowhereToGoIsClosedAndANewPathGetsANewOne() {
        Stage stage = new Stage(3, 3, "lba-adjust");
        stage.job.scenario.maxSubflows = 3;
        stage.connect("1", "2", 100);
        Simulation simulation = stage.runUntil(1);
        assertEquals(List.of("1-2", "1-4-5-2"), stage.paths());

        simulation.setLink("1", "4", false);
        stage.runUntil(16);
        assertEquals(List.of("1-2"), stage.paths());

        simulation.setLink("1", "4", true);
        stage.runUntil(31);
        assertEquals(List.of("1-2", "1-4-5-2"), stage.paths());
        assertEquals(List.of(2L, 2L), List.of(stage.actions(), stage.engine().counted(Counter.COMMAND_CONFIRMED)));
    }

    @ParameterizedTest
    @CsvSource({"23,1", "1,0"})
    void slowSubflowGetsCompanyOnlyIfABottleneckHasJustLetItGo(double otherMbps, int opened) {
        Stage stage = new Stage(1, 2, "lba-adjust");
        stage.job.scenario.maxSubflows = 2;
        stage.connect("1", "2", 20).demandMbps = 2.0;
        Job.Connection other = stage.connect("1", "2", 99);
        other.agent = false;
        other.demandMbps = otherMbps;
        other.stopS = 10;
        stage.runUntil(10);
        assertEquals(0, stage.actions());
        stage.runUntil(30);
        assertEquals(opened, stage.engine().counted(Counter.TOLD_TO_OPEN));
    }

    @Test
    void fullAccessLinkIsNoReasonToAct() {
        Stage stage = new Stage(3, 3, "lba-adjust");
        stage.connect("1", "3 3", 5);
        stage.runUntil(30);
        assertEquals(2, stage.subflows().size());
        assertEquals(0, stage.actions());
    }

    @Test
    void moveWithoutAGainIsNotMade() {
        Stage stage = new Stage(3, 3, "shortest");
        stage.udp("1", "4", Stage.LINK_MBPS);
        stage.connect("1 1", "2", 100).agent = false;
        stage.runUntil(1);
        stage.setPolicy("lba-adjust");
        stage.runUntil(20);
        assertEquals(List.of("1-2", "1-2"), stage.paths());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void actionsStopOnceTheLoadIsSteady(int seed) {
        Random random = new Random(seed);
        Stage stage = new Stage(4, 4, "shortest");
        stage.job.scenario.maxSubflows = 4;
        for (int i = 0; i < 16; i++) {
            String from = (1 + random.nextInt(8) + " ").repeat(1 + random.nextInt(2));
            Job.Connection plan = stage.connect(from, Integer.toString(9 + random.nextInt(8)), 40);
            plan.stopS = i < 6 ? 12 : plan.stopS;
        }
        stage.runUntil(2);
        stage.setPolicy("lba-adjust");
        stage.runUntil(82);
        long settled = stage.actions();
        Simulation simulation = stage.runUntil(182);
        assertTrue(settled > 0);
        assertEquals(4e6 * Stage.LINK_MBPS,
                simulation.transfers.stream().mapToDouble(transfer -> transfer.delivery.bytes.bps()).sum(), 1);
        assertEquals(settled, stage.actions());
    }
}
