package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.load.Thresholds;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;

/** The optimiser alone, on links of 25 Mbit/s and 10 ms. The simulator's tests have it steer traffic. */
class OptimiserTest {
    private static final double ANY = Double.POSITIVE_INFINITY;
    private static final double LINK_BPS = 25e6;
    private static final long STEPS = 3_000_000;
    private static final DelayBounds BOUNDS = DelayBounds.of(60, 40);

    private final List<Transfer> transfers = new ArrayList<>();
    private final LoadModel load = new LoadModel(Thresholds.of(0.9, 0.02, 5000));
    private Topology topology;
    private ShortestPaths paths;

    /** Each switch has one host, whose link is no limit. */
    private void wire(List<Link> links) {
        Topology.Builder builder = Graphs.builder(links, LINK_BPS);
        for (Link link : links) {
            builder.addLink(link, 10).addLink(link.reversed(), 10);
            Stream.of(link.src(), link.dst()).forEach(end -> builder.addHostPort(Port.of(end.switchId(), 0)));
        }
        topology = builder.build();
        paths = new ShortestPaths(topology);
        load.setTopology(topology);
        transfers.clear();
    }

    private Route route(int from, int to) {
        return paths.route(Graphs.port(from, 0), Graphs.port(to, 0)).orElseThrow();
    }

    private static ObservedSubflow bulk(Route route, ObservedSubflow.Freedom freedom) {
        return ObservedSubflow.of(route, Map.of(Direction.FORWARD, 1e6), ANY, false, freedom);
    }

    private void connect(double weight, int spare, Route... routes) {
        transfers.add(Transfer.of(Lists.transform(List.of(routes),
                route -> bulk(route, ObservedSubflow.Freedom.COMMAND)), weight, spare, 0.01));
    }

    private Optimiser run(long steps) {
        Optimiser optimiser =
                new Optimiser(new View(), BOUNDS, transfers.size(), i -> Optional.of(transfers.get(i)), steps, 1);
        optimiser.run(Long.MAX_VALUE);
        return optimiser;
    }

    private static double bps(Optimiser optimiser, int number) {
        return optimiser.outcome(number).stream().mapToDouble(Choice::expectedBps).sum();
    }

    private double utility(Optimiser optimiser) {
        return IntStream.range(0, transfers.size())
                .mapToDouble(i -> transfers.get(i).weight() * Math.log(bps(optimiser, i))).sum();
    }

    /** All kinds of subflows, whose data goes one way. Few capacities and limits give many ties. */
    private void scatter(Random random) {
        int switches = 3 + random.nextInt(8);
        wire(Graphs.irregular(switches, random));
        for (int left = 1 + random.nextInt(12); left > 0; left--) {
            int from = 1 + random.nextInt(switches);
            Route route = route(from, 1 + (from + random.nextInt(switches - 1)) % switches);
            Direction direction = Direction.values()[random.nextInt(2)];
            List<ObservedSubflow> subflows = Stream.generate(() -> ObservedSubflow.of(route, Map.of(direction, 1e6),
                    random.nextInt(4) == 0
                            ? 5e6 : ANY, false, ObservedSubflow.Freedom.values()[Math.min(2, random.nextInt(6))]))
                    .limit(1 + random.nextInt(3)).collect(toList());
            transfers.add(Transfer.of(subflows, 1 + random.nextInt(3), random.nextInt(3), random.nextInt(6) == 0
                    ? ANY : 0.01));
        }
    }

    private List<LinkLoad> links(ObservedSubflow subflow) {
        return load.along(subflow.route(), Iterables.getOnlyElement(subflow.ratesBps().keySet()));
    }

    /** Those two conditions define max-min fairness. */
    @Test
    void noLinkOverflowsAndEachSubflowIsAtItsLimitOrTheFastestOnAFullLink() {
        Random random = new Random(1);
        for (int network = 0; network < 300; network++) {
            scatter(random);
            Optimiser predictor = run(0);
            Map<ObservedSubflow, Double> rates = new IdentityHashMap<>();
            ListMultimap<LinkLoad, Double> byLink = ArrayListMultimap.create();
            for (int i = 0; i < transfers.size(); i++) {
                for (int place = 0; place < transfers.get(i).subflows().size(); place++) {
                    rates.put(transfers.get(i).subflows().get(place), predictor.outcome(i).get(place).expectedBps());
                }
            }
            rates.forEach((subflow, bps) -> links(subflow).forEach(link -> byLink.put(link, bps)));
            ToDoubleFunction<LinkLoad> spare =
                    link -> link.capacityBps() - byLink.get(link).stream().mapToDouble(bps -> bps).sum();

            byLink.keySet().forEach(link -> assertTrue(spare.applyAsDouble(link) > -1));
            rates.forEach((subflow, bps) -> assertTrue(bps == subflow.limitBps()
                    || bps < subflow.limitBps() && links(subflow).stream()
                    .anyMatch(link -> spare.applyAsDouble(link) < 1 && Collections.max(byLink.get(link)) < bps + 1)));
        }
    }

    @Test
    void changesCanBeCarriedOutAndGiveWhatWasPredicted() {
        Random random = new Random(2);
        int changes = 0;
        for (int network = 0; network < 100; network++) {
            scatter(random);
            Optimiser optimiser = run(STEPS / 10);
            for (int i = 0; i < transfers.size(); i++) {
                Transfer transfer = transfers.get(i);
                List<Route> routes = new ArrayList<>(Lists.transform(transfer.subflows(), ObservedSubflow::route));
                for (Change change : optimiser.changes(i)) {
                    ObservedSubflow subflow = transfer.subflows().get(change.subflow());
                    Route route = change.choice().route();
                    assertTrue(Double.isFinite(transfer.changeCost())
                            && subflow.freedom() != ObservedSubflow.Freedom.NONE);
                    assertTrue(change.kind() == Change.Kind.MOVE
                            || subflow.freedom() == ObservedSubflow.Freedom.COMMAND && subflow.limitBps() == ANY);
                    assertNotNull(routes.get(change.subflow()), "it has been closed");
                    assertTrue(topology.admits(route)
                            && topology.delayMs(route) <= topology.delayMs(subflow.route()) + BOUNDS.extraMs());
                    IntStream.rangeClosed(0, route.hops())
                            .forEach(hop -> assertEquals(route.inPort(hop).switchId(), route.outPort(hop).switchId()));
                    if (change.kind() == Change.Kind.OPEN) {
                        routes.add(route);
                    } else {
                        routes.set(change.subflow(), change.kind() == Change.Kind.MOVE ? route : null);
                    }
                    changes++;
                }
                routes.removeIf(Objects::isNull);
                assertTrue(!routes.isEmpty() && routes.size() <= transfer.subflows().size() + transfer.spareSubflows());
                assertEquals(HashMultiset.create(Lists.transform(optimiser.outcome(i), Choice::route)),
                        HashMultiset.create(routes));
            }
            assertTrue(utility(optimiser) >= utility(run(0)) - 1e-9);
        }
        assertTrue(changes > 100, "there were only " + changes);
    }

    @Test
    void aLargeLatticeComesNearTheBoundAndThenStays() {
        wire(Graphs.lattice(9, 9));
        UtilityBound bound = new UtilityBound(82);
        topology.edges().forEach(edge -> bound.addLink(Integer.parseInt(edge.link().src().switchId()),
                Integer.parseInt(edge.link().dst().switchId()), LINK_BPS));
        Random random = new Random(3);
        for (int i = 0; i < 200; i++) {
            int from = 1 + random.nextInt(81);
            int to = 1 + (from + random.nextInt(80)) % 81;
            connect(1, 4, route(from, to));
            bound.addDemand(new int[] {bound.addAccess(from, 1e9)}, new int[] {bound.addAccess(to, 1e9)}, 1, ANY);
        }
        Optimiser last = null;
        for (int pass = 0; pass < 4; pass++) {
            last = run(10 * STEPS);
            last.keepPrices();
            transfers.clear();
            for (int i = 0; i < 200; i++) {
                connect(1, 5 - last.outcome(i).size(), last.outcome(i).stream().map(Choice::route)
                        .toArray(Route[]::new));
            }
        }
        double share = Math.exp(utility(last) / 200) / bound.geometricMean();
        assertTrue(share > 0.95 && share < 1, "share " + share);
        int changes = IntStream.range(0, 200).mapToObj(last::changes).mapToInt(List::size).sum();
        assertTrue(changes < 20, changes + " changes");
    }

    @Test
    void aWeightBuysSubflows() {
        wire(Graphs.line(1));
        connect(3, 4, route(1, 2));
        connect(1, 4, route(1, 2));
        Optimiser optimiser = run(STEPS);
        assertEquals(3, bps(optimiser, 0) / bps(optimiser, 1), 1e-9);
    }

    @Test
    void whatDoesNotYieldIsServedFirst() {
        wire(Graphs.line(1));
        transfers.add(Transfer.of(List.of(ObservedSubflow.of(route(1, 2), Map.of(Direction.FORWARD, 20e6), 20e6, true,
                ObservedSubflow.Freedom.MOVE)), 1, 0, 0.01));
        connect(1, 0, route(1, 2));
        assertEquals(List.of(20e6, 5e6), List.of(bps(run(0), 0), bps(run(0), 1)));
    }

    @ParameterizedTest
    @CsvSource({"1,1", "2,3"})
    void bulkLeavesLowDelayTrafficAloneIfThereIsAnotherWay(int rows, int hops) {
        wire(Graphs.lattice(rows, 2));
        load.of(Graphs.link(1, 2), Direction.FORWARD).setCarriesLowDelay(true);
        IntStream.range(0, 4).forEach(i -> connect(1, 4, route(1, 2)));
        Optimiser optimiser = run(STEPS);
        for (int i = 0; i < 4; i++) {
            assertEquals(List.of(hops), Lists.transform(optimiser.outcome(i), choice -> choice.route().hops()));
        }
    }

    @Test
    void onlySoManyTransfersChangeAtOnce() {
        wire(Graphs.lattice(2, 2));
        IntStream.range(0, 3 * Bidding.MAX_CHANGED).forEach(i -> connect(1, 0, route(1, 4)));
        Optimiser optimiser = run(STEPS);
        long changed = IntStream.range(0, transfers.size()).filter(i -> !optimiser.changes(i).isEmpty()).count();
        assertTrue(optimiser.wasRationed(), changed + " have changed");
        assertEquals(Bidding.MAX_CHANGED, changed, 0.25 * Bidding.MAX_CHANGED);
    }

    private final class View implements NetworkView {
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
            return paths;
        }

        @Override
        public LoadModel load() {
            return load;
        }
    }
}
