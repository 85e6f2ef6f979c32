package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;

import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.scmptcp.engine.routing.NetworkView;

/**
 * Looks for moves, opens and closes that raise the sum of the logarithms of the transfers' rates.
 *
 * <p>It anneals: each trial changes one transfer in the model, with new paths chosen by link prices, and is kept if it
 * gains, or now and then if it loses a little. Every difference from the observed state has a cost, so the result is
 * the few changes that are worth making, and none if the state is good. It is a function of its input alone.
 */
public final class Search {
    private static final int TRIALS_PER_TRANSFER = 150;
    /** Even where there is no time for them. */
    private static final int MIN_TRIALS_PER_TRANSFER = 2;
    /** With fewer, a loss that was accepted might never be taken back, so none is. */
    private static final int MIN_TRIALS_TO_ANNEAL = 50;
    /** A link in a search for a path costs about as much as so many in a sharing. */
    private static final int STEPS_PER_EDGE = 8;
    private static final double START_TEMPERATURE = 0.02;
    private static final double NOISE = 1;
    private static final double HOP_PRICE = 0.03;
    private static final double MIN_WANTED_SHARE = 0.2;
    private static final double MAX_WANTED_SHARE = 1.5;
    private static final double MIN_GAIN = 1e-6;

    private enum Mutation { MOVE, MOVE_ALL, OPEN, CLOSE, UNDO }

    private static final List<Mutation> MUTATIONS = List.of(Mutation.MOVE, Mutation.MOVE, Mutation.MOVE, Mutation.MOVE,
            Mutation.MOVE_ALL, Mutation.OPEN, Mutation.OPEN, Mutation.CLOSE, Mutation.CLOSE, Mutation.UNDO);

    private final NetworkModel model;
    private final List<Arrangement> arrangements = new ArrayList<>();
    private final List<Arrangement> changeable;
    private final SplittableRandom random;
    private final int trials;
    private final boolean anneals;
    private final long stepsPerTrial;
    /** How many arrangements have had their first cost, which takes a search for the least delay. */
    private int costed;
    private int trial;
    private long pricedEdges;
    private double cost;
    private double score;
    private double bestScore;
    private List<List<Candidate>> best;

    /**
     * Makes a search, in time that grows only with the transfers' hops. It keeps to the network's present topology,
     * which must carry their routes, so its changes may be out of date.
     *
     * @param stepsPerTransfer about how many it may take
     * @param afterMoves whether flows have just been moved, and do not yet show in the links' counters
     */
    public Search(NetworkView network, DelayBounds bounds, List<Transfer> transfers, long seed, long stepsPerTransfer,
            boolean afterMoves) {
        random = new SplittableRandom(seed);
        model = new NetworkModel(network, bounds, transfers, afterMoves);
        transfers.forEach(transfer -> arrangements.add(new Arrangement(model, transfer)));
        changeable = arrangements.stream().filter(arrangement -> Double.isFinite(arrangement.transfer.changeCost()))
                .collect(toList());
        score = model.sharing.share();
        model.sharing.keep();
        keepAsBest();
        // The average trial prices about a quarter of the edges: some need no path, and a path search stops early.
        stepsPerTrial = 1 + model.sharing.steps() + STEPS_PER_EDGE * model.topology.edges().size() / 4;
        int each = (int) Longs.constrainToRange(
                stepsPerTransfer / stepsPerTrial, MIN_TRIALS_PER_TRANSFER, TRIALS_PER_TRANSFER);
        trials = each * changeable.size();
        anneals = each >= MIN_TRIALS_TO_ANNEAL;
    }

    /** Goes on for about so many steps, each a look at one link, and tells whether the search is over. */
    public boolean run(long steps) {
        long until = steps() + steps;
        for (; costed < changeable.size() && steps() < until; costed++) {
            double own = changeable.get(costed).cost();
            cost += own;
            score -= own;
            bestScore = score;
        }
        for (; trial < trials && steps() < until; trial++) {
            attempt(changeable.get(anneals ? random.nextInt(changeable.size()) : trial % changeable.size()));
        }
        return trial == trials;
    }

    public long steps() {
        return model.sharing.steps() + STEPS_PER_EDGE * (pricedEdges + model.searchedEdges());
    }

    /** An estimate. */
    public long stepsLeft() {
        return (trials - trial) * stepsPerTrial;
    }

    /** What to do, once the search is over. */
    public List<Change> changes() {
        IntStream.range(0, arrangements.size()).forEach(i -> arrangements.get(i).set(best.get(i)));
        model.sharing.share();
        model.sharing.keep();
        return IntStream.range(0, arrangements.size()).mapToObj(i -> arrangements.get(i).changes(i))
                .flatMap(List::stream)
                .collect(toList());
    }

    private void attempt(Arrangement arrangement) {
        List<Candidate> before = arrangement.candidates();
        List<Candidate> after = mutate(arrangement);
        if (after.equals(before)) {
            return;
        }
        double costBefore = arrangement.cost();
        arrangement.set(after);
        double newCost = cost - costBefore + arrangement.cost();
        double newScore = model.sharing.share() - newCost;
        double temperature = anneals ? START_TEMPERATURE * Math.max(0, 1 - 1.25 * trial / trials) : 0;
        if (newScore >= score + temperature * Math.log(random.nextDouble())) {
            cost = newCost;
            score = newScore;
            model.sharing.keep();
            if (score > bestScore + MIN_GAIN) {
                keepAsBest();
            }
        } else {
            arrangement.set(before);
        }
    }

    private void keepAsBest() {
        bestScore = score;
        best = arrangements.stream().map(Arrangement::candidates).collect(toList());
    }

    /**
     * The arrangement's candidates with one change, at random. They are the present ones if its hosts could not follow.
     */
    private List<Candidate> mutate(Arrangement arrangement) {
        List<Candidate> candidates = new ArrayList<>(arrangement.candidates());
        Candidate picked = candidates.get(random.nextInt(candidates.size()));
        switch (MUTATIONS.get(random.nextInt(MUTATIONS.size()))) {
            case UNDO:
                return arrangement.observed;
            case CLOSE:
                candidates.remove(picked);
                return arrangement.allows(candidates) ? candidates : arrangement.candidates();
            case OPEN:
                candidates.add(new Candidate(picked.subflow, true, List.of()));
                if (!arrangement.allows(candidates)) {
                    return arrangement.candidates();
                }
                candidates.set(candidates.size() - 1,
                        arrangement.cheapest(picked.subflow, true, arrangement.candidates(), prices(arrangement)));
                return candidates;
            case MOVE_ALL:
                return reroute(arrangement, arrangement.candidates());
            default:
                return reroute(arrangement, List.of(picked));
        }
    }

    private List<Candidate> reroute(Arrangement arrangement, List<Candidate> leaving) {
        List<Candidate> candidates = new ArrayList<>(arrangement.candidates());
        List<Candidate> staying = new ArrayList<>(candidates);
        staying.removeAll(leaving);
        ToDoubleFunction<Resource> prices = prices(arrangement);
        // Counting its own rate as spare, a candidate keeps what is good of its path. Otherwise it looks afield.
        int credit = random.nextInt(2);
        leaving.forEach(candidate -> candidate.leave(credit));
        candidates.replaceAll(candidate -> leaving.contains(candidate)
                ? arrangement.cheapest(candidate.subflow, candidate.added, staying, prices) : candidate);
        leaving.forEach(candidate -> candidate.leave(-credit));
        return candidates;
    }

    /** The rate that a candidate will get is not known before its path is, so each trial guesses anew. */
    private ToDoubleFunction<Resource> prices(Arrangement arrangement) {
        double userBps = arrangement.bps();
        double wantedBps = userBps * random.nextDouble(MIN_WANTED_SHARE, MAX_WANTED_SHARE);
        double hopPrice = HOP_PRICE * random.nextDouble(0.1, 2);
        double noise = NOISE * random.nextDouble();
        // Flows that fill several links in a row lose to a newcomer only once. A power lets the dearest link decide.
        boolean byDearest = random.nextBoolean();
        return resource -> {
            pricedEdges++;
            double price = resource.price(wantedBps) * userBps;
            return (hopPrice + (byDearest ? price * price * price * price : price)) * (1 + noise * random.nextDouble());
        };
    }
}
