package org.scmptcp.engine.load;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

class LoadModelTest {
    private static final Link LINK = Graphs.link(1, 2);
    private static final Route ROUTE = Route.of(Graphs.port(1, 9), List.of(LINK), Graphs.port(2, 9));

    private final LoadModel model = new LoadModel(Thresholds.of(0.9, 0.02, 3000));
    private LinkLoad load;
    private long nowMs;
    private long bytes;
    private long drops;

    @BeforeEach
    void connect() {
        Topology topology = Graphs.builder(List.of(LINK), 10e6)
                .addHostPort(ROUTE.source()).addHostPort(ROUTE.target()).build();
        model.setTopology(topology);
        load = model.of(topology.edge(LINK).orElseThrow(), Direction.FORWARD);
        read(LinkInfo.Source.OPENFLOW, 0);
    }

    private void carryForASecond(double bps) {
        nowMs += 1000;
        bytes += (long) (bps / 8);
        read(LinkInfo.Source.OPENFLOW, bytes);
    }

    private void read(LinkInfo.Source source, long sentBytes) {
        model.read(PortReading.of(source, LINK.src(), nowMs, 0, sentBytes, sentBytes / 1000, drops));
    }

    private void sample(String flow, boolean tcp) {
        model.addForeign(nowMs, new FlowSample(Optional.empty(), Optional.of(LINK.src()), new byte[0], 1000), flow,
                tcp);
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
    void sflowIsPreferredWhileItIsFresh() {
        read(LinkInfo.Source.SFLOW, 0);
        carryForASecond(2e6);
        read(LinkInfo.Source.SFLOW, 375_000);
        IntStream.range(0, 3).forEach(i -> carryForASecond(2e6));
        assertEquals(List.of(3e6, 3000L), List.of(load.rateBps(), load.ageMs(nowMs)));

        carryForASecond(2e6);
        assertEquals(List.of(2e6, 0L), List.of(load.rateBps(), load.ageMs(nowMs)));
        assertEquals(Optional.of(LinkInfo.Source.OPENFLOW), load.source());
    }

    @Test
    void bottleneckHasHysteresis() {
        List<Boolean> seen = new ArrayList<>();
        for (double bps : List.of(8.5e6, 9.5e6, 8.5e6, 7.5e6, 8.5e6)) {
            carryForASecond(bps);
            seen.add(load.isBottleneck());
        }
        assertEquals(List.of(false, true, true, false, false), seen);
    }

    @Test
    void lossAloneMakesABottleneck() {
        drops = 25;
        carryForASecond(3.8e6);

        assertEquals(0.05, load.loss(), 1e-9);
        assertTrue(load.isBottleneck());
    }

    @ParameterizedTest
    @CsvSource({"true,2e6", "false,1e6"})
    void foreignTcpIsSharedWithAndOtherTrafficIsNot(boolean tcp, double availableBps) {
        List.of("a", "b", "c", "d", "a").forEach(flow -> sample(flow, tcp));
        carryForASecond(9e6);
        assertEquals(4, load.activeFlows());
        assertEquals(availableBps, load.availableBps(), 1);

        IntStream.range(0, 11).forEach(i -> carryForASecond(0));
        assertEquals(0, load.activeFlows());
    }

    @Test
    void releaseUndoesAPlacement() {
        place(5e6).release();
        assertEquals(10e6, load.availableBps());
        assertEquals(0, load.activeFlows());
    }

    @Test
    void flowsPlacedTogetherEachTakeBackTheirOwnPartOnce() {
        Placement first = place(1e6);
        Placement second = place(2e6);
        place(4e6);

        first.release();
        first.setRates(Map.of(Direction.FORWARD, 1e6));
        first.release();
        assertEquals(6e6, load.rateBps());

        second.release();
        carryForASecond(0);
        assertEquals(4e6, load.rateBps());
    }

    @Test
    void flowPlacedAfterAReadingOfTheSameInstantAddsToThatReading() {
        nowMs += 1000;
        place(1e6);
        read(LinkInfo.Source.OPENFLOW, 500_000);
        place(2e6);
        bytes = 500_000;
        carryForASecond(4e6);

        assertEquals(6e6, load.rateBps());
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
