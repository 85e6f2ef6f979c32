package org.scmptcp.engine.routing;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jgrapht.Graph;
import org.jgrapht.GraphPath;
import org.jgrapht.alg.shortestpath.AllDirectedPaths;
import org.jgrapht.graph.DirectedMultigraph;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Random graphs that are small enough to list every path of. */
public final class SmallGraphs {
    private SmallGraphs() {
    }

    /** It may have parallel links and be in pieces. Each switch has one host port. */
    public static Topology random(Random random) {
        int switches = 2 + random.nextInt(7);
        Topology.Builder builder = new Topology.Builder();
        for (int i = random.nextInt(switches * 5 / 2); i > 0; i--) {
            Link link = Link.of(
                    Graphs.port(random.nextInt(switches), 2 * i), Graphs.port(random.nextInt(switches), 2 * i + 1));
            builder.addLink(link, random.nextInt(3)).addLink(link.reversed(), random.nextInt(3));
        }
        IntStream.range(0, switches).forEach(i -> builder.addHostPort(hostPort(i)));
        return builder.build();
    }

    public static Port hostPort(int switchNumber) {
        return Graphs.port(switchNumber, 0);
    }

    /** Every loop-free path. */
    public static List<List<Edge>> paths(Topology topology, int source, int target) {
        Graph<Integer, Edge> graph = new DirectedMultigraph<>(null, null, false);
        IntStream.range(0, topology.switches().size()).forEach(graph::addVertex);
        topology.edges().forEach(edge -> graph.addEdge(edge.from(), edge.to(), edge));
        return new AllDirectedPaths<>(graph).getAllPaths(source, target, true, null).stream()
                .map(GraphPath::getEdgeList).collect(toList());
    }
}
