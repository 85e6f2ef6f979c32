package org.scmptcp.engine.steering;

import com.google.common.primitives.Ints;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.rules.FlowState;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Tuple;

/**
 * The one way to change a flow's route. Requests wait in one queue, by cause and then by deadline, and a flow has only
 * its most urgent one there. They start as fast as the dataplane confirms the earlier ones, so that a new flow's rules
 * never queue behind thousands of others.
 */
public final class MoveQueue {
    /** A repair starts only while fewer than so many moves of any cause are under way, and so does any other move. */
    public static final int MAX_FOR_REPAIR = 1024;
    static final int MAX_FOR_URGENT = 128;
    /** A policy looks for gains only while there are fewer than so many. */
    static final int MAX_FOR_OPTIONAL = 32;
    /** Each may be a search for a route, and handshakes wait meanwhile. In a large network a search takes longer. */
    public static final int MAX_PER_CALL = 256;

    private static final int MIN_PER_CALL = 8;
    private static final int LINKS_PER_CALL = 50_000;
    private static final int MAX_VACATED = 16_384;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final Steering steering;
    private final RoutePlanner planner;
    private final FlowLifecycle lifecycle;
    private final NavigableSet<Move> queue = new TreeSet<>(Move.ORDER);
    private final Map<Flow, Move> waiting = new HashMap<>();
    private final Map<Flow, Move> underWay = new LinkedHashMap<>();
    /** The routes that flows have just left, on which their last frames may still be. */
    private final BoundedTable<Flow, Map.Entry<Flow, Route>> vacated;
    private long requests;

    public MoveQueue(Environment env, Network network, FlowTable flows, Connections connections, Pins pins,
            Steering steering, RoutePlanner planner, FlowLifecycle lifecycle) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.steering = steering;
        this.planner = planner;
        this.lifecycle = lifecycle;
        vacated = env.table(MAX_VACATED, RuleSets.LINGER_MS);
        env.everyTick(this::advance);
    }

    /** Any request but a repair lapses if this is not so at its turn. */
    public boolean canMove(Flow flow) {
        return steering.state(flow) == FlowState.STEERED;
    }

    /** Tells whether a policy's move would start at once. */
    public boolean hasSpareRoom() {
        return queue.isEmpty() && underWay.size() < MAX_FOR_OPTIONAL;
    }

    /** The flows that may still be on an earlier route, each with that route. */
    public Map<Flow, Route> leaving() {
        Map<Flow, Route> routes = new LinkedHashMap<>();
        vacated.values().forEach(each -> routes.put(each.getKey(), each.getValue()));
        underWay.forEach((flow, move) -> routes.put(flow, move.from.route()));
        return routes;
    }

    /** Asks for a move to the flow's pinned path or, if that cannot be taken, to the policy's choice at its turn. */
    public void ask(Flow flow, RouteChange.Cause cause, long deadlineMs) {
        if (canMove(flow)) {
            enqueue(new Move(flow, cause, deadlineMs, requests++));
        }
    }

    /** Asks for a move to a given route. It starts in this call if there is room. */
    public void ask(Flow flow, RouteChange.Cause cause, Choice to) {
        Move move = new Move(flow, cause, env.nowMs(), requests++);
        move.to = to;
        enqueue(move);
        proceed();
    }

    /** Asks for a new route in place of one that does not work. */
    public void repair(Flow flow) {
        if (steering.state(flow) != FlowState.BROKEN) {
            steering.setBroken(flow, true);
            // Its rules may never be confirmed, and must hold up no others.
            underWay.remove(flow);
            enqueue(new Move(flow, RouteChange.Cause.REPAIR, env.nowMs(), requests++));
        }
    }

    /** The same for a flow to or from a host that has come to a port, unless its route leads there already. */
    public void follow(Flow flow, HostKey host, Port port) {
        boolean isSource = flow.leadsTo(host, Direction.REVERSE);
        boolean isTarget = flow.leadsTo(host, Direction.FORWARD);
        if (isSource && !port.equals(flow.route().source()) || isTarget && !port.equals(flow.route().target())) {
            repair(flow);
        }
        if (steering.state(flow) == FlowState.BROKEN) {
            Move move = waiting.get(flow);
            move.source = isSource ? port : move.source;
            move.target = isTarget ? port : move.target;
        }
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
    public void proceed() {
        int left = Ints.constrainToRange(
                LINKS_PER_CALL / (network.topology().edges().size() + 1), MIN_PER_CALL, MAX_PER_CALL);
        for (; left > 0 && !queue.isEmpty() && underWay.size() < room(queue.first()); left--) {
            Move move = queue.pollFirst();
            waiting.remove(move.flow);
            steering.setBroken(move.flow, false);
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
        Route now = move.flow.route();
        if (move.cause == RouteChange.Cause.REPAIR) {
            return !move.joinsEndsOf(now) || !network.topology().carries(now);
        }
        if (move.cause == RouteChange.Cause.POLICY && move.flow.trafficClass().lowDelay() && move.to != null
                && network.topology().delayMs(move.to.route()) > network.topology().delayMs(now)) {
            // It may have been asked for before the flow had this class.
            return false;
        }
        return canMove(move.flow) && (!mustLeave(move) || !network.topology().admits(now));
    }

    private static boolean mustLeave(Move move) {
        return move.to == null && move.cause != RouteChange.Cause.PIN;
    }

    /** A flow that must leave and has no route to take loses its rules. It is steered again when it is next seen. */
    private void start(Move move) {
        Flow flow = move.flow;
        move.directions = planner.dataDirections(flow);
        Optional<Choice> choice = choose(move).filter(found -> !steering.isBarred(flow, found.route()));
        if (choice.isEmpty() && mustLeave(move)) {
            lifecycle.unsteer(flow);
        } else if (choice.filter(found -> !found.route().equals(flow.route())).isPresent()) {
            if (!move.joinsEndsOf(flow.route())) {
                steering.clear(flow);
            }
            steering.untap(flow);
            move.from = Choice.of(flow.route(), flow.activity.dataBps());
            assign(flow, choice.get(), move.directions, move.cause);
            underWay.put(flow, move);
            if (move.cause == RouteChange.Cause.REPAIR) {
                steering.rewrite(flow);
            } else {
                steering.write(flow);
            }
            if (move.cause == RouteChange.Cause.HANDOVER) {
                env.count(Counter.HANDED_OVER);
            }
        }
    }

    private Optional<Choice> choose(Move move) {
        Flow flow = move.flow;
        if (move.to != null) {
            return Optional.of(move.to).filter(to -> network.topology().admits(to.route()));
        }
        if (move.source.equals(move.target) || steering.state(flow) == FlowState.FAILED
                || !network.topology().hostPorts().containsAll(List.of(move.source, move.target))) {
            return Optional.empty();
        }
        return pins.choice(flow, move.source, move.target, move.directions).or(() -> !mustLeave(move)
                ? Optional.empty() : planner.replan(flow, move.source, move.target).map(RoutePlan::choice));
    }

    private void assign(Flow flow, Choice choice, Set<Direction> directions, RouteChange.Cause cause) {
        RouteChange change = planner.assign(flow, choice, directions, directions, cause);
        Tuple tuple = flow.ends.tuple();
        env.events().ofFlow(Type.MOVED, flow.connectionId(), tuple, change.label(),
                () -> tuple + " now takes " + Words.path(change.route()) + ". " + change.reason());
        flow.activity.forgetReadings();
        if (cause == RouteChange.Cause.OPERATOR) {
            flow.activity.keep(env.nowMs());
        }
        connections.rerouted(flow);
    }

    /** Takes the dataplane's word on a set of rules, here and in the next two. It may end a move, and so start one. */
    public void installed(long ruleSetId) {
        steering.installed(ruleSetId).ifPresent(this::review);
    }

    public void removed(long ruleSetId) {
        steering.removed(ruleSetId).ifPresent(this::review);
    }

    public void failed(long ruleSetId) {
        steering.failed(ruleSetId, this::takeBack).ifPresent(this::review);
    }

    /** Leaves a flow on its old route if that still carries it, and otherwise on the plain route. */
    private void takeBack(Flow flow) {
        Move move = underWay.remove(flow);
        if (move != null && steering.revert(flow)) {
            env.count(Counter.MOVE_FAILED);
            assign(flow, move.from, move.directions, RouteChange.Cause.UNDONE);
        } else {
            steering.fail(flow);
        }
    }

    private void advance() {
        steering.advance().forEach(this::takeBack);
        List.copyOf(underWay.keySet()).forEach(this::finishIfOver);
        proceed();
    }

    private void review(Flow flow) {
        finishIfOver(flow);
        proceed();
    }

    private void finishIfOver(Flow flow) {
        Move move = steering.state(flow).isChanging() ? null : underWay.remove(flow);
        if (move != null && canMove(flow)) {
            env.count(move.cause == RouteChange.Cause.REPAIR ? Counter.REPAIRED : Counter.MOVED);
            vacated.put(flow, Map.entry(flow, move.from.route()));
        }
    }
}
