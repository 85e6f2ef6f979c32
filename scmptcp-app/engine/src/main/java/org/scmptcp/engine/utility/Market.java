package org.scmptcp.engine.utility;

import com.google.common.primitives.Doubles;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Each resource's price, level and planned load.
 *
 * <p>The price is the utility that one more bit a second there would be worth. It rises while more is planned than
 * fits. The level is the rate that TCP is to leave each subflow there, since it shares by subflows whatever their
 * connections. It rises while those subflows are worth more than their paths cost. So a connection that is worth a
 * higher rate than its neighbours gets it by having more subflows.
 */
final class Market {
    /** In the utility of a mean transfer, for a whole link. An idle link's price keeps paths short, and can recover. */
    private static final double MIN_WORTH = 0.02;
    private static final double PRICE_STEP = 0.3;
    private static final double MAX_PRESSURE = 2;
    private static final double MAX_LEVEL_STEP = 0.7;
    /** In subflows. The level of a link that holds back few moves slowly. */
    private static final double LEVEL_INERTIA = 0.5;
    private static final double MAX_EXPONENT = 30;
    private static final double FULL = 0.95;
    private static final int STEPS_PER_RESOURCE = 15;

    final double[] price;
    final double[] loadBps;
    /** The price, multiplied by how far the planned load is from the capacity: the cost of one more bit just now. */
    final double[] marginal;

    private final NetworkModel model;
    private final double[] capacityBps;
    private final double[] levelBps;
    /** The price over the fourth power of the level. A subflow's rate is mostly that of its lowest dear links. */
    private final double[] hold;
    /** How much of its subflows' holding back is each resource's, and by what logarithm they would like it higher. */
    private final double[] votes;
    private final double[] wish;
    private double minWorth;
    /** By how much the logarithm of the marginal cost grows from an empty link to a full one. */
    private double steepness;

    Market(NetworkModel model) {
        this.model = model;
        capacityBps = model.capacityBps;
        price = new double[capacityBps.length];
        loadBps = new double[price.length];
        marginal = new double[price.length];
        levelBps = new double[price.length];
        hold = new double[price.length];
        votes = new double[price.length];
        wish = new double[price.length];
    }

    /** Begins with the last sharing's rates, and with prices between those that they suggest and the last run's. */
    void open(MaxMinSharing sharing) {
        List<Arrangement> all = model.arrangements;
        model.agenda.forEach(all.size(), i -> {
            Arrangement each = all.get(i);
            minWorth += MIN_WORTH * each.weight / all.size();
            each.candidates.forEach(candidate -> suggest(candidate, each.weight / each.bps(), sharing.loadBps));
        });
        forEachResource(resource -> {
            double suggested = Math.max(price[resource], minWorth) / capacityBps[resource];
            double last = model.links.get(resource).price();
            price[resource] = last > 0 ? Math.sqrt(suggested * last) : suggested;
            loadBps[resource] = sharing.loadBps[resource];
        });
        model.agenda.forEach(all.size(), i -> all.get(i).candidates.forEach(candidate -> {
            candidate.plannedBps = candidate.bps;
            if (candidate.bps < candidate.limitBps) {
                vote(candidate, price, Math.log(candidate.bps));
            }
        }));
        forEachResource(resource -> {
            levelBps[resource] = votes[resource] > 0
                    ? Math.exp(wish[resource] / votes[resource]) : capacityBps[resource];
            votes[resource] = 0;
            wish[resource] = 0;
        });
    }

    /** Spreads what a subflow's rate is worth over the full links on its way. */
    private void suggest(Candidate candidate, double worth, double[] sharedBps) {
        int full = 0;
        for (int resource : candidate.resources) {
            full += sharedBps[resource] > FULL * capacityBps[resource] ? 1 : 0;
        }
        for (int resource : candidate.resources) {
            price[resource] += sharedBps[resource] > FULL * capacityBps[resource] ? worth * candidate.bps / full : 0;
        }
        model.agenda.spend(2L * candidate.resources.length);
    }

    void scaleLevels(double factor) {
        forEachResource(resource -> levelBps[resource] *= factor);
    }

    void beginRound(double newSteepness) {
        steepness = newSteepness;
        forEachResource(resource -> {
            double square = levelBps[resource] * levelBps[resource];
            hold[resource] = price[resource] / (square * square);
            marginal[resource] = price[resource] * Math.exp(pressure(resource));
        });
    }

    void endRound(boolean levelsMove) {
        forEachResource(resource -> {
            price[resource] = Math.max(minWorth / capacityBps[resource], price[resource]
                    * Math.exp(PRICE_STEP * Doubles.constrainToRange(pressure(resource), -MAX_PRESSURE, MAX_PRESSURE)));
            double step = wish[resource] / (votes[resource] + LEVEL_INERTIA);
            levelBps[resource] *= levelsMove
                    ? Math.exp(Doubles.constrainToRange(step, -MAX_LEVEL_STEP, MAX_LEVEL_STEP)) : 1;
            votes[resource] = 0;
            wish[resource] = 0;
        });
    }

    private void forEachResource(IntConsumer task) {
        model.agenda.forEach(price.length, resource -> {
            task.accept(resource);
            model.agenda.spend(STEPS_PER_RESOURCE);
        });
    }

    private double pressure(int resource) {
        return Math.min(MAX_EXPONENT, steepness * (loadBps[resource] / capacityBps[resource] - 1));
    }

    /** Adds to the planned load along a candidate's path, or takes from it. */
    void plan(Candidate candidate, double moreBps) {
        for (int resource : candidate.resources) {
            loadBps[resource] += moreBps;
            double exponent = steepness * moreBps / capacityBps[resource];
            // Most flows are small beside their links, and the series is several times as quick.
            marginal[resource] = Math.abs(exponent) < 0.1 ? marginal[resource] * (1 + exponent * meanGrowth(exponent))
                    : price[resource] * Math.exp(pressure(resource));
        }
        model.agenda.spend(2L * candidate.resources.length);
    }

    /** The rate that the levels on its path give a candidate. */
    double rateBps(Candidate candidate) {
        if (candidate.lane.like.unyielding()) {
            return candidate.limitBps;
        }
        double prices = 0;
        double holds = 0;
        double mostBps = candidate.limitBps;
        for (int resource : candidate.resources) {
            prices += price[resource];
            holds += hold[resource];
            mostBps = capacityBps[resource] < mostBps ? capacityBps[resource] : mostBps;
        }
        model.agenda.spend(candidate.resources.length);
        return Math.min(mostBps, Math.sqrt(Math.sqrt(prices / holds)));
    }

    /** What it costs to add a rate to the planned load along a candidate's path. */
    double cost(Candidate candidate, double bps) {
        double sum = 0;
        for (int resource : candidate.resources) {
            sum += unitCost(resource, bps);
        }
        model.agenda.spend(candidate.resources.length);
        return sum * bps;
    }

    /** The same for each bit a second on one resource. */
    double unitCost(int resource, double bps) {
        return marginal[resource] * meanGrowth(steepness * bps / capacityBps[resource]);
    }

    /** About (exp(z) - 1) / z. It falls short for a flow that fills much of a link, which would else find none. */
    private static double meanGrowth(double z) {
        return 1 + z * (1.0 / 2 + z * (1.0 / 6 + z * (1.0 / 24 + z * (1.0 / 120))));
    }

    /** Tells the links that hold a candidate back how its worth for each bit a second compares with its price. */
    void review(Candidate candidate, double worth) {
        if (candidate.plannedBps < candidate.limitBps) {
            // About what the prices will be in the next round.
            double prices = 0;
            for (int resource : candidate.resources) {
                prices += price[resource] + PRICE_STEP * (marginal[resource] - price[resource]);
            }
            vote(candidate, hold, Math.log(worth / prices));
        }
    }

    private void vote(Candidate candidate, double[] parts, double logarithm) {
        double whole = 0;
        for (int resource : candidate.resources) {
            whole += parts[resource];
        }
        double each = 1 / whole;
        for (int resource : candidate.resources) {
            votes[resource] += parts[resource] * each;
            wish[resource] += parts[resource] * each * logarithm;
        }
        model.agenda.spend(2L * candidate.resources.length);
    }
}
