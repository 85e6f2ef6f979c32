package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.Tools;
import org.scmptcp.engine.operate.Effort;

/** The rebalancer with more connections, or more switches, than one quick search can take. */
class RebalancingAtScaleTest {
    private static Effort effort(Stage stage) {
        return Tools.effort(stage.engine());
    }

    @Test
    void manyConnectionsAreAllSeenToInBoundedSlicesAndThenLeftAlone() {
        Stage stage = new Stage(2, 2, "shortest");
        IntStream.range(0, 300).forEach(i -> stage.connect("1", "2", 20).agent = false);
        Simulation simulation = stage.runUntil(5);
        stage.setPolicy("utility");
        simulation.controller.mostPending = 0;
        for (double timeS = 5; timeS < 60; timeS += Engine.TICK_MS / 1e3) {
            long before = effort(stage).searchSteps();
            stage.runUntil(timeS);
            assertTrue(effort(stage).searchSteps() - before < 650_000);
        }
        assertEquals(2 * Stage.LINK_MBPS * 1e6,
                simulation.transfers.stream().mapToDouble(each -> each.delivery.bytes.bps()).sum(), 1);
        assertTrue(stage.actions() > 32 && simulation.controller.mostPending <= 32, "moves are paced");
        Effort rested = effort(stage);
        stage.runUntil(80);
        assertEquals(rested.searchSteps(), effort(stage).searchSteps());
    }

    @Test
    void crowdedFlowNeedNotWaitForALongSearchNorDoesAChangeOfTopologyEndOne() {
        Stage stage = new Stage(24, 24, "utility");
        stage.connect("1", "2", 20).agent = false;
        Random random = new Random(1);
        IntStream.range(0, 2000).forEach(i -> stage
                .connect("" + (101 + random.nextInt(470)), "" + (101 + random.nextInt(470)), 20).agent = false);
        stage.udp("1", "2", 22);
        stage.job.scenario.udpFlows.get(0).startS = 1000;
        // The first pass after the arrivals is a quick one, and the next is thorough.
        double timeS = 1;
        stage.runUntil(timeS);
        for (double sinceS = 0; sinceS < 3.5; timeS += 0.1) {
            assertTrue(timeS < 60, "no pass was long");
            long ended = effort(stage).passesEnded();
            stage.runUntil(timeS);
            sinceS = effort(stage).passesBegun() > ended && effort(stage).passesEnded() == ended ? sinceS + 0.1 : 0;
        }
        Simulation simulation = stage.runUntil(timeS);
        Effort before = effort(stage);
        assertEquals(List.of("1-2"), stage.paths());
        simulation.traffic.add(simulation.udpFlows.get(0));
        simulation.setLink("19", "20", false);
        stage.runUntil(timeS + 2);
        assertEquals(before.passesEnded(), effort(stage).passesEnded(), "the pass is still under way");
        assertTrue(effort(stage).searchSteps() > before.searchSteps() + 10_000_000, "and has gone on searching");
        stage.runUntil(timeS + 6);
        assertEquals(before.passesBegun(), effort(stage).passesBegun(), "no later pass has seen the UDP");
        assertTrue(stage.paths().get(0).startsWith("1-25-"), stage.paths().toString());
    }
}
