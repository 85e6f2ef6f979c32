package org.scmptcp.engine.routing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Random;
import org.jgrapht.alg.shortestpath.BellmanFordShortestPath;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleWeightedGraph;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;

class QuickestPolicyTest {
    private static Route open(Operator op) {
        op.fabric.tell((engine, nowMs) ->
                engine.classesChanged(nowMs, List.of(TrafficClass.builder("all").lowDelay(true).build())));
        op.first().open();
        return op.fabric.connection().subflows().get(0).route();
    }

    /** Delays of 0 and ties are common here. A hop weighs so little that it only breaks them. */
    @Test
    void takesTheLeastDelayAndThenTheFewestHops() {
        for (int seed = 0; seed < 40; seed++) {
            Random random = new Random(seed);
            List<Link> links = Graphs.lattice(4, 4);
            int from = 1 + random.nextInt(16);
            int to = 1 + random.nextInt(16);
            Operator op = new Operator(links, from, to, 0);
            SimpleWeightedGraph<String, DefaultWeightedEdge> graph =
                    new SimpleWeightedGraph<>(DefaultWeightedEdge.class);
            op.engine.topology().switches().forEach(graph::addVertex);
            for (Link link : links) {
                double delayMs = random.nextInt(4) * 0.7;
                op.fabric.setDelay(link, delayMs);
                graph.setEdgeWeight(graph.addEdge(link.src().switchId(), link.dst().switchId()), delayMs + 1e-3);
            }
            Route route = open(op);
            assertEquals(BellmanFordShortestPath.findPathBetween(graph, "" + from, "" + to).getWeight(),
                    op.engine.topology().delayMs(route) + route.hops() * 1e-3, 1e-9, "seed " + seed);
        }
    }

    @Test
    void ofEquallyQuickPathsItAvoidsTheOneThatIsFullEitherWay() {
        for (Link full : List.of(Graphs.link(1, 2), Graphs.link(4, 2), Graphs.link(1, 3), Graphs.link(4, 3))) {
            Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
            op.fabric.load(full, Fabric.LINK_BPS);
            op.fabric.time.run(5000);
            assertEquals(full.dst().switchId().equals("2") ? "3" : "2", open(op).switches().get(1));
        }
    }
}
