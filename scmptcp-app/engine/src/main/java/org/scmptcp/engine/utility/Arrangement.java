package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.scmptcp.engine.topology.Port;

/** One transfer in the model: the candidates that it has at the moment, and what they cost besides their links. */
final class Arrangement {
    /** In utility. By these, shorter paths and fewer subflows win where the rates are the same. */
    private static final double OPEN_COST = 0.005;
    static final double HOP_COST = 0.005;
    /**
     * A link that loses many packets has more subflows than its queue can serve. They stall each other, and their
     * connections with them, the more so the more such links they cross. A small gain that the model predicts is not to
     * be had.
     */
    private static final double LOSSY_SUBFLOW_COST = 0.02;
    private static final double LOSSY_CHANGE_COSTS = 4;
    private static final double LOSSY_HOP_COST = 0.02;
    /** Enough to outweigh any ordinary gain, so that a path outside the delay bounds is left and never taken. */
    private static final double TOO_SLOW_COST = 1;
    /**
     * For each unit of weight. It outweighs any gain, so bulk spares low-delay traffic if it has another way at all.
     */
    private static final double QUEUEING_COST = 10;

    final List<Lane> lanes = new ArrayList<>(2);
    final List<Candidate> observed = new ArrayList<>(2);
    final double weight;
    final double changeCost;
    final double hopCost;
    final int maxSubflows;
    /** No such list is ever changed, so one can be kept. */
    List<Candidate> candidates = observed;
    List<Candidate> best = observed;

    private final NetworkModel model;
    private final boolean lossy;
    private long ports;
    private int longestDetour;

    /** Takes the numbers of each subflow's edges too. */
    Arrangement(NetworkModel model, Transfer transfer, List<int[]> edges) {
        this.model = model;
        maxSubflows = transfer.subflows().size() + transfer.spareSubflows();
        for (ObservedSubflow subflow : transfer.subflows()) {
            observed.add(laneOf(subflow).observe(subflow, observed.size(), edges.get(observed.size())));
        }
        lossy = observed.stream().anyMatch(model::isLossy);
        changeCost = transfer.changeCost() * (lossy ? LOSSY_CHANGE_COSTS : 1);
        hopCost = lossy ? LOSSY_HOP_COST : HOP_COST;
        List<Port> ends = new ArrayList<>();
        boolean bothWays = true;
        for (Lane lane : lanes) {
            ends.addAll(List.of(lane.like.route().source(), lane.like.route().target()));
            lane.ports =
                    1L << ends.indexOf(lane.like.route().source()) | 1L << ends.indexOf(lane.like.route().target());
            ports |= lane.ports;
            bothWays &= lane.bothWays;
        }
        // Each direction is a term of the objective.
        weight = transfer.weight() * (bothWays ? 2 : 1);
    }

    /**
     * Finds the least delays and hops. It must come before any cost, and is quick if the last transfer had the same
     * targets.
     */
    void measure() {
        for (Lane lane : lanes) {
            lane.leastMs = model.leastDelaysMs(lane.target)[lane.source];
            lane.leastHops = model.leastHops(lane.source, lane.target);
        }
        longestDetour = observed.stream().mapToInt(Candidate::detour).max().orElseThrow();
    }

    private Lane laneOf(ObservedSubflow subflow) {
        for (Lane lane : lanes) {
            if (lane.takes(subflow)) {
                return lane;
            }
        }
        lanes.add(new Lane(model, subflow));
        return Iterables.getLast(lanes);
    }

    boolean isChangeable() {
        return Double.isFinite(changeCost);
    }

    /** The present candidates without one and with another. Either may be null. */
    List<Candidate> replacing(Candidate leaving, Candidate coming) {
        List<Candidate> changed = new ArrayList<>(candidates);
        changed.remove(leaving);
        if (coming != null) {
            changed.add(coming);
        }
        return changed;
    }

    /**
     * What some candidates would cost in utility, their difference from the observed ones included. It is infinite if
     * the hosts cannot be brought to have them. Every interface stays in use: the connection would lose its quick
     * failover, and a command cannot ask for a far address that has no subflow.
     *
     * @param loadBps of each resource, with those of them that the transfer has now
     */
    double cost(List<Candidate> proposed, double[] loadBps) {
        long usedPorts = 0;
        double quickestMs = quickestMs(proposed);
        double cost = 0;
        double endangering = 0;
        for (Candidate candidate : proposed) {
            usedPorts |= candidate.lane.ports;
            cost += hopCost * candidate.detour();
            endangering += endangers(candidate, loadBps) ? 1 : 0;
            cost += candidate.delayMs > model.bounds.limitMs(candidate.lane.leastMs, quickestMs)
                    ? Math.max(1, weight) * TOO_SLOW_COST : 0;
        }
        // Each subflow that leaves gains something, and a transfer with no other way pays the same for any number.
        cost += endangering == 0 ? 0 : Math.max(1, weight) * QUEUEING_COST * (1 + endangering / proposed.size());
        cost += subflowsCost(proposed.size());
        int changes = changeCount(proposed);
        return proposed.size() > maxSubflows || usedPorts != ports ? Double.POSITIVE_INFINITY
                : cost + (changes == 0 ? 0 : changes * changeCost);
    }

    /** What the others would still cost if one candidate, or a new one for null, made no detour. */
    double costBeside(Candidate leaving) {
        int hops = 0;
        for (Candidate candidate : candidates) {
            hops += candidate == leaving ? 0 : candidate.detour();
        }
        int count = candidates.size() + (leaving == null ? 1 : 0);
        return hopCost * hops + subflowsCost(count);
    }

    /** The model cannot see all that a subflow is good for, so closing one saves nothing where there is little loss. */
    private double subflowsCost(int count) {
        int more = count - observed.size();
        return OPEN_COST * Math.max(0, more)
                + (lossy ? LOSSY_SUBFLOW_COST * count : HOP_COST * longestDetour * Math.max(0, -more));
    }

    int changeCount(List<Candidate> proposed) {
        int changes = 0;
        for (Lane lane : lanes) {
            int count = 0;
            int kept = 0;
            for (Candidate candidate : proposed) {
                count += candidate.lane == lane ? 1 : 0;
                kept += candidate.lane == lane && candidate.observed ? 1 : 0;
            }
            changes += Math.max(count, lane.observed.size()) - kept;
        }
        return changes;
    }

    /** Tells whether a subflow on a lane could take the place of one, which may be null. */
    boolean mayHave(Candidate leaving, Lane lane) {
        long usedPorts = lane.ports;
        for (Candidate candidate : candidates) {
            usedPorts |= candidate == leaving ? 0 : candidate.lane.ports;
        }
        return usedPorts == ports;
    }

    /** Tells whether it is bulk that could make a queue before low-delay traffic. */
    boolean endangers(Candidate candidate, double[] loadBps) {
        if (model.hasLowDelay && candidate.lane.isMovable()) {
            double mostBps = Double.isFinite(candidate.limitBps) ? 0 : candidate.lane.ceilingBps();
            for (int resource : candidate.resources) {
                if (model.endangers(resource, loadBps[resource], mostBps)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The most delay that a subflow may have in place of one, which may be null. */
    double limitMs(Lane lane, Candidate leaving) {
        return model.bounds.limitMs(lane.leastMs, quickestMs(replacing(leaving, null)));
    }

    List<Change> changes() {
        return candidates == observed ? List.of() : lanes.stream().flatMap(lane -> lane.changes(candidates).stream())
                .sorted(Comparator.comparing(Change::kind)).collect(toList());
    }

    double plannedBps() {
        double bps = 0;
        for (Candidate candidate : candidates) {
            bps += candidate.plannedBps;
        }
        return bps;
    }

    double bps() {
        double bps = 0;
        for (Candidate candidate : candidates) {
            bps += candidate.bps;
        }
        return bps;
    }

    private static double quickestMs(List<Candidate> some) {
        double ms = Double.POSITIVE_INFINITY;
        for (Candidate candidate : some) {
            ms = Math.min(ms, candidate.delayMs);
        }
        return ms;
    }
}
