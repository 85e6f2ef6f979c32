package org.scmptcp.sim;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.core.Counter;

/** The policy {@code utility}, on traffic that reacts to it. The lattices' links take 10 ms. */
class UtilityTest {
    private static List<Double> mbps(Simulation simulation) {
        return simulation.transfers.stream().map(transfer -> transfer.delivery.bytes.bps() / 1e6).collect(toList());
    }

    private static int hops(String path) {
        return path.split("-").length - 1;
    }

    @ParameterizedTest
    @CsvSource({"250,100", "20,75", "0,25"})
    void hotSpotUsesEveryWayOutThatTheDelayBoundAllows(int extraDelayMs, double totalMbps) {
        Stage stage = new Stage(5, 5, "utility");
        stage.job.settings.put("extraDelayMs", Integer.toString(extraDelayMs));
        IntStream.range(0, 12).forEach(i -> stage.connect("12", "14", 20).agent = false);
        for (double mbps : mbps(stage.runUntil(20))) {
            assertEquals(totalMbps / 12, mbps, 1e-6);
        }
    }

    @ParameterizedTest
    @CsvSource({"100,4,100", "20,2,75", "0,0,25"})
    void siblingsStayWithinTheSpread(int spreadMs, int leastSpreadHops, double mbps) {
        Stage stage = new Stage(5, 5, "utility");
        stage.job.settings.put("delaySpreadMs", Integer.toString(spreadMs));
        stage.job.settings.put("extraDelayMs", spreadMs == 0 ? "0" : "250");
        stage.connect("12", "14", 200);
        stage.runUntil(20);
        IntSummaryStatistics hops = stage.paths().stream().mapToInt(UtilityTest::hops).summaryStatistics();
        assertTrue(hops.getMax() - hops.getMin() >= leastSpreadHops && hops.getMax() - hops.getMin() <= spreadMs / 10,
                stage.paths().toString());
        assertEquals(mbps, stage.mbps(), 1e-6);
    }

    @Test
    void loneSubflowLeavesALinkThatOtherTrafficHasFilled() {
        Stage stage = new Stage(2, 2, "utility");
        stage.connect("1", "2", 20).agent = false;
        stage.udp("1", "2", 22);
        stage.job.scenario.udpFlows.get(0).startS = 5;
        stage.runUntil(5);
        assertEquals(List.of("1-2"), stage.paths());
        stage.runUntil(20);
        assertEquals(List.of("1-3-4-2"), stage.paths());
        assertEquals(List.of(20.0, 1L), List.of(stage.mbps(), stage.actions()));
    }

    @ParameterizedTest
    @CsvSource({"1,1-2,0,0", "2,1-3-4-2,20,1"})
    void flowThatAFloodHasSilencedLeavesIfThereIsAnotherWay(int rows, String path, double mbps, long actions) {
        Stage stage = new Stage(rows, 2, "utility");
        stage.connect("1", "2", 20);
        stage.udp("1", "2", 30);
        stage.job.scenario.udpFlows.get(0).startS = 10;
        stage.runUntil(30);
        assertEquals(List.of(List.of(path), mbps, actions), List.of(stage.paths(), stage.mbps(), stage.actions()));
    }

    @Test
    void flowThatASteeredFloodHasSilencedDoesNotStayBesideIt() {
        Stage stage = new Stage(2, 2, "utility");
        stage.connect("1", "2", 20).demandMbps = 5.0;
        stage.udp("1", "2", 30);
        stage.job.scenario.udpFlows.get(0).steerable = true;
        stage.job.scenario.udpFlows.get(0).startS = 20;
        stage.runUntil(40);
        assertEquals(5, stage.mbps(), 1e-6);
    }

    @Test
    void subflowsAreOpenedAndClosedUntilConnectionsAreEqual() {
        Stage stage = new Stage(1, 2, "utility");
        stage.connect("1", "2", 100);
        stage.connect("1 1", "2 2", 100);
        stage.connect("1 1 1", "2", 100).agent = false;
        for (double mbps : mbps(stage.runUntil(25))) {
            assertEquals(Stage.LINK_MBPS / 3, mbps, 1e-6);
        }
        assertEquals(1, stage.engine().counted(Counter.TOLD_TO_CLOSE));
    }

    @Test
    void everyInterfaceKeepsASubflowEvenAtTheCostOfFairness() {
        Stage stage = new Stage(1, 2, "utility");
        stage.connect("1 1 1", "2", 100);
        stage.connect("1", "2", 100).agent = false;
        stage.runUntil(25);
        assertEquals(3, stage.subflows().size());
    }

    @Test
    void flowsWithLittleToSendDoNotDriveABulkFlowAway() {
        Stage stage = new Stage(2, 2, "shortest");
        stage.connect("1", "2", 20).agent = false;
        IntStream.range(0, 6).forEach(i -> stage.connect("1", "2", 20).demandMbps = 0.2);
        stage.runUntil(10);
        stage.setPolicy("utility");
        stage.runUntil(30);
        assertEquals(List.of(20.0, 0L), List.of(stage.mbps(), stage.actions()));
    }

    @ParameterizedTest
    @CsvSource({"1,6,6,20", "2,5,10,50"})
    void smallWindowsOnLongPathsGetMoreSubflows(int rows, int cols, String to, double accessMbps) {
        Stage stage = new Stage(rows, cols, "utility");
        stage.job.scenario.maxSubflows = 7;
        stage.connect("1", to, accessMbps).windowKib = 32.0;
        stage.runUntil(3);
        double eachMbps = stage.mbps() / stage.subflows().size();
        stage.runUntil(50);
        assertEquals(7, stage.subflows().size());
        assertTrue(stage.mbps() > 5 * eachMbps);
        assertEquals(0, stage.engine().counted(Counter.TOLD_TO_CLOSE));
    }

    @Test
    void smallWindowsWithoutTheAgentLeaveADetourThatSlowsThem() {
        Stage stage = new Stage(2, 2, "utility");
        for (int i = 0; i < 3; i++) {
            Job.Connection plan = stage.connect("1", "2", 20);
            plan.agent = false;
            plan.windowKib = 32.0;
        }
        assertTrue(mbps(stage.runUntil(40)).stream().mapToDouble(mbps -> mbps).sum() > Stage.LINK_MBPS - 1e-6);
    }

    @Test
    void smallWindowsGetMoreSubflowsAgainWhenTheirPathGetsLonger() {
        Stage stage = new Stage(2, 2, "utility");
        stage.connect("1", "2", 20).windowKib = 32.0;
        Simulation simulation = stage.runUntil(30);
        assertEquals(List.of(2, 20.0), List.of(stage.subflows().size(), stage.mbps()));
        simulation.setLink("1", "2", false);
        stage.runUntil(70);
        assertTrue(stage.mbps() > 16, stage.paths().toString());
    }

    @Test
    void applicationWithNoMoreToSendIsTriedOnce() {
        Stage stage = new Stage(1, 6, "utility");
        stage.connect("1", "6", 20).demandMbps = 4.0;
        stage.runUntil(700);
        assertEquals(List.of(2, 1L), List.of(stage.subflows().size(), stage.actions()));
    }

    @ParameterizedTest
    @CsvSource({"1,1000,false", "2,5000,false", "3,1000,true"})
    void mixedLoadGainsOverShortestPathsAndThenRests(int seed, int pollMs, boolean coupled) {
        Map<String, Double> utility = new HashMap<>();
        for (String policy : List.of("shortest", "utility")) {
            Random random = new Random(seed);
            Stage stage = new Stage(4, 4, policy);
            stage.job.pollMs = pollMs;
            stage.job.coupled = coupled;
            stage.udp("6", "10", 15);
            for (int i = 0; i < 16; i++) {
                Job.Connection plan = stage.connect("" + (5 + random.nextInt(3)), "" + (9 + random.nextInt(3)), 20);
                plan.startS = i / 2.0;
                plan.agent = i % 4 != 0;
                plan.demandMbps = i % 5 == 0 ? Double.valueOf(1) : null;
            }
            utility.put(policy, mbps(stage.runUntil(80)).stream().mapToDouble(Math::log).average().orElseThrow());
            long settled = stage.actions();
            stage.runUntil(200);
            assertEquals(settled, stage.actions());
        }
        assertTrue(utility.get("utility") > utility.get("shortest") + 0.1, utility.toString());
    }

    @Test
    void moreConnectionsThanOneSearchTakesAreAllSpreadAndThenRest() {
        Stage stage = new Stage(2, 2, "shortest");
        IntStream.range(0, 200).forEach(i -> stage.connect("1", "4", 20).agent = false);
        stage.runUntil(5);
        stage.setPolicy("utility");
        assertEquals(2 * Stage.LINK_MBPS, mbps(stage.runUntil(30)).stream().mapToDouble(mbps -> mbps).sum(), 1e-6);
        long settled = stage.actions();
        stage.runUntil(50);
        assertEquals(settled, stage.actions());
    }
}
