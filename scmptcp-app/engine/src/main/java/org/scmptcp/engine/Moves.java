package org.scmptcp.engine;

import static org.scmptcp.api.ScmptcpEvent.Type.MOVED;

import com.google.common.primitives.Ints;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/**
 * The one way to change a flow's route. Requests wait in one queue, by cause and then by deadline, and a flow has only
 * its most urgent one there. They start as fast as the dataplane confirms the earlier ones, so that a new flow's rules
 * never queue behind thousands of others.
 */
final class Moves {
    /** A repair starts only while fewer than so many moves of any cause are under way, and so does any other move. */
    static final int MAX_FOR_REPAIR = 1024;
    static final int MAX_FOR_URGENT = 128;
    /** A policy looks for gains only while there are fewer than so many. */
    static final int MAX_FOR_OPTIONAL = 32;
    /** Each may be a search for a route, and handshakes wait meanwhile. In a large network a search takes longer. */
    static final int MAX_PER_CALL = 256;

    private static final int MIN_PER_CALL = 8;
    private static final int LINKS_PER_CALL = 50_000;
    private static final int MAX_VACATED = 16_384;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Steering steering;
    private final Taps taps;
    private final Lifecycle lifecycle;
    private final NavigableSet<Move> queue = new TreeSet<>(Move.ORDER);
    private final Map<Flow, Move> waiting = new HashMap<>();
    private final Map<Flow, Move> underWay = new LinkedHashMap<>();
    /** The routes that flows have just left, on which their last frames may still be. */
    private final Recent<Flow, Map.Entry<Flow, Route>> vacated = new Recent<>(MAX_VACATED);
    private long requests;

    Moves(Context context, FlowTable flows, Connections connections, Planner planner, Steering steering, Taps taps,
            Lifecycle lifecycle) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.steering = steering;
        this.taps = taps;
        this.lifecycle = lifecycle;
    }

    /** Any request but a repair lapses if this is not so at its turn. */
    boolean canMove(Flow flow) {
        return flow.course.isComplete() && !flow.course.isChanging() && !flow.broken;
    }

    /** Tells whether a policy's move would start at once. */
    boolean hasSpareRoom() {
        return queue.isEmpty() && underWay.size() < MAX_FOR_OPTIONAL;
    }

    /** The flows that may still be on an earlier route, each with that route. */
    Map<Flow, Route> leaving() {
        Map<Flow, Route> routes = new LinkedHashMap<>();
        vacated.values().forEach(each -> routes.put(each.getKey(), each.getValue()));
        underWay.forEach((flow, move) -> routes.put(flow, move.from.route()));
        return routes;
    }

    /** Asks for a move to the flow's pinned path or, if that cannot be taken, to the policy's choice at its turn. */
    void ask(Flow flow, RouteChange.Cause cause, long deadlineMs) {
        if (canMove(flow)) {
            enqueue(new Move(flow, cause, deadlineMs, requests++));
        }
    }

    /** Asks for a move to a given route. It starts in this call if there is room. */
    void ask(Flow flow, RouteChange.Cause cause, Choice to) {
        Move move = new Move(flow, cause, context.nowMs(), requests++);
        move.to = to;
        enqueue(move);
        proceed();
    }

    /** Asks for a new route in place of one that does not work. The caller may change the move's host ports. */
    Move repair(Flow flow) {
        if (!flow.broken) {
            flow.broken = true;
            // Its rules may never be confirmed, and must hold up no others.
            underWay.remove(flow);
            enqueue(new Move(flow, RouteChange.Cause.REPAIR, context.nowMs(), requests++));
        }
        return waiting.get(flow);
    }

    /** A flow whose move may yet take a while goes by the plain route meanwhile, if its old one has stopped working. */
    void leaveDeadEnds() {
        steering.changing().stream().filter(flow -> flow.course.next != null && flow.course.current != null
                && !isOpen(flow, flow.course.current.route)).forEach(steering::leave);
    }

    private boolean isOpen(Flow flow, Route route) {
        return context.topology().carries(route) && !context.filters.bar(flow, route);
    }

    /** The repair that a flow is waiting for. */
    Optional<Move> awaitedRepair(Flow flow) {
        return Optional.ofNullable(waiting.get(flow)).filter(move -> flow.broken);
    }

    private void enqueue(Move move) {
        Move earlier = waiting.get(move.flow);
        if (earlier == null || move.replaces(earlier)) {
            Optional.ofNullable(earlier).ifPresent(queue::remove);
            waiting.put(move.flow, move);
            queue.add(move);
        }
    }

    /** Starts the moves for which there is room. */
    void proceed() {
        int left = Ints.constrainToRange(
                LINKS_PER_CALL / (context.topology().edges().size() + 1), MIN_PER_CALL, MAX_PER_CALL);
        for (; left > 0 && !queue.isEmpty() && underWay.size() < room(queue.first()); left--) {
            Move move = queue.pollFirst();
            waiting.remove(move.flow);
            move.flow.broken = false;
            if (flows.contains(move.flow) && isStillNeeded(move)) {
                start(move);
            }
        }
    }

    private static int room(Move move) {
        return move.cause == RouteChange.Cause.REPAIR ? MAX_FOR_REPAIR : MAX_FOR_URGENT;
    }

    /** Meanwhile a link or a host may have come back, or a drain have been lifted. */
    private boolean isStillNeeded(Move move) {
        Route now = move.flow.route;
        if (move.cause == RouteChange.Cause.REPAIR) {
            return !move.joinsEndsOf(now) || !context.topology().carries(now);
        }
        return canMove(move.flow) && (!mustLeave(move) || !context.topology().admits(now));
    }

    private static boolean mustLeave(Move move) {
        return move.to == null && move.cause != RouteChange.Cause.PIN;
    }

    /** A flow that must leave and has no route to take loses its rules. It is steered again when it is next seen. */
    private void start(Move move) {
        Flow flow = move.flow;
        move.directions = planner.dataDirections(flow);
        Optional<Choice> choice = choose(move).filter(found -> !context.filters.bar(flow, found.route()));
        if (choice.isEmpty() && mustLeave(move)) {
            lifecycle.unpin(flow);
        } else if (choice.filter(found -> !found.route().equals(flow.route)).isPresent()) {
            if (!move.joinsEndsOf(flow.route)) {
                steering.clear(flow);
            }
            taps.remove(flow);
            move.from = Choice.of(flow.route, flow.activity.dataBps());
            assign(flow, choice.get(), move.directions, move.cause);
            underWay.put(flow, move);
            if (move.cause == RouteChange.Cause.REPAIR) {
                steering.rewrite(flow);
            } else {
                steering.write(flow);
            }
            if (move.cause == RouteChange.Cause.HANDOVER) {
                context.count(Counter.HANDED_OVER);
            }
        }
    }

    private Optional<Choice> choose(Move move) {
        Flow flow = move.flow;
        if (move.to != null) {
            return Optional.of(move.to).filter(to -> context.topology().admits(to.route()));
        }
        if (move.source.equals(move.target) || flow.course.failedAtMs != null
                || !context.topology().hostPorts().containsAll(List.of(move.source, move.target))) {
            return Optional.empty();
        }
        return context.pins.choice(flow, move.source, move.target, move.directions).or(() -> !mustLeave(move)
                ? Optional.empty() : planner.replan(flow, move.source, move.target).map(RoutePlan::choice));
    }

    private void assign(Flow flow, Choice choice, Set<Direction> directions, RouteChange.Cause cause) {
        RouteChange step = Narrows.record(context, flow, choice, directions, cause);
        Tuple tuple = flow.ends.tuple();
        context.events.ofFlow(MOVED, flow.connectionId, tuple, step.label(),
                () -> tuple + " now takes " + Words.path(step.route()) + ". " + step.reason());
        flow.placement.release();
        flows.setRoute(flow, choice.route());
        flow.placement = context.load().place(context.nowMs(), flow.route, directions, choice.expectedBps());
        flow.activity.forgetReadings();
        if (cause == RouteChange.Cause.OPERATOR) {
            flow.activity.keep(context.nowMs());
        }
        connections.rerouted(flow);
    }

    void installed(RuleSet set) {
        steering.installed(set);
        review(set.flow);
    }

    void removed(RuleSet set) {
        steering.removed(set);
        review(set.flow);
    }

    void failed(RuleSet set) {
        Course course = set.flow.course;
        if (set == course.tap) {
            taps.failed(set.flow);
        } else if (course.next != null && (set == course.next.entries || set == course.next.relays)) {
            takeBack(set.flow);
        } else {
            steering.fail(set.flow);
        }
        review(set.flow);
    }

    /** Leaves a flow on its old route if that still carries it, and otherwise on the plain route. */
    private void takeBack(Flow flow) {
        Move move = underWay.remove(flow);
        if (move != null && flow.course.current != null && isOpen(flow, move.from.route())) {
            context.count(Counter.MOVE_FAILED);
            steering.abandon(flow);
            assign(flow, move.from, move.directions, RouteChange.Cause.UNDONE);
        } else {
            steering.fail(flow);
        }
    }

    void tick() {
        vacated.expire(context.nowMs() - RuleBook.LINGER_MS);
        steering.tick().forEach(this::takeBack);
        List.copyOf(underWay.keySet()).forEach(this::finishIfOver);
        proceed();
    }

    private void review(Flow flow) {
        finishIfOver(flow);
        proceed();
    }

    private void finishIfOver(Flow flow) {
        Move move = flow.course.isChanging() ? null : underWay.remove(flow);
        if (move != null && flow.course.isComplete()) {
            context.count(move.cause == RouteChange.Cause.REPAIR ? Counter.REPAIRED : Counter.MOVED);
            vacated.put(context.nowMs(), flow, Map.entry(flow, move.from.route()));
        }
    }
}
