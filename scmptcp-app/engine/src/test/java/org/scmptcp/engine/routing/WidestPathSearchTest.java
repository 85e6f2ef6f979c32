package org.scmptcp.engine.routing;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Comparators;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Topology;

class WidestPathSearchTest {
    @Test
    void findsWhatListingEveryPathFinds() {
        int found = 0;
        for (int seed = 0; seed < 1500; seed++) {
            Random random = new Random(seed);
            Topology topology = SmallGraphs.random(random);
            int[] widths = random.ints(topology.edges().size(), 0, 2 + seed % 9).toArray();
            int[] costs = random.ints(widths.length, 1, 9).toArray();
            int target = topology.switches().size() - 1;
            int extraHops = random.nextInt(4);
            Function<List<Edge>, List<Integer>> merit = path -> List.of(
                    path.stream().mapToInt(edge -> widths[edge.index()]).min().orElseThrow(), -path.size(),
                    -path.stream().mapToInt(edge -> costs[edge.index()]).sum());
            List<List<Edge>> all = listPaths(topology, target, extraHops);
            Optional<List<Integer>> best = all.stream().map(merit).filter(value -> value.get(0) > 0)
                    .max(Comparators.lexicographical(Comparator.<Integer>naturalOrder()));

            Optional<List<Edge>> path = new WidestPathSearch(topology, 0, target, extraHops)
                    .find(edge -> widths[edge.index()], edge -> costs[edge.index()])
                    .map(links -> links.stream().map(link -> topology.edge(link).orElseThrow()).collect(toList()));

            assertEquals(best, path.map(merit), "seed " + seed);
            assertTrue(path.map(all::contains).orElse(true), "seed " + seed);
            found += path.isPresent() ? 1 : 0;
        }
        assertTrue(found > 500 && found < 1500, "paths found: " + found);
    }

    @Test
    void crossesALatticeWithMillionsOfShortestPaths() {
        Topology lattice = Graphs.builder(Graphs.lattice(11, 21), 1).build();
        WidestPathSearch search = new WidestPathSearch(
                lattice, lattice.indexOf(Graphs.port(1, 0)), lattice.indexOf(Graphs.port(231, 0)), 3);

        assertEquals(30, search.find(edge -> 1, edge -> 1).orElseThrow().size());
    }

    private static List<List<Edge>> listPaths(Topology topology, int target, int extraHops) {
        List<List<Edge>> paths = SmallGraphs.paths(topology, 0, target);
        int shortest = paths.stream().mapToInt(List::size).min().orElse(0);
        return paths.stream().filter(path -> path.size() <= shortest + extraHops).collect(toList());
    }
}
