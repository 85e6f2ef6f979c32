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

/** One transfer in the model: the legs that it has at the moment, and what else it could have. */
final class Bundle {
    /** Small costs, in utility, by which fewer subflows and shorter paths win where the rates are the same. */
    private static final double LEG_COST = 0.005;
    private static final double HOP_COST = 0.004;
    /** Enough to outweigh any ordinary gain, so that a path outside the delay bounds is left and never taken. */
    private static final double TOO_SLOW_COST = 1;

    final Transfer transfer;
    /** The legs as they were observed, in the order of the lanes. */
    final List<Leg> observed = new ArrayList<>();
    private final Model model;
    private final Map<Direction, Strand.User> users = new EnumMap<>(Direction.class);
    private final List<Pair> ends = new ArrayList<>();
    private List<Leg> legs = List.of();

    Bundle(Model model, Transfer transfer) {
        this.model = model;
        this.transfer = transfer;
        for (Lane lane : transfer.lanes()) {
            ends.add(new Pair(lane));
        }
        for (Lane lane : transfer.lanes()) {
            observed.add(leg(observed.size(), false, lane.route().links().stream()
                    .map(link -> model.topology.edge(link).orElseThrow()).collect(toList())));
        }
        set(observed);
    }

    List<Leg> legs() {
        return legs;
    }

    void set(List<Leg> newLegs) {
        for (Leg leg : legs) {
            if (!newLegs.contains(leg)) {
                leg.strands.forEach(model.sharing::remove);
            }
        }
        for (Leg leg : newLegs) {
            if (!legs.contains(leg)) {
                leg.strands.forEach(model.sharing::add);
            }
        }
        legs = newLegs;
    }

    /** The rate of the busier direction in the sharing that was kept. */
    double bps() {
        return users.values().stream().mapToDouble(user -> user.keptBps).max().orElseThrow();
    }

    /** What the present legs cost, their difference from the observed ones included. */
    double cost() {
        double quickestMs = quickestMs(legs);
        double cost = 0;
        int changes = observed.size();
        for (Leg leg : legs) {
            cost += upkeep(leg);
            cost += leg.delayMs > model.bounds.limitMs(ends.get(leg.lane).leastMs(), quickestMs) ? TOO_SLOW_COST : 0;
            changes += leg.added ? 1 : leg == observed.get(leg.lane) ? -1 : 0;
        }
        // The model cannot see all that a subflow is good for, so closing one saves nothing unless a rate gains.
        for (Leg leg : observed) {
            cost += isKept(leg, legs) ? 0 : upkeep(leg);
        }
        return changes == 0 ? cost : cost + changes * transfer.changeCost();
    }

    /**
     * Tells whether the hosts can be brought to have these legs. Every interface stays in use, since the controller
     * cannot ask for a pair of addresses that has no subflow.
     */
    boolean allows(List<Leg> candidate) {
        if (candidate.stream().filter(leg -> leg.added).count() > transfer.spareLanes()) {
            return false;
        }
        for (Leg leg : observed) {
            Lane lane = transfer.lanes().get(leg.lane);
            boolean kept = isKept(leg, candidate);
            boolean copied = candidate.stream().anyMatch(other -> other.lane == leg.lane && other.added);
            // Another subflow shares in an application's limit, and a window's is the widener's business.
            boolean free = lane.commandable() && lane.limitBps() == Double.POSITIVE_INFINITY;
            if (kept ? copied && !free : copied || !free || lane.fixed()
                    || !uses(candidate, lane.route().source()) || !uses(candidate, lane.route().target())) {
                return false;
            }
        }
        return true;
    }

    /** A leg on the cheapest path that is quick enough beside the given others. */
    Leg cheapest(int lane, boolean added, List<Leg> others, ToDoubleFunction<Pipe> cost) {
        if (!added && transfer.lanes().get(lane).fixed()) {
            return observed.get(lane);
        }
        Pair end = ends.get(lane);
        List<Edge> path = end.search().find(end.source, model.bounds.limitMs(end.leastMs(), quickestMs(others)),
                edge -> {
                    double sum = 0;
                    for (Direction direction : end.directions) {
                        sum += cost.applyAsDouble(model.pipe(edge, direction));
                    }
                    return sum;
                });
        return !added && path.equals(observed.get(lane).path) ? observed.get(lane) : leg(lane, added, path);
    }

    List<Change> changes(int index) {
        List<Change> changes = new ArrayList<>();
        for (Leg leg : legs) {
            Route old = transfer.lanes().get(leg.lane).route();
            Route route = Route.of(old.source(), Lists.transform(leg.path, Edge::link), old.target());
            if (!observed.contains(leg)) {
                changes.add(Change.of(
                        leg.added ? Change.Kind.OPEN : Change.Kind.MOVE, index, leg.lane, Choice.of(route, leg.bps())));
            }
        }
        observed.stream().filter(leg -> !isKept(leg, legs)).forEach(
                leg -> changes.add(Change.of(
                        Change.Kind.CLOSE, index, leg.lane, Choice.of(transfer.lanes().get(leg.lane).route(), 0))));
        changes.sort(Comparator.comparing(Change::kind));
        return changes;
    }

    private Leg leg(int index, boolean added, List<Edge> path) {
        Lane lane = transfer.lanes().get(index);
        Leg leg = new Leg(index, added, path);
        double observedMs = index < observed.size() ? observed.get(index).delayMs : leg.delayMs;
        double limitBps = Windows.limitBps(lane.limitBps(), observedMs, leg.delayMs);
        for (Direction direction : ends.get(index).directions) {
            List<Pipe> pipes = new ArrayList<>(ends.get(index).access.get(direction));
            path.forEach(edge -> pipes.add(model.pipe(edge, direction)));
            if (limitBps < Double.POSITIVE_INFINITY) {
                pipes.add(new Pipe(limitBps, 0, 0));
            }
            leg.strands.add(new Strand(users.computeIfAbsent(
                    lane.reversed() ? direction.opposite() : direction, key -> model.sharing.addUser()), pipes));
        }
        return leg;
    }

    private boolean uses(List<Leg> candidate, Port port) {
        return candidate.stream().map(leg -> transfer.lanes().get(leg.lane).route())
                .anyMatch(route -> route.source().equals(port) || route.target().equals(port));
    }

    private static double upkeep(Leg leg) {
        return LEG_COST + HOP_COST * leg.path.size();
    }

    private static boolean isKept(Leg original, List<Leg> legs) {
        for (Leg leg : legs) {
            if (leg.lane == original.lane && !leg.added) {
                return true;
            }
        }
        return false;
    }

    private static double quickestMs(List<Leg> legs) {
        double ms = Double.POSITIVE_INFINITY;
        for (Leg leg : legs) {
            ms = Math.min(ms, leg.delayMs);
        }
        return ms;
    }

    /** What all the legs like one lane have in common. */
    private final class Pair {
        final int source;
        final Port target;
        final Direction[] directions;
        final Map<Direction, List<Pipe>> access;

        Pair(Lane lane) {
            source = model.topology.indexOf(lane.route().source());
            target = lane.route().target();
            directions = lane.ratesBps().keySet().toArray(new Direction[0]);
            access = Maps.toMap(lane.ratesBps().keySet(), direction -> model.access(lane.route(), direction));
        }

        CheapestPathSearch search() {
            return model.searchTo(target);
        }

        double leastMs() {
            return search().leastMs(source);
        }
    }
}
