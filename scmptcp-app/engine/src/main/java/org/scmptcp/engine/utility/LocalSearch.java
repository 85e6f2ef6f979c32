package org.scmptcp.engine.utility;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Tries single changes, and keeps those that a whole {@link MaxMinSharing} shows to gain, or now and then to lose a
 * little. Prices cannot see which few flows meet on a link, so on a small network this finds the last per cent, and
 * it takes back the changes that gain nothing. On a large one, few trials can be afforded, and they matter less.
 */
final class LocalSearch {
    private static final int TRIALS_PER_TRANSFER = 150;
    /** With fewer, a loss that was accepted might never be taken back, so none is. */
    private static final int MIN_TRIALS_TO_ANNEAL = 50;
    private static final double START_TEMPERATURE = 0.01;
    private static final double MIN_WANTED_SHARE = 0.2;
    private static final double WANTED_SHARES = 1.3;
    private static final double HOP_PRICE = 0.03;

    private enum Mutation { MOVE, SWAP, OPEN, CLOSE, RESTORE, UNDO }

    private static final List<Mutation> MUTATIONS = List.of(Mutation.MOVE, Mutation.MOVE, Mutation.MOVE, Mutation.MOVE,
            Mutation.SWAP, Mutation.OPEN, Mutation.OPEN, Mutation.CLOSE, Mutation.CLOSE, Mutation.RESTORE,
            Mutation.UNDO);

    private final NetworkModel model;
    private final MaxMinSharing sharing;
    private final Market market;
    private final PathFinder finder;
    private final List<Arrangement> changeable;
    private final Random random;
    private final Runnable onShared;
    /** These are of the last sharing that was accepted. */
    private final double[] loadBps;
    private final double[] worth;
    private final int[] flows;
    private double score;
    private int trials;
    private int trial;
    private boolean anneals;

    /** The last argument is told of each sharing that is accepted. */
    LocalSearch(NetworkModel model, MaxMinSharing sharing, Market market, PathFinder finder,
            List<Arrangement> changeable, Random random, Runnable onShared) {
        this.model = model;
        this.sharing = sharing;
        this.market = market;
        this.finder = finder;
        this.changeable = changeable;
        this.random = random;
        this.onShared = onShared;
        loadBps = new double[sharing.loadBps.length];
        worth = new double[loadBps.length];
        flows = new int[loadBps.length];
    }

    /** Goes on from the last sharing, with at most so many trials. */
    void begin(long affordable) {
        trials = (int) Math.min(affordable, (long) TRIALS_PER_TRANSFER * changeable.size());
        trial = 0;
        anneals = trials >= (long) MIN_TRIALS_TO_ANNEAL * changeable.size();
        accept();
        next();
    }

    private void next() {
        if (trial++ < trials) {
            model.agenda.then(() -> attempt(pick(changeable)));
            model.agenda.then(this::next);
        }
    }

    private void attempt(Arrangement arrangement) {
        List<Candidate> before = arrangement.candidates;
        List<Candidate> after = mutate(arrangement);
        if (Double.isFinite(arrangement.cost(after, loadBps))
                && (after.size() != before.size() || !after.containsAll(before))) {
            arrangement.candidates = after;
            sharing.share();
            model.agenda.then(() -> {
                double temperature = anneals ? START_TEMPERATURE * Math.max(0, 1 - 1.25 * trial / trials) : 0;
                if (sharing.score >= score + temperature * Math.log(random.nextDouble())) {
                    accept();
                } else {
                    arrangement.candidates = before;
                }
            });
        }
    }

    private void accept() {
        score = sharing.score;
        System.arraycopy(sharing.loadBps, 0, loadBps, 0, loadBps.length);
        Arrays.fill(worth, 0);
        Arrays.fill(flows, 0);
        onShared.run();
        model.agenda.forEach(model.arrangements.size(), i -> {
            Arrangement each = model.arrangements.get(i);
            double its = each.weight / each.bps();
            for (Candidate candidate : each.candidates) {
                candidate.plannedBps = candidate.bps;
                for (int resource : candidate.resources) {
                    worth[resource] += its;
                    flows[resource]++;
                }
                model.agenda.spend(candidate.resources.length);
            }
        });
    }

    private List<Candidate> mutate(Arrangement arrangement) {
        Candidate picked = pick(arrangement.candidates);
        Lane lane = pick(arrangement.lanes);
        boolean elastic = picked.lane.isElastic() && lane.isElastic() && lane.isMovable();
        Mutation mutation = pick(MUTATIONS);
        if (mutation == Mutation.UNDO) {
            return arrangement.observed;
        } else if (mutation == Mutation.RESTORE) {
            Candidate earlier = pick(picked.lane.observed);
            return arrangement.candidates.contains(earlier)
                    ? arrangement.candidates : arrangement.replacing(picked, earlier);
        } else if (mutation == Mutation.MOVE || !elastic) {
            return picked.lane.isMovable() ? rerouted(arrangement, picked.lane, picked) : arrangement.candidates;
        }
        return mutation == Mutation.CLOSE ? arrangement.replacing(picked, null)
                : rerouted(arrangement, lane, mutation == Mutation.SWAP ? picked : null);
    }

    /** The rate that a candidate will get is not known before its path is, so each trial guesses anew. */
    private List<Candidate> rerouted(Arrangement arrangement, Lane lane, Candidate leaving) {
        double ownWorth = arrangement.weight / arrangement.plannedBps();
        double wantedBps = arrangement.plannedBps() * (MIN_WANTED_SHARE + WANTED_SHARES * random.nextDouble());
        double hopPrice = HOP_PRICE * (0.1 + 2 * random.nextDouble());
        double noise = random.nextDouble();
        // Counting its own rate as spare, a candidate keeps what is good of its path. Otherwise it looks afield.
        Candidate credited = random.nextBoolean() ? leaving : null;
        boolean byMarket = random.nextBoolean();
        // Flows that fill several links in a row lose to a newcomer only once. A power lets the dearest link decide.
        boolean byDearest = !byMarket && random.nextBoolean();
        return arrangement.replacing(leaving, finder.cheapest(arrangement, lane, leaving, resource -> {
            double spareBps = model.capacityBps[resource] - loadBps[resource]
                    + (credited != null && Ints.contains(credited.resources, resource) ? credited.plannedBps : 0);
            double price = (byMarket ? market.price[resource] : meanWorth(resource))
                    * Math.max(0, 1 - spareBps / wantedBps) / ownWorth;
            return (hopPrice + (byDearest ? price * price * price * price : price)) * (1 + noise * random.nextDouble());
        }, loadBps));
    }

    /** What one more bit a second is worth to the flows on a resource, on average. */
    private double meanWorth(int resource) {
        return flows[resource] == 0 ? 1 / model.capacityBps[resource] : worth[resource] / flows[resource];
    }

    private <T> T pick(List<T> some) {
        return some.get(random.nextInt(some.size()));
    }
}
