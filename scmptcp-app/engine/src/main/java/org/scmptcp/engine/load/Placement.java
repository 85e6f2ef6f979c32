package org.scmptcp.engine.load;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/**
 * One flow's share in the load of the links along its route, until it is released. It looks the links up each time:
 * that saves 8 bytes a hop, and stays right when a link goes and comes back.
 */
public final class Placement {
    private final LoadModel model;
    private final Route route;
    private final double expectedBps;
    private final boolean udp;
    /** Whether it still counts for the expected rate. */
    private boolean guessed = true;
    /** NaN in a direction in which the flow does not count. */
    private double forwardBps = Double.NaN;
    private double reverseBps = Double.NaN;
    /** Null in a direction in which the flow has no part in an allowance. */
    private Cohort forwardCohort;
    private Cohort reverseCohort;

    Placement(LoadModel model, Route route, Cohort cohort, Set<Direction> directions, double expectedBps,
            boolean udp) {
        this.model = model;
        this.route = route;
        this.expectedBps = expectedBps;
        this.udp = udp;
        for (Direction direction : directions) {
            setCohort(direction, cohort);
            for (LinkLoad load : setRate(direction, expectedBps)) {
                load.allow(cohort, expectedBps);
                load.addGuessed(1, expectedBps);
            }
        }
    }

    /**
     * Gives the rate of each direction in which the flow carries data. In the others it no longer counts.
     *
     * @return the same as {@link #links}
     */
    public List<LinkLoad> setRates(Map<Direction, Double> newRatesBps) {
        if (guessed) {
            guessed = false;
            links().forEach(load -> load.addGuessed(-1, -expectedBps));
        }
        List<LinkLoad> links = new ArrayList<>();
        for (Direction direction : Direction.values()) {
            double bps = newRatesBps.getOrDefault(direction, Double.NaN);
            if (!Double.isNaN(bps)) {
                links.addAll(setRate(direction, bps));
            } else if (counts(direction)) {
                Cohort cohort = direction == Direction.FORWARD ? forwardCohort : reverseCohort;
                setCohort(direction, null);
                setRate(direction, bps).forEach(load -> load.disallow(cohort, expectedBps));
            }
        }
        if (udp) {
            // It was on its route before it had rules.
            links.forEach(LinkLoad::reviewForeign);
        }
        return links;
    }

    /** The rate for which the flow counts, in each direction in which it does. */
    public Map<Direction, Double> ratesBps() {
        ImmutableMap.Builder<Direction, Double> rates = ImmutableMap.builder();
        for (Direction direction : Direction.values()) {
            if (counts(direction)) {
                rates.put(direction, bps(direction));
            }
        }
        return rates.build();
    }

    /** The links on which the flow counts. */
    public List<LinkLoad> links() {
        List<LinkLoad> links = new ArrayList<>();
        for (Direction direction : Direction.values()) {
            if (counts(direction)) {
                links.addAll(model.along(route, direction));
            }
        }
        return links;
    }

    public void release() {
        setRates(Map.of());
    }

    private void setCohort(Direction direction, Cohort cohort) {
        if (direction == Direction.FORWARD) {
            forwardCohort = cohort;
        } else {
            reverseCohort = cohort;
        }
    }

    private boolean counts(Direction direction) {
        return !Double.isNaN(bps(direction));
    }

    private double bps(Direction direction) {
        return direction == Direction.FORWARD ? forwardBps : reverseBps;
    }

    /** Returns the links whose load has changed. */
    private List<LinkLoad> setRate(Direction direction, double bps) {
        int flows = Boolean.compare(!Double.isNaN(bps), counts(direction));
        double moreBps = (Double.isNaN(bps) ? 0 : bps) - (counts(direction) ? bps(direction) : 0);
        if (direction == Direction.FORWARD) {
            forwardBps = bps;
        } else {
            reverseBps = bps;
        }
        List<LinkLoad> loads = model.along(route, direction);
        loads.forEach(load -> load.addRouted(flows, moreBps, udp));
        return loads;
    }
}
