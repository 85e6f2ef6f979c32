package org.scmptcp.engine.load;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

class LoadModelTest {
    private static final Link LINK = Graphs.link(1, 2);
    private static final Route ROUTE = Route.of(Graphs.port(1, 9), List.of(LINK), Graphs.port(2, 9));

    private final LoadModel model = new LoadModel();
    private LinkLoad load;
    private long nowMs;
    private long bytes;

    @BeforeEach
    void connect() {
        Topology topology = Graphs.builder(List.of(LINK), 10e6)
                .addHostPort(ROUTE.source()).addHostPort(ROUTE.target()).build();
        model.setTopology(topology);
        load = model.of(topology.edge(LINK).orElseThrow(), Direction.FORWARD);
        model.read(0, LINK.src(), 0, 0);
    }

    private void carryForASecond(double bps) {
        nowMs += 1000;
        bytes += (long) (bps / 8);
        model.read(nowMs, LINK.src(), 0, bytes);
    }

    private Placement place(double bps) {
        return model.place(nowMs, ROUTE, Set.of(Direction.FORWARD), bps);
    }

    /** The paper's figures 3 and 4: three flows on a link of 10. */
    @ParameterizedTest
    @CsvSource({"4e6,6e6", "9e6,2.5e6"})
    void availableBandwidthIsTheSpareOrAnEqualShare(double usedBps, double availableBps) {
        IntStream.range(0, 3).forEach(i -> place(usedBps / 3));
        IntStream.range(0, 3).forEach(i -> carryForASecond(usedBps));

        assertEquals(availableBps, load.availableBps());
    }

    @Test
    void newFlowCountsOnceWhileItBeginsToShow() {
        carryForASecond(2e6);
        place(5e6);
        assertEquals(7e6, load.rateBps());

        carryForASecond(4e6);
        assertEquals(7e6, load.rateBps());

        carryForASecond(4e6);
        carryForASecond(4e6);
        assertEquals(4e6, load.rateBps());
    }

    @Test
    void releaseUndoesAPlacement() {
        place(5e6).release();
        assertEquals(10e6, load.availableBps());
        assertEquals(0, load.activeFlows());
    }

    @Test
    void counterThatGoesBackGivesNoNegativeRate() {
        carryForASecond(2e6);
        bytes = 0;
        carryForASecond(0);
        assertEquals(2e6, load.rateBps());

        carryForASecond(3e6);
        assertEquals(3e6, load.rateBps());
    }
}
