package org.scmptcp.microbench;

import java.util.stream.IntStream;
import org.jgrapht.Graph;
import org.jgrapht.alg.shortestpath.DijkstraShortestPath;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleDirectedWeightedGraph;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Topology;

/** The baseline: JGraphT between the same switches, on a graph whose weights were worked out beforehand. */
@State(Scope.Benchmark)
public class Searches {
    @Param("1")
    public long seed;

    private final Graph<Integer, DefaultWeightedEdge> graph =
            new SimpleDirectedWeightedGraph<>(DefaultWeightedEdge.class);
    private int[][] pairs;

    @Setup
    public void prepare() {
        LoadedTorus network = new LoadedTorus(seed);
        Topology topology = network.topology();
        IntStream.range(0, topology.switches().size()).forEach(graph::addVertex);
        for (Edge edge : topology.edges()) {
            graph.setEdgeWeight(graph.addEdge(edge.from(), edge.to()),
                    edge.delayMs() * (1 + network.load().of(edge, Direction.FORWARD).utilisation()));
        }
        pairs = network.requests(0).stream()
                .map(request -> new int[] {topology.indexOf(request.source()), topology.indexOf(request.target())})
                .toArray(int[][]::new);
    }

    /** The search stops when it reaches the target. */
    @Benchmark
    @OperationsPerInvocation(LoadedTorus.REQUESTS)
    public void dijkstra(Blackhole sink) {
        for (int[] pair : pairs) {
            sink.consume(DijkstraShortestPath.findPathBetween(graph, pair[0], pair[1]).getEdgeList());
        }
    }
}
