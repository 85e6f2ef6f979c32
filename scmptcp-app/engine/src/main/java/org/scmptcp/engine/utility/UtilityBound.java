package org.scmptcp.engine.utility;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Proves how high the weighted geometric mean of some demands' rates can be at most, however they are routed.
 *
 * <p>Any prices of the links give such a proof. Let each demand buy the rate that it likes best on its cheapest path.
 * No routing that fits has a greater utility than what the demands then keep, plus the price of all capacity. To make
 * that tight, the prices are raised where more is bought than there is, and lowered elsewhere.
 *
 * <p>It keeps a tree for each node at which a demand may end, and searches for each {@value #ROUNDS} times.
 */
public final class UtilityBound {
    private static final int ROUNDS = 300;
    /** A small network can afford more rounds: as many as look at so many links in all. */
    private static final long MIN_WORK = 30_000_000;
    private static final int MAX_ROUNDS = 5000;
    /** The prices waver by about a step, so the steps shrink, and the last rounds' prices are averaged. */
    private static final double FIRST_STEP = 0.4;
    private static final double LAST_STEP_TIMES_ROUNDS = 5;
    private static final double AVERAGED_SHARE = 0.25;
    /** In capacities. A price that is far too low must not overshoot. */
    private static final double MAX_PURCHASE = 4;
    /** In utility for a whole link. From here an unused link's price can still recover. */
    private static final double MIN_WORTH = 1e-5;

    private final int nodes;
    private final List<Integer> from = new ArrayList<>();
    private final List<Integer> to = new ArrayList<>();
    private final List<Double> capacities = new ArrayList<>();
    private final List<Demand> demands = new ArrayList<>();

    /** Begins a network whose nodes are numbered from 0. */
    public UtilityBound(int nodes) {
        this.nodes = nodes;
    }

    /** Adds one direction of a link between two nodes. All rates are in one unit, which may be any. */
    public void addLink(int fromNode, int toNode, double capacity) {
        checkArgument(capacity > 0 && Double.isFinite(capacity), "a capacity must be positive, not %s", capacity);
        from.add(fromNode);
        to.add(toNode);
        capacities.add(capacity);
    }

    /** Adds one direction of a host's link at a node, and returns its number. Demands may share it. */
    public int addAccess(int node, double capacity) {
        addLink(node, node, capacity);
        return capacities.size() - 1;
    }

    /** Adds a demand that may go from any of some access links to any of some others. Its limit may be infinite. */
    public void addDemand(int[] entries, int[] exits, double weight, double limit) {
        demands.add(new Demand(entries.clone(), exits.clone(), weight, limit));
    }

    /** The bound. It is 0 if there is no demand, or if one has no path. */
    public double geometricMean() {
        if (demands.isEmpty() || demands.stream().anyMatch(each -> each.entries.length * each.exits.length == 0)) {
            return 0;
        }
        return Math.exp(new Market().utility() / demands.stream().mapToDouble(demand -> demand.weight).sum());
    }

    private static final class Demand {
        final int[] entries;
        final int[] exits;
        final double weight;
        final double limit;

        Demand(int[] entries, int[] exits, double weight, double limit) {
            this.entries = entries;
            this.exits = exits;
            this.weight = weight;
            this.limit = limit;
        }
    }

    private final class Market {
        private final double[] capacity = Doubles.toArray(capacities);
        private final double[] price = new double[capacity.length];
        private final double[] bought = new double[capacity.length];
        private final Graph graph = new Graph(nodes, Ints.toArray(from), Ints.toArray(to),
                IntStream.range(0, capacity.length).filter(link -> !from.get(link).equals(to.get(link))).toArray());
        private final Map<Integer, Graph.Tree> trees = new LinkedHashMap<>();
        private final ListMultimap<Integer, Demand> byTarget = MultimapBuilder.hashKeys().arrayListValues().build();
        /** Those of the path that was last found. */
        private int entry;
        private int exit;

        double utility() {
            for (Demand demand : demands) {
                Arrays.stream(demand.exits)
                        .forEach(each -> trees.computeIfAbsent(graph.to[each], key -> graph.new Tree()));
                byTarget.put(graph.to[demand.exits[0]], demand);
            }
            double worth = demands.stream().mapToDouble(demand -> demand.weight).sum() / capacity.length;
            Arrays.setAll(price, link -> worth / capacity[link]);
            searchAll();
            if (demands.stream().anyMatch(demand -> Double.isInfinite(cheapest(demand)))) {
                return Double.NEGATIVE_INFINITY;
            }
            settle(Ints.constrainToRange((int) (MIN_WORK / trees.size() / capacity.length), ROUNDS, MAX_ROUNDS));
            searchAll();
            return demands.stream().mapToDouble(this::kept).sum()
                    + IntStream.range(0, price.length).mapToDouble(link -> price[link] * capacity[link]).sum();
        }

        private void settle(int rounds) {
            List<Integer> targets = new ArrayList<>(trees.keySet());
            Random random = new Random(0);
            double[] sums = new double[price.length];
            int averaged = (int) (rounds * AVERAGED_SHARE);
            for (int round = 0; round < rounds; round++) {
                double step =
                        FIRST_STEP * Math.pow(LAST_STEP_TIMES_ROUNDS / rounds / FIRST_STEP, (double) round / rounds);
                Collections.shuffle(targets, random);
                Arrays.fill(bought, 0);
                for (int target : targets) {
                    graph.search(target, price, 0, trees.get(target));
                    byTarget.get(target).forEach(demand -> buy(demand, step));
                }
                for (int link = 0; link < price.length; link++) {
                    double now = price[link];
                    price[link] = Math.max(now * Math.exp(-step), MIN_WORTH / capacity[link]);
                    sums[link] += round < rounds - averaged ? 0 : Math.sqrt(now * price[link]);
                }
            }
            Arrays.setAll(price, link -> sums[link] / averaged);
        }

        private void searchAll() {
            trees.forEach((target, tree) -> graph.search(target, price, 0, tree));
        }

        private double cheapest(Demand demand) {
            double least = Double.POSITIVE_INFINITY;
            for (int last : demand.exits) {
                double[] cost = trees.get(graph.to[last]).cost;
                for (int first : demand.entries) {
                    double total = price[first] + cost[graph.to[first]] + price[last];
                    if (total < least) {
                        least = total;
                        entry = first;
                        exit = last;
                    }
                }
            }
            return least;
        }

        private double kept(Demand demand) {
            double cost = cheapest(demand);
            double rate = Math.min(demand.limit, demand.weight / cost);
            return demand.weight * Math.log(rate) - rate * cost;
        }

        private void buy(Demand demand, double step) {
            double rate = Math.min(demand.limit, demand.weight / cheapest(demand));
            int[] next = trees.get(graph.to[exit]).next;
            raise(entry, rate, step);
            raise(exit, rate, step);
            for (int link = next[graph.to[entry]]; link != Graph.NO_LINK; link = next[graph.to[link]]) {
                raise(link, rate, step);
            }
        }

        private void raise(int link, double rate, double step) {
            double share = Math.min(rate / capacity[link], MAX_PURCHASE / step - bought[link]);
            bought[link] += share;
            price[link] *= Math.exp(step * share);
        }
    }
}
