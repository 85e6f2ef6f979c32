package org.scmptcp.engine.network;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jgrapht.alg.util.UnionFind;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.plan.Outlook;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Topology;

/** Works out which links the drains and the contact plan close, and who depends on a drain. */
public final class ClosedLinks {
    private ClosedLinks() {
    }

    /**
     * The links to be avoided, in both directions, less those without which the network would fall apart. So a drained
     * switch keeps one link, for its own hosts, and nothing passes through it unless it must.
     *
     * <p>This is Kruskal's algorithm. Links that still have some time are reopened first, and those about to end last,
     * each the longest lasting first. Drains come between. The latest drain gives way first, since the operator may
     * have acted on an earlier one's being empty.
     *
     * @param drains oldest first
     */
    public static Set<Link> of(Topology whole, List<Drain> drains, Outlook outlook) {
        if (drains.isEmpty() && outlook.waning().isEmpty() && outlook.leaving().isEmpty()) {
            return Set.of();
        }
        UnionFind<Integer> parts = apart(whole);
        Map<Edge, Long> waning = new LinkedHashMap<>();
        Map<Edge, int[]> drained = new LinkedHashMap<>();
        Map<Edge, Long> leaving = new LinkedHashMap<>();
        for (Edge edge : whole.edges()) {
            if (edge.index() > edge.reverseIndex()) {
                continue;
            }
            int[] covering = IntStream.range(0, drains.size()).filter(i -> drains.get(i).covers(edge.link())).toArray();
            if (outlook.leaving().containsKey(edge.link())) {
                leaving.put(edge, outlook.leaving().get(edge.link()));
            } else if (covering.length > 0) {
                drained.put(edge, covering);
            } else if (outlook.waning().containsKey(edge.link())) {
                waning.put(edge, outlook.waning().get(edge.link()));
            } else {
                parts.union(edge.from(), edge.to());
            }
        }
        List<Edge> order = longestFirst(waning);
        drained.keySet().stream().sorted(Comparator.<Edge>comparingInt(edge -> -drained.get(edge)[0])
                .thenComparingInt(edge -> drained.get(edge).length)
                .thenComparingDouble(edge -> -whole.capacityBps(edge.link().src()))).forEach(order::add);
        order.addAll(longestFirst(leaving));
        Set<Link> closed = new HashSet<>();
        for (Edge edge : order) {
            if (parts.inSameSet(edge.from(), edge.to())) {
                closed.addAll(List.of(edge.link(), edge.link().reversed()));
            }
            parts.union(edge.from(), edge.to());
        }
        return closed;
    }

    private static List<Edge> longestFirst(Map<Edge, Long> endsMs) {
        List<Edge> edges = new ArrayList<>(endsMs.keySet());
        edges.sort(Comparator.<Edge, Long>comparing(endsMs::get).reversed());
        return edges;
    }

    /**
     * The switches whose hosts could no longer reach most others by open links if what is drained were switched off.
     *
     * @param hosts how many each switch has, by its number
     */
    public static IntStream parted(Topology topology, List<Drain> drains, int[] hosts) {
        UnionFind<Integer> now = apart(topology);
        UnionFind<Integer> then = apart(topology);
        topology.edges().stream().filter(edge -> !topology.isClosed(edge.link())).forEach(edge -> {
            now.union(edge.from(), edge.to());
            if (drains.stream().noneMatch(drain -> drain.covers(edge.link()))) {
                then.union(edge.from(), edge.to());
            }
        });
        Set<String> off = drains.stream().map(Drain::id).collect(toSet());
        int[] partHosts = new int[hosts.length];
        // For each part of the network as it is, the one of its remnants that has most hosts.
        Map<Integer, Integer> largest = new HashMap<>();
        for (int at = 0; at < hosts.length; at++) {
            if (!off.contains(topology.switches().get(at))) {
                partHosts[then.find(at)] += hosts[at];
                largest.merge(now.find(at), then.find(at),
                        (old, part) -> partHosts[part] > partHosts[old] ? part : old);
            }
        }
        return IntStream.range(0, hosts.length).filter(at -> !then.find(at).equals(largest.get(now.find(at))));
    }

    private static UnionFind<Integer> apart(Topology topology) {
        return new UnionFind<>(IntStream.range(0, topology.switches().size()).boxed().collect(toSet()));
    }
}
