package org.scmptcp.sim;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;

class UdpFlowTest {
    private final Stage stage = new Stage(2, 2, "utility");

    private List<Long> deliveredMbps(double atS) {
        return stage.runUntil(atS).udpFlows.stream().map(flow -> Math.round(flow.delivered.bps() / 1e6))
                .collect(toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 5000})
    void twoThatOverfillAPathGetOneEachAndLoseTheirRulesAfterTheirEnd(int pollMs) {
        stage.job.pollMs = pollMs;
        for (int i = 0; i < 2; i++) {
            Job.Udp plan = stage.udp("1", "4", 18);
            plan.steerable = true;
            plan.stopS = 100;
        }
        assertEquals(List.of(18L, 18L), deliveredMbps(30));
        stage.runUntil(150);
        assertEquals(List.of(2L, 1L, 0),
                List.of(stage.engine().counted(Counter.UDP_FLOWS), stage.actions(), stage.engine().flowCount()));
    }

    @Test
    void backgroundTrafficAndTricklesStayOnThePlainRoute() {
        stage.udp("1", "4", 20);
        stage.udp("1", "4", 30);
        stage.udp("4", "1", 0.02).steerable = true;
        assertEquals(List.of(10L, 15L, 0L), deliveredMbps(60));
        assertEquals(0, stage.engine().counted(Counter.UDP_FLOWS));
    }

    @Test
    void manyBehindOneMeterAreAllMet() {
        for (int i = 0; i < 200; i++) {
            stage.udp("1", "4", 0.1).steerable = true;
        }
        stage.runUntil(60);
        assertEquals(200, stage.engine().flowCount());
    }
}
