package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jgrapht.alg.util.UnionFind;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HopCounts;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/**
 * Chooses the links that floods take. It breaks before it makes, so that those which may pass a flood form no circle
 * at any moment, however late each switch learns of a change. A link passes floods only if both its ends do.
 */
final class FloodTree {
    /** Each from its lower port, like all links here. */
    private Set<Link> wanted = Set.of();
    /** Those that the switches have been told to open, or are about to be. */
    private final Set<Link> open = new HashSet<>();
    private final Set<Port> ports = new HashSet<>();
    /** Those that were open, and that neither end is known to have closed. */
    private final Set<Link> closing = new HashSet<>();

    boolean contains(Port port) {
        return ports.contains(port);
    }

    /**
     * Plans the tree anew, by Kruskal's algorithm, and closes the links that are no longer in it. It keeps what it can,
     * and otherwise prefers links near one switch, which keeps the tree shallow.
     */
    void follow(Topology topology) {
        List<Edge> edges = topology.edges().stream()
                .filter(edge -> edge.index() < edge.reverseIndex() && !topology.isClosed(edge.link()))
                .collect(toCollection(ArrayList::new));
        if (!edges.isEmpty()) {
            HopCounts hops = new HopCounts(topology, edges.get(0).from());
            edges.sort(Comparator.<Edge, Boolean>comparing(edge -> !wanted.contains(edge.link()))
                    .thenComparingInt(edge -> hops.from(edge.from()) + hops.from(edge.to())));
        }
        UnionFind<String> parts = new UnionFind<>(new HashSet<>(topology.switches()));
        wanted = edges.stream().map(Edge::link).filter(link -> join(parts, link))
                .collect(toCollection(LinkedHashSet::new));
        for (Link link : List.copyOf(Sets.difference(open, wanted))) {
            open.remove(link);
            ports.removeAll(List.of(link.src(), link.dst()));
            closing.add(link);
        }
    }

    /**
     * Opens the wanted links that can close no circle, and returns them.
     *
     * @param isClosed whether a port is known to pass no floods. That of a switch which has confirmed nothing may.
     */
    List<Link> grow(Predicate<Port> isClosed) {
        closing.removeIf(link -> isClosed.test(link.src()) || isClosed.test(link.dst()));
        if (open.size() == wanted.size()) {
            return List.of();
        }
        UnionFind<String> parts = new UnionFind<>(Stream.concat(wanted.stream(), closing.stream())
                .flatMap(link -> Stream.of(link.src().switchId(), link.dst().switchId())).collect(toSet()));
        Iterables.concat(open, closing).forEach(link -> join(parts, link));
        List<Link> added = wanted.stream().filter(link -> !open.contains(link)
                && isClosed.test(link.src()) && isClosed.test(link.dst()) && join(parts, link)).collect(toList());
        for (Link link : added) {
            open.add(link);
            ports.addAll(List.of(link.src(), link.dst()));
        }
        return added;
    }

    /** Tells whether the link's ends were apart. */
    private static boolean join(UnionFind<String> parts, Link link) {
        boolean apart = !parts.inSameSet(link.src().switchId(), link.dst().switchId());
        parts.union(link.src().switchId(), link.dst().switchId());
        return apart;
    }
}
