package org.scmptcp.engine.utility;

import java.util.List;

/** A transfer's turn in the {@link Market}: it takes the subflows and paths that gain it most beyond their cost. */
final class Bidding {
    /** Switches and hosts would take longer over more changed transfers than a plan stays good. */
    static final int MAX_CHANGED = 8192;
    /** Those are spread over so many rounds. For each so many that come too soon, the next must gain 1 more. */
    private static final int ROUNDS_TO_CHANGE = 3;
    private static final double CHANGED_PER_MARGIN = 256;
    /** Searches for paths are rationed in the same way: they may take so many steps in a round. */
    private static final double SEARCH_STEPS = 25e6;
    private static final double STEPS_PER_MARGIN = 1e6;
    private static final int STEPS_PER_OFFER = 40;

    private final NetworkModel model;
    private final Market market;
    private final PathFinder finder;
    private long turns;
    private int changed;
    private double overspentSteps;
    private boolean rationed;
    /** Whose turn it is, and what it has besides the candidate in question. */
    private Arrangement bidder;
    private double restBps;
    /** The best offer so far for that candidate's place. */
    private List<Candidate> chosen;
    private Candidate coming;
    private double chosenValue;

    Bidding(NetworkModel model, Market market, PathFinder finder) {
        this.model = model;
        this.market = market;
        this.finder = finder;
    }

    /**
     * Gives a transfer its turn.
     *
     * @param leastMargin the gain that a change must bring beyond its cost
     */
    void turn(Arrangement arrangement, double leastMargin) {
        bidder = arrangement;
        boolean wasChanged = bidder.candidates != bidder.observed;
        overspentSteps = Math.max(-STEPS_PER_MARGIN, overspentSteps - SEARCH_STEPS / model.arrangements.size());
        double margin = leastMargin + (wasChanged ? 0 : rationing()) + Math.max(0, overspentSteps) / STEPS_PER_MARGIN;
        for (Candidate candidate : bidder.candidates) {
            double bps = market.rateBps(candidate);
            market.plan(candidate, bps - candidate.plannedBps);
            candidate.plannedBps = bps;
        }
        if (bidder.isChangeable()) {
            for (Candidate candidate : bidder.candidates) {
                if (candidate.lane.isMovable()) {
                    reconsider(candidate, margin);
                }
            }
            if (bidder.candidates.size() < bidder.maxSubflows) {
                reconsider(null, margin);
            }
        }
        changed += wasChanged || bidder.candidates == bidder.observed ? 0 : 1;
        turns++;
        double worth = bidder.weight / bidder.plannedBps();
        bidder.candidates.forEach(candidate -> market.review(candidate, worth));
    }

    /** Tells whether transfers have been left as they are only because so many others have changed. */
    boolean hasRationed() {
        return rationed;
    }

    private double rationing() {
        double count = model.arrangements.size();
        double allowed = count <= MAX_CHANGED ? count : MAX_CHANGED * Math.min(1, turns / count / ROUNDS_TO_CHANGE);
        rationed |= changed > allowed;
        return Math.max(0, changed - allowed) / CHANGED_PER_MARGIN;
    }

    /** Fills one place anew: that of a candidate, or an empty one. */
    private void reconsider(Candidate leaving, double margin) {
        double bps = leaving == null ? bidder.plannedBps() / bidder.candidates.size() : leaving.plannedBps;
        boolean elastic = leaving == null || leaving.lane.isElastic();
        restBps = bidder.plannedBps() - (leaving == null ? 0 : bps);
        if (leaving != null) {
            market.plan(leaving, -bps);
        }
        chosen = bidder.candidates;
        coming = leaving;
        chosenValue = value(chosen, leaving) + margin;
        if (leaving != null && elastic && chosen.size() > 1) {
            offer(leaving, null);
        }
        // What a free path would be worth. Half of a further change is counted, since the least costs are rough.
        double hope = bidder.weight * Math.log(restBps + bps) - bidder.costBeside(leaving)
                - bidder.changeCost * (bidder.changeCount(chosen) + (leaving == null || leaving.observed ? 0.5 : 0));
        for (Lane lane : bidder.lanes) {
            if (lane.isMovable() && (elastic ? lane.isElastic() : lane == leaving.lane)) {
                for (Candidate earlier : lane.observed) {
                    if (!bidder.candidates.contains(earlier)) {
                        offer(leaving, earlier);
                    }
                }
                if (hope - bps * finder.leastUnitCost(lane) > chosenValue && bidder.mayHave(leaving, lane)) {
                    long before = model.agenda.steps();
                    Candidate found = finder.cheapest(bidder, lane, leaving, bps);
                    overspentSteps += model.agenda.steps() - before;
                    if (found != leaving) {
                        offer(leaving, found);
                    }
                }
            }
        }
        bidder.candidates = chosen;
        if (coming != null) {
            market.plan(coming, coming.plannedBps);
        }
    }

    private void offer(Candidate leaving, Candidate offered) {
        if (offered != null) {
            offered.plannedBps = market.rateBps(offered);
        }
        List<Candidate> proposed = bidder.replacing(leaving, offered);
        double value = value(proposed, offered);
        if (value > chosenValue) {
            chosen = proposed;
            coming = offered;
            chosenValue = value;
        }
    }

    private double value(List<Candidate> proposed, Candidate inQuestion) {
        model.agenda.spend(STEPS_PER_OFFER);
        double bps = inQuestion == null ? 0 : inQuestion.plannedBps;
        return bidder.weight * Math.log(restBps + bps) - (inQuestion == null ? 0 : market.cost(inQuestion, bps))
                - bidder.cost(proposed, market.loadBps);
    }
}
