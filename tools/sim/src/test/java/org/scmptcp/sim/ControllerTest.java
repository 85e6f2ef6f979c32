package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.load.LinkLoad;

/** What the engine gets to see, and when. */
class ControllerTest {
    private final Stage stage = new Stage(2, 2, "shortest");

    private LinkLoad load(Simulation simulation, String from, String to) {
        return stage.engine().load(stage.engine().topology().edges().stream()
                .filter(edge -> edge.from() == simulation.network.named(from).index
                        && edge.to() == simulation.network.named(to).index).findAny().orElseThrow());
    }

    @Test
    void countersShowDataAcknowledgementsAndLoss() {
        stage.connect("1", "2", 100);
        stage.connect("3", "4", 10);
        stage.udp("2", "4", 50);
        Simulation simulation = stage.runUntil(5);

        LinkLoad full = load(simulation, "1", "2");
        assertEquals(1, full.utilisation(), 1e-3);
        assertEquals(0.005, full.loss(), 1e-3);
        assertEquals(List.of(1, 0.0), List.of(full.activeFlows(), full.foreignBps()));
        assertEquals(0.022, load(simulation, "2", "1").utilisation(), 1e-3);
        assertEquals(0, load(simulation, "2", "1").activeFlows());
        assertEquals(0.4, load(simulation, "3", "4").utilisation(), 1e-3);
        assertEquals(0, load(simulation, "3", "4").loss());
        assertEquals(0.5, load(simulation, "2", "4").loss(), 1e-3);
        assertEquals(25e6, load(simulation, "2", "4").foreignBps(), 1e3);
    }

    @Test
    void countersLagBehindTheTraffic() {
        stage.job.pollMs = 5000;
        stage.connect("1", "2", 100).stopS = 20;
        Simulation simulation = stage.runUntil(20.5);
        assertEquals(0, stage.mbps());
        assertTrue(load(simulation, "1", "2").measuredBps() > 20e6);
        stage.runUntil(31);
        assertEquals(0, load(simulation, "1", "2").measuredBps());
    }

    /** The news must reach the controller, and its rules the switches. The engine's own record changes halfway. */
    @Test
    void trafficWaitsForTheRepairedRules() {
        stage.job.scenario.controlDelayMs = 500;
        stage.connect("1", "2", 100);
        stage.runUntil(10).setLink("1", "2", false);
        stage.runUntil(11);
        assertEquals(0, stage.mbps());
        stage.runUntil(11.2);
        assertEquals(Stage.LINK_MBPS, stage.mbps());
        assertEquals(List.of("1-3-4-2"), stage.paths());
    }

    @Test
    void moveLosesNothingAndAnEndedFlowLeavesNothing() {
        stage.connect("1", "2", 100).stopS = 10;
        stage.runUntil(2);
        double before = stage.transfer().delivery.bytes.bytes();
        stage.force(0, "1-3-4-2");
        stage.runUntil(6);
        assertEquals(List.of("1-3-4-2"), stage.paths());
        assertEquals(4 * 25e6 / 8, stage.transfer().delivery.bytes.bytes() - before, 1);
        Simulation simulation = stage.runUntil(12);
        assertEquals(List.of(0, 0), List.of(stage.engine().flowCount(), simulation.controller.store.all().size()));
        assertArrayEquals(new int[4], simulation.tables.flowRuleCounts());
    }
}
