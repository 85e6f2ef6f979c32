package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;

/** One transfer in the model: the candidates that it has at the moment, and what else it could have. */
final class Arrangement {
    /** Small costs, in utility, by which fewer subflows and shorter paths win where the rates are the same. */
    private static final double SUBFLOW_COST = 0.005;
    private static final double HOP_COST = 0.004;
    /** Enough to outweigh any ordinary gain, so that a path outside the delay bounds is left and never taken. */
    private static final double TOO_SLOW_COST = 1;

    final Transfer transfer;
    /** The candidates as they were observed, in the order of the subflows. */
    final List<Candidate> observed = new ArrayList<>();
    private final NetworkModel model;
    private final Map<Direction, Share.User> users = new EnumMap<>(Direction.class);
    private final List<Pair> ends = new ArrayList<>();
    private List<Candidate> candidates = List.of();

    Arrangement(NetworkModel model, Transfer transfer) {
        this.model = model;
        this.transfer = transfer;
        for (ObservedSubflow subflow : transfer.subflows()) {
            ends.add(new Pair(subflow));
        }
        for (ObservedSubflow subflow : transfer.subflows()) {
            observed.add(candidate(observed.size(), false, subflow.route().links().stream()
                    .map(link -> model.topology.edge(link).orElseThrow()).collect(toList())));
        }
        set(observed);
    }

    List<Candidate> candidates() {
        return candidates;
    }

    void set(List<Candidate> newCandidates) {
        for (Candidate candidate : candidates) {
            if (!newCandidates.contains(candidate)) {
                candidate.shares.forEach(model.sharing::remove);
            }
        }
        for (Candidate candidate : newCandidates) {
            if (!candidates.contains(candidate)) {
                candidate.shares.forEach(model.sharing::add);
            }
        }
        candidates = newCandidates;
    }

    /** The rate of the busier direction in the sharing that was kept. */
    double bps() {
        return users.values().stream().mapToDouble(user -> user.keptBps).max().orElseThrow();
    }

    /** What the present candidates cost, their difference from the observed ones included. */
    double cost() {
        double quickestMs = quickestMs(candidates);
        double cost = 0;
        int changes = observed.size();
        for (Candidate candidate : candidates) {
            cost += upkeep(candidate);
            cost += candidate.delayMs > model.bounds.limitMs(ends.get(candidate.subflow).leastMs(), quickestMs)
                    ? TOO_SLOW_COST : 0;
            changes += candidate.added ? 1 : candidate == observed.get(candidate.subflow) ? -1 : 0;
        }
        // The model cannot see all that a subflow is good for, so closing one saves nothing unless a rate gains.
        for (Candidate candidate : observed) {
            cost += isKept(candidate, candidates) ? 0 : upkeep(candidate);
        }
        return changes == 0 ? cost : cost + changes * transfer.changeCost();
    }

    /**
     * Tells whether the hosts can be brought to have these candidates. Every interface stays in use, since the
     * controller cannot ask for a pair of addresses that has no subflow.
     */
    boolean allows(List<Candidate> proposed) {
        if (proposed.stream().filter(candidate -> candidate.added).count() > transfer.spareSubflows()) {
            return false;
        }
        for (Candidate candidate : observed) {
            ObservedSubflow subflow = transfer.subflows().get(candidate.subflow);
            boolean kept = isKept(candidate, proposed);
            boolean copied = proposed.stream().anyMatch(other -> other.subflow == candidate.subflow && other.added);
            // Another subflow shares in an application's limit, and a window's is the subflow opener's business.
            boolean free = subflow.commandable() && subflow.limitBps() == Double.POSITIVE_INFINITY;
            if (kept ? copied && !free : copied || !free || subflow.pinned()
                    || !uses(proposed, subflow.route().source()) || !uses(proposed, subflow.route().target())) {
                return false;
            }
        }
        return true;
    }

    /** A candidate on the cheapest path that is quick enough beside the given others. */
    Candidate cheapest(int subflow, boolean added, List<Candidate> others, ToDoubleFunction<Resource> cost) {
        if (!added && transfer.subflows().get(subflow).pinned()) {
            return observed.get(subflow);
        }
        Pair end = ends.get(subflow);
        List<Edge> path = end.search().find(end.source, model.bounds.limitMs(end.leastMs(), quickestMs(others)),
                edge -> {
                    double sum = 0;
                    for (Direction direction : end.directions) {
                        sum += cost.applyAsDouble(model.resource(edge, direction));
                    }
                    return sum;
                });
        return !added && path.equals(observed.get(subflow).path)
                ? observed.get(subflow) : candidate(subflow, added, path);
    }

    List<Change> changes(int index) {
        List<Change> changes = new ArrayList<>();
        for (Candidate candidate : candidates) {
            Route old = transfer.subflows().get(candidate.subflow).route();
            Route route = Route.of(old.source(), Lists.transform(candidate.path, Edge::link), old.target());
            if (!observed.contains(candidate)) {
                changes.add(Change.of(
                        candidate.added ? Change.Kind.OPEN : Change.Kind.MOVE, index, candidate.subflow,
                        Choice.of(route, candidate.bps())));
            }
        }
        observed.stream().filter(candidate -> !isKept(candidate, candidates)).forEach(
                candidate -> changes.add(Change.of(
                        Change.Kind.CLOSE, index, candidate.subflow,
                        Choice.of(transfer.subflows().get(candidate.subflow).route(), 0))));
        changes.sort(Comparator.comparing(Change::kind));
        return changes;
    }

    private Candidate candidate(int index, boolean added, List<Edge> path) {
        ObservedSubflow subflow = transfer.subflows().get(index);
        Candidate candidate = new Candidate(index, added, path);
        double observedMs = index < observed.size() ? observed.get(index).delayMs : candidate.delayMs;
        double limitBps = Windows.limitBps(subflow.limitBps(), observedMs, candidate.delayMs);
        for (Direction direction : ends.get(index).directions) {
            List<Resource> resources = new ArrayList<>(ends.get(index).access.get(direction));
            path.forEach(edge -> resources.add(model.resource(edge, direction)));
            if (limitBps < Double.POSITIVE_INFINITY) {
                resources.add(new Resource(limitBps, 0, 0));
            }
            candidate.shares.add(new Share(users.computeIfAbsent(
                    subflow.reversed() ? direction.opposite() : direction, key -> model.sharing.addUser()), resources));
        }
        return candidate;
    }

    private boolean uses(List<Candidate> proposed, Port port) {
        return proposed.stream().map(candidate -> transfer.subflows().get(candidate.subflow).route())
                .anyMatch(route -> route.source().equals(port) || route.target().equals(port));
    }

    private static double upkeep(Candidate candidate) {
        return SUBFLOW_COST + HOP_COST * candidate.path.size();
    }

    private static boolean isKept(Candidate original, List<Candidate> candidates) {
        for (Candidate candidate : candidates) {
            if (candidate.subflow == original.subflow && !candidate.added) {
                return true;
            }
        }
        return false;
    }

    private static double quickestMs(List<Candidate> candidates) {
        double ms = Double.POSITIVE_INFINITY;
        for (Candidate candidate : candidates) {
            ms = Math.min(ms, candidate.delayMs);
        }
        return ms;
    }

    /** What all the candidates like one subflow have in common. */
    private final class Pair {
        final int source;
        final Port target;
        final Direction[] directions;
        final Map<Direction, List<Resource>> access;

        Pair(ObservedSubflow subflow) {
            source = model.topology.indexOf(subflow.route().source());
            target = subflow.route().target();
            directions = subflow.ratesBps().keySet().toArray(new Direction[0]);
            access = Maps.toMap(subflow.ratesBps().keySet(), direction -> model.access(subflow.route(), direction));
        }

        CheapestPathSearch search() {
            return model.searchTo(target);
        }

        double leastMs() {
            return search().leastMs(source);
        }
    }
}
