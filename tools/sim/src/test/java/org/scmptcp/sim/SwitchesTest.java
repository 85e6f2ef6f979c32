package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.label.Alphabet;

/** What the switches do without the controller, and what they tell it. */
class SwitchesTest {
    private final Stage stage = new Stage(2, 2, "lba");

    @ParameterizedTest
    @ValueSource(doubles = {0, 250, 10_000})
    void networkIsReadyAndTrafficWaitsForNobody(double controlDelayMs) {
        stage.job.scenario.controlDelayMs = controlDelayMs;
        stage.connect("1", "2", 20);
        Simulation simulation = stage.runUntil(0);
        assertTrue(simulation.network.nics.stream().allMatch(nic -> nic.simPort.floods()));
        stage.runUntil(0.2);
        assertEquals(20, stage.mbps());
    }

    /** The SYN/ACK is back at the client's switch 22 ms after the SYN left it. The hold takes 11 ms and two delays. */
    @ParameterizedTest
    @CsvSource({"0,1,0", "5,1,0", "6,0,1", "250,0,1"})
    void commandIsInjectedIfTheHoldWinsAndElseSigned(double controlDelayMs, long injected, long signed) {
        stage.job.scenario.controlDelayMs = controlDelayMs;
        stage.connect("1", "2", 100);
        stage.runUntil(5);
        assertEquals(List.of("1-2", "1-3-4-2"), stage.paths());
        assertEquals(List.of(injected, signed),
                List.of(stage.engine().counted(Counter.INJECTED), stage.engine().counted(Counter.COMMAND_CONFIRMED)));
    }

    @Test
    void rollCallFindsASubflowThatWasLeftOnItsPlainRoute() {
        stage.job.settings.put("maxFlows", "1");
        stage.connect("3", "4", 5).stopS = 10;
        stage.connect("1", "2", 5).startS = 1;
        Subflow late = stage.runUntil(9).transfers.get(1).established().findFirst().orElseThrow();
        assertTrue(late.isLoose());
        assertEquals(5e6, late.bps());
        stage.runUntil(15);
        assertFalse(late.isLoose());
        assertEquals(1, stage.engine().counted(Counter.RESUMED));
    }

    @Test
    void hostsWithoutPlainRulesAreReachedAlongTheTree() {
        stage.job.settings.put("maxPlainRules", "0");
        for (String pair : List.of("1 2", "1 3", "2 4", "3 4")) {
            stage.udp(pair.split(" ")[0], pair.split(" ")[1], 1);
        }
        stage.connect("1", "4", 5);
        Simulation simulation = stage.runUntil(5);
        assertArrayEquals(new int[4], simulation.tables.plainRuleCounts());
        assertEquals(5, stage.mbps());
        assertFalse(stage.subflows().get(0).isLoose());
        // The tree lacks one link of the ring, so one of the four flows goes round by the other three.
        assertEquals(6e6, simulation.network.switches.stream().flatMap(each -> each.simPorts.stream())
                .filter(simPort -> simPort.peer != null).mapToDouble(simPort -> simPort.out.sent.bps()).sum()
                - 2 * 5e6 * (1 + Traffic.ACK_SHARE), 1);
    }

    @Test
    void routeTooLongForOneLabelHasRelays() {
        Stage chain = new Stage(1, 40, "shortest");
        chain.connect("1", "40", 5);
        chain.udp("40", "1", 1);
        Simulation simulation = chain.runUntil(5);
        assertFalse(chain.subflows().get(0).isLoose());
        assertEquals(List.of(5.0, 1e6), List.of(chain.mbps(), simulation.udpFlows.get(0).delivered.bps()));
        assertEquals(6, IntStream.of(simulation.tables.flowRuleCounts()).sum());
    }

    @Test
    void switchThatReadsLabelsByOtherCodesSendsThemAstray() {
        Stage lattice = new Stage(2, 3, "shortest");
        lattice.connect("1", "3", 5);
        Simulation simulation = lattice.runUntil(2);
        assertEquals(List.of(List.of("1-2-3"), 5.0), List.of(lattice.paths(), lattice.mbps()));
        Switch middle = simulation.network.named("2");
        Alphabet right = middle.setup.alphabet();
        middle.labels = new LabelTable(middle, Alphabet.of(right.ports().reverse(), right.links()));
        simulation.traffic.networkChanged();
        lattice.runUntil(2.2);
        assertEquals(List.of(List.of("1-2-5"), 0.0), List.of(lattice.paths(), lattice.mbps()));
    }

    @Test
    void switchWithoutASetupForwardsNothing() {
        stage.job.settings.put("mode", "observe");
        stage.connect("1", "2", 5);
        stage.runUntil(5);
        assertEquals(List.of(), stage.subflows());
    }
}
