package org.scmptcp.engine.routing;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Version;

class BaselinePoliciesTest {
    @Test
    void ecmpGivesEachShortestPathAnEqualShareOfTheHashes() {
        int several = 0;
        for (int seed = 0; seed < 500; seed++) {
            Topology topology = SmallGraphs.random(new Random(seed));
            List<List<Edge>> all = SmallGraphs.paths(topology, 0, 1);
            int hops = all.stream().mapToInt(List::size).min().orElse(0);
            Set<List<Link>> shortest = all.stream().filter(path -> path.size() == hops)
                    .map(path -> Lists.transform(path, Edge::link)).collect(toSet());
            int draws = 3 * Math.max(1, shortest.size());

            List<List<Link>> drawn = IntStream.range(0, draws)
                    .mapToObj(i -> EcmpPolicy.path(topology, 0, 1, (i + 0.5) / draws))
                    .flatMap(Optional::stream).collect(toList());

            assertEquals(shortest, Set.copyOf(drawn), "seed " + seed);
            assertTrue(drawn.stream().allMatch(path -> Collections.frequency(drawn, path) == 3), "seed " + seed);
            several += shortest.size() > 1 ? 1 : 0;
        }
        assertTrue(several > 50, "graphs with a choice: " + several);
    }

    @Test
    void ecmpCrossesALatticeWithMorePathsThanALongCounts() {
        Topology lattice = Graphs.builder(Graphs.lattice(40, 40), 1).build();
        for (double position : new double[] {0, 0.5, Math.nextDown(1.0)}) {
            assertEquals(78, EcmpPolicy.path(lattice, lattice.indexOf(Graphs.port(1, 0)),
                    lattice.indexOf(Graphs.port(1600, 0)), position).orElseThrow().size());
        }
    }

    @ParameterizedTest
    @CsvSource({"k-shortest,0", "smoc,1", "disjoint,99"})
    void choosesWhatRankingEveryPathChooses(String name, int avoidedSiblings) {
        RoutingPolicy policy = Settings.DEFAULTS.with(Settings.POLICY, name).routingPolicy();
        int[] freshAndReused = new int[2];
        for (int seed = 0; seed < 400; seed++) {
            Random random = new Random(seed);
            Topology topology = SmallGraphs.random(random);
            NetworkView network = new IdleNetwork(topology);
            List<Route> siblings = new ArrayList<>();
            for (int subflow = 0; subflow < 8; subflow++) {
                int source = random.nextInt(4) > 0 ? 0 : random.nextInt(topology.switches().size());
                RouteRequest request = RouteRequest.of(SmallGraphs.hostPort(source), SmallGraphs.hostPort(1),
                        EnumSet.allOf(Direction.class), siblings, 3);
                Function<List<Link>, Route> toRoute = links -> Route.of(request.source(), links, request.target());
                List<Route> all = SmallGraphs.paths(topology, source, 1).stream()
                        .map(path -> toRoute.apply(Lists.transform(path, Edge::link))).collect(toList());
                Function<Route, List<Long>> rank = route -> rank(topology, route, siblings, avoidedSiblings);

                Optional<RoutePlan> plan = policy.plan(request, network);

                Optional<Route> route = plan.map(found -> found.choice().route());
                assertEquals(all.stream().map(rank).min(Comparators.lexicographical(Comparator.<Long>naturalOrder())),
                        route.map(rank), "seed " + seed);
                if (route.isPresent()) {
                    assertTrue(all.contains(route.get()), "seed " + seed);
                    assertFalse(plan.get().unwanted() || !plan.get().extras().isEmpty());
                    if (siblings.isEmpty()) {
                        assertEquals(network.shortestPaths().route(request.source(), request.target()), route);
                    }
                    freshAndReused[siblings.contains(route.get()) ? 1 : 0]++;
                    siblings.add(route.get());
                }
            }
        }
        assertTrue(freshAndReused[0] > 500 && freshAndReused[1] > 500);
    }

    @ParameterizedTest
    @CsvSource({"shortest,1", "ecmp,6", "k-shortest,12", "disjoint,12", "smoc,12"})
    void spreadsTheSubflowsThatAHostOpens(String name, int mostPaths) {
        Fabric fabric = new Fabric(Graphs.lattice(3, 3));
        fabric.set(Settings.POLICY, name);
        Nic client = fabric.host(1, "10.0.0.1", 1e9);
        Nic server = fabric.host(9, "10.0.0.2", 1e9);
        Talk talk = new Talk(fabric, Version.V1, 16, 1);
        List<Talk.Leg> legs = new ArrayList<>(List.of(talk.first(client, server).open()));
        IntStream.range(1, 12).forEach(i -> legs.add(talk.join(client, server).open()));

        long paths = legs.stream().map(Talk.Leg::path).distinct().count();
        // Twelve hashes need not hit all six paths.
        assertTrue(paths == mostPaths || name.equals("ecmp") && paths > 2 && paths < mostPaths, "paths: " + paths);
        assertTrue(legs.stream().allMatch(leg -> leg.control.isEmpty()));
    }

    /** Least used first. Unused paths then go by shared links, hops and delay, and used ones by age. */
    private static List<Long> rank(Topology topology, Route route, List<Route> siblings, int avoidedSiblings) {
        if (siblings.contains(route)) {
            return List.of((long) Collections.frequency(siblings, route), (long) siblings.indexOf(route));
        }
        Set<Link> avoided = siblings.stream().limit(avoidedSiblings).flatMap(sibling -> sibling.links().stream())
                .collect(toSet());
        return List.of(0L,
                route.links().stream().filter(link -> avoided.contains(link) || avoided.contains(link.reversed()))
                        .count(),
                (long) route.hops(),
                route.links().stream().mapToLong(link -> (long) topology.edge(link).orElseThrow().delayMs()).sum());
    }

    private static final class IdleNetwork implements NetworkView {
        private final Topology topology;
        private final LoadModel load = new LoadModel(Settings.DEFAULTS.thresholds());

        IdleNetwork(Topology topology) {
            this.topology = topology;
            load.setTopology(topology);
        }

        @Override
        public long nowMs() {
            return 0;
        }

        @Override
        public Topology topology() {
            return topology;
        }

        @Override
        public ShortestPaths shortestPaths() {
            return new ShortestPaths(topology);
        }

        @Override
        public LoadModel load() {
            return load;
        }
    }
}
