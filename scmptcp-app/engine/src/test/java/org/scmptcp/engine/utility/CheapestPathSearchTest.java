package org.scmptcp.engine.utility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.routing.SmallGraphs;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;

class CheapestPathSearchTest {
    private static double sum(List<Edge> path, ToDoubleFunction<Edge> value) {
        return path.stream().mapToDouble(value).sum();
    }

    @Test
    void staysWithinTheLimitAndIsTheCheapestWhenThatDoes() {
        Random random = new Random(1);
        int limited = 0;
        for (int graph = 0; graph < 3000; graph++) {
            Topology topology = SmallGraphs.random(random);
            int target = topology.switches().size() - 1;
            double[] costs = random.doubles(topology.edges().size(), 0.01, 1).toArray();
            ToDoubleFunction<Edge> cost = edge -> costs[edge.index()];
            List<List<Edge>> paths = SmallGraphs.paths(topology, 0, target);
            double[] leastMs = new ShortestPaths(topology).leastDelaysMs(target);

            assertEquals(paths.stream().mapToDouble(path -> sum(path, Edge::delayMs)).min()
                    .orElse(Double.POSITIVE_INFINITY), leastMs[0]);
            if (!paths.isEmpty()) {
                double limitMs = leastMs[0] + random.nextInt(3) + 0.5;
                List<Edge> found = new CheapestPathSearch(topology).find(0, target, leastMs, limitMs, null, cost);
                List<Edge> cheapest = Collections.min(paths, Comparator.comparingDouble(path -> sum(path, cost)));
                assertTrue(paths.contains(found) && sum(found, Edge::delayMs) <= limitMs);
                if (sum(cheapest, Edge::delayMs) > limitMs) {
                    limited++;
                } else {
                    assertEquals(sum(cheapest, cost), sum(found, cost), 1e-9);
                }
            }
        }
        assertTrue(limited > 50, "the limit hardly mattered");
    }
}
