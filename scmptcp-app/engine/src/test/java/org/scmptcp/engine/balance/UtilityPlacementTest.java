package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

/** What {@code utility} does at the handshake. The simulator's tests cover the rest. */
class UtilityPlacementTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(4, 4));

    private Talk.Leg open(int number, double accessBps, int maxSubflows) {
        return new Talk(fabric, Version.V1, maxSubflows, number).first(
                fabric.host(6, "10.1.0." + number, accessBps), fabric.host(7, "10.2.0." + number, accessBps)).open();
    }

    @ParameterizedTest
    @CsvSource({"20,5,0", "40,5,1", "200,2,1", "200,8,3"})
    void asksForMoreSubflowsOnlyWhereTheyFindRoom(double accessMbps, int maxSubflows, int asked) {
        assertEquals(asked, open(1, accessMbps * 1e6, maxSubflows).control.map(PathControl::count).orElse(0));
    }

    @ParameterizedTest
    @CsvSource({"200,false", "5,true"})
    void aNewFlowThatCouldFillALinkKeepsOffItWhileItCarriesLowDelayTraffic(double accessMbps, boolean takesIt) {
        fabric.engine.load(fabric.engine.topology().edge(Graphs.link(6, 7)).orElseThrow()).setCarriesLowDelay(true);
        Talk.Leg leg = open(1, accessMbps * 1e6, 8);
        assertEquals(takesIt, leg.path().equals(List.of("6", "7")));
        assertEquals(takesIt ? 0 : 2, leg.control.map(PathControl::count).orElse(0));
    }

    @Test
    void burstBetweenTwoPollsTakesEveryWayOutHoweverLong() {
        List<List<String>> paths = IntStream.rangeClosed(1, 4).mapToObj(i -> open(i, 25e6, 0).path()).collect(toList());
        assertEquals(Set.of("2", "5", "7", "10"), paths.stream().map(path -> path.get(1)).collect(toSet()));
        assertEquals(List.of("6", "7"), paths.get(0));
    }
}
