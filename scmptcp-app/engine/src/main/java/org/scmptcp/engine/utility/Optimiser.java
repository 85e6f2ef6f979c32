package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.Agenda;

/**
 * Looks for the moves, opens and closes that raise the weighted sum of the logarithms of all transfers' rates.
 *
 * <p>In each round, every transfer has a turn of {@link Bidding}, and the {@link Market} then corrects its prices.
 * {@link MaxMinSharing} judges the outcome, and {@link LocalSearch} improves the best. Every difference from the
 * observed state has a cost, so the result is the changes that are worth making, and none if the state is good. It
 * depends only on the input and the links' last prices.
 */
public final class Optimiser {
    /** The first rounds keep the rates as they are, and begin with only the changes that gain much. */
    private static final int CAREFUL_ROUNDS = 8;
    private static final double FIRST_MARGIN = 0.2;
    private static final double MARGIN_STEP = 0.4;
    private static final double CAREFUL_STEEPNESS = 6;
    /** The others begin with levels at which connections would have about so many subflows, which fit links better. */
    private static final int BOLD_ROUNDS = 20;
    private static final double WANTED_SUBFLOWS = 3.5;
    private static final int ROUNDS_TO_WIDEN = 2;
    /** Flows pass each other easily while a link's cost rises gently, and fit closely once it rises steeply. */
    private static final double FIRST_STEEPNESS = 3;
    private static final double LAST_STEEPNESS = 15;
    /** Even where there are no steps for them. */
    private static final int MIN_ROUNDS = 4;
    private static final double MIN_GAIN = 1e-6;
    private static final long MAX_LOCAL_STEPS = 50_000_000;
    private static final int STEPS_PER_HOP = 25;
    private static final int STEPS_PER_SUBFLOW = 300;

    private final NetworkModel model;
    private final Agenda agenda;
    private final Random random;
    private final long maxSteps;
    /** By the transfers' numbers, with null for one that is left out. */
    private final List<Arrangement> byNumber = new ArrayList<>();
    private final List<Arrangement> changeable = new ArrayList<>();
    private MaxMinSharing sharing;
    private Market market;
    private PathFinder finder;
    private Bidding bidding;
    private double bestScore = Double.NEGATIVE_INFINITY;
    private long sharingSteps;
    private long roundSteps;
    private double usualBps;
    private int subflows;
    private double wantedSubflows;

    /**
     * Makes a run that is yet to begin. It keeps to the network's present topology, so its changes may be out of date.
     *
     * @param count of the transfers, each of which is asked for by its number when its turn comes. One that is absent,
     *     or whose route is not in the topology, counts like any other traffic.
     * @param maxSteps about how many it may take. With 0, it only predicts the rates.
     */
    public Optimiser(NetworkView network, DelayBounds bounds, int count, IntFunction<Optional<Transfer>> transfers,
            long maxSteps, long seed) {
        model = new NetworkModel(network, bounds);
        agenda = model.agenda;
        random = new Random(seed);
        this.maxSteps = maxSteps;
        agenda.forEach(count, number -> byNumber.add(transfers.apply(number).map(this::arrange).orElse(null)));
        agenda.then(model::close);
        agenda.then(() -> {
            sharing = new MaxMinSharing(model);
            judge();
            if (maxSteps > 0 && !model.arrangements.isEmpty()) {
                agenda.then(this::optimise);
            }
        });
    }

    /** Goes on for about so many steps, and tells whether the run is over. */
    public boolean run(long steps) {
        return agenda.run(steps);
    }

    public long steps() {
        return agenda.steps();
    }

    /** Tells whether the run had more to change than one should, so that another would find more. */
    public boolean wasRationed() {
        return bidding != null && bidding.hasRationed();
    }

    /**
     * Gives the links its prices once it is over, for the next run and for those who ask. With no traffic, they are 0.
     */
    public void keepPrices() {
        for (int resource = 0; resource < model.links.size(); resource++) {
            model.links.get(resource).setPrice(market == null ? 0 : market.price[resource]);
        }
    }

    /** What to do to a transfer, once the run is over. */
    public List<Change> changes(int number) {
        return byNumber.get(number) == null ? List.of() : byNumber.get(number).changes();
    }

    /** The routes and predicted rates of all the subflows that a transfer then has. */
    public List<Choice> outcome(int number) {
        return byNumber.get(number) == null ? List.of()
                : byNumber.get(number).candidates.stream().map(each -> each.lane.choice(each)).collect(toList());
    }

    private Arrangement arrange(Transfer transfer) {
        List<int[]> edges = new ArrayList<>();
        for (ObservedSubflow subflow : transfer.subflows()) {
            Route route = subflow.route();
            int[] numbers = new int[route.hops()];
            Arrays.setAll(numbers, hop -> model.topology.edge(route.links().get(hop)).map(Edge::index).orElse(-1));
            agenda.spend(STEPS_PER_SUBFLOW + STEPS_PER_HOP * numbers.length);
            if (Ints.contains(numbers, -1) || model.topology.indexOf(route.source()) < 0
                    || model.topology.indexOf(route.target()) < 0) {
                return null;
            }
            edges.add(numbers);
        }
        Arrangement arrangement = new Arrangement(model, transfer, edges);
        model.add(arrangement);
        subflows += edges.size();
        wantedSubflows += Math.max(edges.size(), Math.min(WANTED_SUBFLOWS, arrangement.maxSubflows));
        if (arrangement.isChangeable()) {
            changeable.add(arrangement);
        }
        return arrangement;
    }

    private void optimise() {
        market = new Market(model);
        finder = new PathFinder(model, market);
        bidding = new Bidding(model, market, finder);
        market.open(sharing);
        agenda.forEach(model.arrangements.size(), i -> usualBps += model.arrangements.get(i).bps() / subflows);
        careful(0);
        agenda.then(() -> {
            int rounds = (int) Math.min(BOLD_ROUNDS, (maxSteps - steps()) / roundSteps);
            if (rounds >= 2 * MIN_ROUNDS) {
                market.scaleLevels(subflows / wantedSubflows);
                IntStream.range(0, rounds).forEach(i ->
                        round(steepness(i, rounds), 0, i >= ROUNDS_TO_WIDEN));
            }
        });
        returnToBest();
        agenda.then(() -> new LocalSearch(model, sharing, market, finder, changeable, random, this::keepIfBest)
                .begin(Longs.constrainToRange(maxSteps - steps(), 0, MAX_LOCAL_STEPS) / sharingSteps));
        returnToBest();
    }

    private void careful(int done) {
        round(CAREFUL_STEEPNESS, FIRST_MARGIN * Math.pow(MARGIN_STEP, done), true);
        agenda.then(() -> {
            if (done + 1 < CAREFUL_ROUNDS && (done + 1 < MIN_ROUNDS || steps() + roundSteps < maxSteps)) {
                careful(done + 1);
            }
        });
    }

    private static double steepness(int round, int rounds) {
        return FIRST_STEEPNESS * Math.pow(LAST_STEEPNESS / FIRST_STEEPNESS, round / (rounds - 1.0));
    }

    private void round(double steepness, double margin, boolean levelsMove) {
        List<Arrangement> all = model.arrangements;
        agenda.then(() -> {
            long before = steps();
            finder.beginRound(usualBps);
            market.beginRound(steepness);
            model.shuffle(random);
            agenda.forEach(all.size(), i -> bidding.turn(all.get(i), margin));
            market.endRound(levelsMove);
            judge();
            agenda.then(() -> roundSteps = steps() - before);
        });
    }

    private void judge() {
        agenda.then(() -> {
            long before = steps();
            sharing.share();
            agenda.then(() -> {
                sharingSteps = 1 + steps() - before;
                keepIfBest();
            });
        });
    }

    private void keepIfBest() {
        if (sharing.score > bestScore + MIN_GAIN) {
            bestScore = sharing.score;
            agenda.forEach(changeable.size(), i -> changeable.get(i).best = changeable.get(i).candidates);
        }
    }

    private void returnToBest() {
        agenda.forEach(changeable.size(), i -> changeable.get(i).candidates = changeable.get(i).best);
        judge();
    }
}
