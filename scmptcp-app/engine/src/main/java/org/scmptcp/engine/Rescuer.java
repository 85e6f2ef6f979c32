package org.scmptcp.engine;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/**
 * Takes silent flows off links that other traffic has flooded. A flow that is starved looks like an idle one, so the
 * {@link Survey} leaves it out, and its retransmissions keep it from ever losing its rules.
 */
final class Rescuer {
    private static final long SWEEP_MS = 1000;
    private static final int MAX_PLANS_PER_SWEEP = 16;
    /** A link that leaves TCP less than this share of its capacity is flooded. */
    private static final double FLOODED_SHARE = 0.1;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Moves moves;
    /** They take turns, so that those with no other way do not hold up the rest. */
    private final Deque<Flow> waiting = new ArrayDeque<>();
    private long nextSweepMs = Long.MIN_VALUE;

    Rescuer(Context context, FlowTable flows, Connections connections, Planner planner, Moves moves) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.moves = moves;
    }

    void tick() {
        if (context.nowMs() < nextSweepMs) {
            return;
        }
        nextSweepMs = context.nowMs() + SWEEP_MS;
        if (waiting.isEmpty()) {
            context.topology().edges().stream().filter(edge -> isFlooded(context.load().of(edge, Direction.FORWARD)))
                    .flatMap(edge -> flows.on(edge.link()).stream())
                    .filter(flow -> flow.placement.ratesBps().isEmpty()).distinct().forEach(waiting::add);
        }
        for (int plans = 0; plans < MAX_PLANS_PER_SWEEP && !waiting.isEmpty() && moves.hasSpareRoom();) {
            Flow flow = waiting.remove();
            if (flows.contains(flow) && mayBeStarved(flow)) {
                rescue(flow);
                plans++;
            }
        }
    }

    private boolean mayBeStarved(Flow flow) {
        return flow.placement.ratesBps().isEmpty() && !flow.fixed && moves.canMove(flow)
                && isFlooded(flow.route, Set.of(Direction.values()))
                && connections.subflowOf(flow).map(Subflow::isLive).orElse(true);
    }

    private void rescue(Flow flow) {
        Set<Direction> directions = planner.dataDirections(flow);
        if (isFlooded(flow.route, directions)) {
            planner.replan(flow).filter(plan -> !isFlooded(plan.choice().route(), directions))
                    .ifPresent(plan -> moves.ask(flow, RouteChange.Cause.POLICY, plan.choice()));
        }
    }

    private boolean isFlooded(Route route, Set<Direction> directions) {
        return directions.stream().flatMap(direction -> context.load().between(route, direction).stream())
                .anyMatch(Rescuer::isFlooded);
    }

    private static boolean isFlooded(LinkLoad link) {
        return link.tcpCapacityBps() < link.capacityBps() * FLOODED_SHARE;
    }
}
