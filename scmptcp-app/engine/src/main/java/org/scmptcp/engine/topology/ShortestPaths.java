package org.scmptcp.engine.topology;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jgrapht.Graph;
import org.jgrapht.graph.AsWeightedGraph;
import org.jgrapht.graph.DirectedMultigraph;
import org.jgrapht.traverse.ClosestFirstIterator;

/**
 * The routes of an ordinary network: one tree per destination switch, by fewest hops and then by least delay. A tree
 * is computed when it is first needed, and there is at most one per switch.
 */
public final class ShortestPaths {
    /** Small enough that no path's delay outweighs a hop. */
    private static final double HOPS_PER_MS = 1e-7;

    private final Topology topology;
    private final Graph<Integer, Edge> reversed = new DirectedMultigraph<>(null, null, false);
    private final Edge[][] nextEdge;

    public ShortestPaths(Topology topology) {
        this.topology = topology;
        nextEdge = new Edge[topology.switches().size()][];
        IntStream.range(0, nextEdge.length).forEach(reversed::addVertex);
        topology.edges().forEach(edge -> reversed.addEdge(edge.to(), edge.from(), edge));
    }

    /** The port by which a switch sends towards {@code target}, if it can reach it. */
    public Optional<Port> outPort(int switchNumber, Port target) {
        int destination = topology.indexOf(target);
        if (switchNumber < 0 || destination < 0) {
            return Optional.empty();
        }
        return switchNumber == destination
                ? Optional.of(target)
                : Optional.ofNullable(tree(destination)[switchNumber]).map(edge -> edge.link().src());
    }

    public Optional<Route> route(Port source, Port target) {
        int at = topology.indexOf(source);
        if (outPort(at, target).isEmpty()) {
            return Optional.empty();
        }
        Edge[] tree = tree(topology.indexOf(target));
        List<Link> links = new ArrayList<>();
        for (Edge edge = tree[at]; edge != null; edge = tree[edge.to()]) {
            links.add(edge.link());
        }
        return Optional.of(Route.of(source, links, target));
    }

    private Edge[] tree(int destination) {
        if (nextEdge[destination] == null) {
            Graph<Integer, Edge> weighted =
                    new AsWeightedGraph<>(reversed, edge -> 1 + edge.delayMs() * HOPS_PER_MS, false, false);
            ClosestFirstIterator<Integer, Edge> search = new ClosestFirstIterator<>(weighted, destination);
            Edge[] tree = new Edge[nextEdge.length];
            search.forEachRemaining(number -> tree[number] = search.getSpanningTreeEdge(number));
            nextEdge[destination] = tree;
        }
        return nextEdge[destination];
    }
}
