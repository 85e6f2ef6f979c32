package org.scmptcp.engine.topology;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jgrapht.Graph;
import org.jgrapht.graph.AsWeightedGraph;
import org.jgrapht.graph.DirectedMultigraph;
import org.jgrapht.traverse.ClosestFirstIterator;

/**
 * The routes of an ordinary network: one tree per destination switch, by fewest hops, then least delay, then the
 * lowest next switch, so that a change elsewhere moves no route. A tree is computed when it is first needed.
 */
public final class ShortestPaths {
    /** A hop weighs more than any path's delay. Weights are whole microseconds, so that equal sums are equal. */
    private static final double HOP_WEIGHT_US = 1e10;

    private final Topology topology;
    private final Graph<Integer, Edge> reversed = new DirectedMultigraph<>(null, null, false);
    private final Edge[][] nextEdge;

    public ShortestPaths(Topology topology) {
        this.topology = topology;
        nextEdge = new Edge[topology.switches().size()][];
        IntStream.range(0, nextEdge.length).forEach(reversed::addVertex);
        topology.edges().stream().filter(edge -> !topology.isClosed(edge.link()))
                .forEach(edge -> reversed.addEdge(edge.to(), edge.from(), edge));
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

    private static double weight(Edge edge) {
        return HOP_WEIGHT_US + Math.rint(edge.delayMs() * 1000);
    }

    private Edge[] tree(int destination) {
        if (nextEdge[destination] == null) {
            Graph<Integer, Edge> weighted = new AsWeightedGraph<>(reversed, ShortestPaths::weight, false, false);
            ClosestFirstIterator<Integer, Edge> search = new ClosestFirstIterator<>(weighted, destination);
            List<Integer> reached = ImmutableList.copyOf(search);
            Comparator<Edge> order = Comparator.<Edge>comparingDouble(
                    edge -> weight(edge) + search.getShortestPathLength(edge.to())).thenComparingInt(Edge::to);
            Edge[] tree = new Edge[nextEdge.length];
            reached.stream().skip(1).forEach(at -> tree[at] = Collections.min(topology.outgoing(at), order));
            nextEdge[destination] = tree;
        }
        return nextEdge[destination];
    }
}
