package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.topology.Edge;

/**
 * Looks for moves, opens and closes that raise the sum of the logarithms of the transfers' rates.
 *
 * <p>It anneals: each trial changes one transfer in the model, with new paths chosen by link prices, and is kept if it
 * gains, or now and then if it loses a little. Every difference from the observed state has a cost, so the result is
 * the few changes that are worth making, and none if the state is good. It is a function of its input alone.
 */
public final class Search {
    private static final int TRIALS_PER_TRANSFER = 150;
    private static final double START_TEMPERATURE = 0.02;
    private static final double NOISE = 1;
    private static final double HOP_PRICE = 0.05;
    private static final double MIN_GAIN = 1e-6;

    private final Model model;
    private final List<Bundle> bundles = new ArrayList<>();
    private final List<Bundle> changeable;
    private final SplittableRandom random = new SplittableRandom(0);
    private final int trials;
    private final double startScore;
    private int trial;
    private long pricedEdges;
    private double cost;
    private double score;
    private double bestScore;
    private List<List<Leg>> best;

    /** The transfers' routes must be in the network's topology, which must not change while the search runs. */
    public Search(NetworkView network, DelayBounds bounds, List<Transfer> transfers) {
        model = new Model(network, bounds, transfers);
        transfers.forEach(transfer -> bundles.add(new Bundle(model, transfer)));
        changeable = bundles.stream().filter(bundle -> Double.isFinite(bundle.transfer.changeCost())).collect(toList());
        trials = TRIALS_PER_TRANSFER * changeable.size();
        cost = changeable.stream().mapToDouble(Bundle::cost).sum();
        score = model.sharing.share() - cost;
        startScore = score;
        keepAsBest();
    }

    /** Goes on for about so many steps, each a look at one link, and tells whether the search is over. */
    public boolean run(long steps) {
        for (long until = steps() + steps; trial < trials && steps() < until; trial++) {
            attempt(changeable.get(random.nextInt(changeable.size())));
        }
        return trial == trials;
    }

    /** The predicted gain in utility, less the costs of the changes. */
    public double gain() {
        return bestScore - startScore;
    }

    /** What to do, once the search is over. */
    public List<Change> changes() {
        IntStream.range(0, bundles.size()).forEach(i -> bundles.get(i).set(best.get(i)));
        model.sharing.share();
        return IntStream.range(0, bundles.size()).mapToObj(i -> bundles.get(i).changes(i)).flatMap(List::stream)
                .collect(toList());
    }

    private long steps() {
        return model.sharing.steps() + pricedEdges;
    }

    private void attempt(Bundle bundle) {
        List<Leg> before = bundle.legs();
        double costBefore = bundle.cost();
        if (!mutate(bundle) || bundle.legs().equals(before)) {
            bundle.set(before);
            return;
        }
        double newCost = cost - costBefore + bundle.cost();
        double newScore = model.sharing.share() - newCost;
        double temperature = START_TEMPERATURE * Math.max(0, 1 - 1.25 * trial / trials);
        if (newScore >= score + temperature * Math.log(random.nextDouble())) {
            cost = newCost;
            score = newScore;
            if (score > bestScore + MIN_GAIN) {
                keepAsBest();
            }
        } else {
            bundle.set(before);
            model.sharing.share();
        }
    }

    private void keepAsBest() {
        bestScore = score;
        best = bundles.stream().map(Bundle::legs).collect(toList());
    }

    /** Changes a bundle's legs at random, and tells whether its hosts could follow. */
    private boolean mutate(Bundle bundle) {
        List<Leg> legs = new ArrayList<>(bundle.legs());
        Leg picked = legs.get(random.nextInt(legs.size()));
        int kind = random.nextInt(10);
        if (kind == 0) {
            legs = bundle.observed;
        } else if (kind <= 2) {
            legs.remove(picked);
        } else if (kind <= 4) {
            legs.add(new Leg(picked.lane, true, List.of()));
            if (!bundle.allows(legs)) {
                return false;
            }
            legs.remove(legs.size() - 1);
            legs.add(bundle.cheapest(picked.lane, true, legs, prices(bundle, List.of())));
        } else if (kind == 5) {
            ToDoubleBiFunction<Edge, Pipe> prices = prices(bundle, bundle.legs());
            legs.replaceAll(leg -> bundle.cheapest(leg.lane, leg.added, List.of(), prices));
        } else {
            int at = legs.indexOf(picked);
            legs.remove(at);
            legs.add(at, bundle.cheapest(picked.lane, picked.added, legs, prices(bundle, List.of(picked))));
        }
        if (kind <= 2 && !bundle.allows(legs)) {
            return false;
        }
        bundle.set(legs);
        return true;
    }

    private ToDoubleBiFunction<Edge, Pipe> prices(Bundle bundle, List<Leg> leaving) {
        double userBps = bundle.bps();
        double wantedBps = userBps * (0.2 + 1.3 * random.nextDouble());
        double hopPrice = HOP_PRICE * (0.1 + 2 * random.nextDouble());
        double noise = NOISE * random.nextDouble();
        return (edge, pipe) -> {
            pricedEdges++;
            double spareBps = pipe.spareBps();
            for (Leg leg : leaving) {
                for (Strand strand : leg.strands) {
                    spareBps += pipe.strands.contains(strand) ? strand.bps : 0;
                }
            }
            double price = spareBps >= wantedBps ? 0 : (1 - spareBps / wantedBps) * pipe.price() * userBps;
            return (hopPrice + price) * (1 + noise * random.nextDouble());
        };
    }
}
