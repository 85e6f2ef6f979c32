package org.scmptcp.engine.balance;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/**
 * Takes silent flows off links that other traffic has flooded. A flow that is starved looks like an idle one, so the
 * {@link TransferDescriber} leaves it out, and its retransmissions keep it from ever losing its rules.
 */
public final class StarvationRescue {
    private static final long SWEEP_MS = 1000;
    private static final int MAX_PLANS_PER_SWEEP = 16;
    /** A link that leaves TCP less than this share of its capacity is flooded. */
    private static final double FLOODED_SHARE = 0.1;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final RoutePlanner planner;
    private final MoveQueue moves;
    /** They take turns, so that those with no other way do not hold up the rest. */
    private final Deque<Flow> waiting = new ArrayDeque<>();

    public StarvationRescue(Environment env, Network network, FlowTable flows, Connections connections, Pins pins,
            RoutePlanner planner, MoveQueue moves) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.planner = planner;
        this.moves = moves;
        env.every(SWEEP_MS, this::sweep);
    }

    private void sweep() {
        if (env.setting(Settings.POLICY) != Policy.UTILITY) {
            return;
        }
        if (waiting.isEmpty()) {
            network.topology().edges().stream().filter(edge -> isFlooded(network.load().of(edge, Direction.FORWARD)))
                    .flatMap(edge -> flows.on(edge.link()).stream())
                    .filter(flow -> flow.placement().ratesBps().isEmpty()).distinct().forEach(waiting::add);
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
        return flow.placement().ratesBps().isEmpty() && !pins.has(flow) && moves.canMove(flow)
                && isFlooded(flow.route(), Set.of(Direction.values()))
                && connections.subflowOf(flow).map(Subflow::isLive).orElse(true);
    }

    private void rescue(Flow flow) {
        Set<Direction> directions = planner.dataDirections(flow);
        if (isFlooded(flow.route(), directions)) {
            planner.replan(flow).filter(plan -> !isFlooded(plan.choice().route(), directions))
                    .ifPresent(plan -> moves.ask(flow, RouteChange.Cause.POLICY, plan.choice()));
        }
    }

    private boolean isFlooded(Route route, Set<Direction> directions) {
        return directions.stream().flatMap(direction -> network.load().between(route, direction).stream())
                .anyMatch(StarvationRescue::isFlooded);
    }

    private static boolean isFlooded(LinkLoad link) {
        return link.tcpCapacityBps() - link.udpBps() < link.capacityBps() * FLOODED_SHARE;
    }
}
