package org.scmptcp.engine;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.PathControl;

/**
 * Looks again at each proven join that was routed around unproven ones, once those are settled. If they came to
 * nothing, it gets the route that they kept it from. If they were real, it gets the refusal that was withheld.
 */
final class Corrections {
    private static final int MAX_LINKS = 4096;
    private static final int MAX_PLANS_PER_SWEEP = 16;
    /** How long a join may wait for its rules to let it move, after the others have timed out. */
    private static final long PATIENCE_MS = 5000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Mover mover;
    private final Commander commander;
    private final Recent<Flow, Claim> waiting = new Recent<>(Claims.MAX_ROUTED);
    /** The links of the claims that have lately lost their routes. */
    private final Recent<Link, Boolean> vacated = new Recent<>(MAX_LINKS);
    private long vacatedAtMs = Long.MIN_VALUE;

    Corrections(Context context, FlowTable flows, Connections connections, Planner planner, Mover mover,
            Commander commander) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.mover = mover;
        this.commander = commander;
    }

    void consider(Claim proven) {
        if (proven.gaveWay) {
            waiting.put(context.nowMs(), proven.flow, proven);
        }
    }

    void vacated(Route route) {
        vacatedAtMs = context.nowMs();
        route.links().forEach(link -> vacated.put(context.nowMs(), link.canonical(), true));
    }

    void tick() {
        long spanMs = context.setting(Settings.HANDSHAKE_TIMEOUT_MS) + PATIENCE_MS;
        waiting.expire(context.nowMs() - spanMs);
        vacated.expire(context.nowMs() - 2 * spanMs);
        long settledBeforeMs = context.claims.oldestRouted().map(claim -> claim.sinceMs).orElse(Long.MAX_VALUE);
        long lastPlan = context.work.routesPlanned + MAX_PLANS_PER_SWEEP;
        for (Claim claim : waiting.values()) {
            if (claim.sinceMs < settledBeforeMs && context.work.routesPlanned < lastPlan && correct(claim)) {
                waiting.remove(claim.flow);
            }
        }
    }

    /** Tells whether it is done with. */
    private boolean correct(Claim claim) {
        Flow flow = claim.flow;
        Optional<Subflow> subflow = connections.subflowOf(flow).filter(Subflow::isLive);
        if (!flows.contains(flow) || flow.fixed || subflow.isEmpty() || !flow.route.equals(claim.choice.route())) {
            return true;
        }
        if (!claim.routesAlone.isEmpty()
                && claim.routesAlone.stream().noneMatch(route -> frees(route, List.of(), claim))) {
            refuse(flow, subflow.get());
            return true;
        }
        if (vacatedAtMs < claim.sinceMs) {
            return true;
        }
        if (!mover.canMove(flow) || !mover.hasSpareRoom()) {
            return false;
        }
        Optional<Membership> member = connections.membership(flow);
        Set<Direction> directions = planner.dataDirections(flow);
        Optional<Choice> reserved = member.filter(found -> !claim.lentRoutes.isEmpty())
                .flatMap(found -> planner.takeReserved(found, flow.route.source(), flow.route.target()));
        reserved.or(() -> planner.replan(flow).filter(plan -> !plan.unwanted()).map(RoutePlan::choice))
                .filter(choice -> frees(choice.route(), flow.route.links(), claim))
                .ifPresent(choice -> mover.move(flow, choice, directions));
        return true;
    }

    /** Tells whether a failed claim has left one of a route's links, other than the given ones, since a join's SYN. */
    private boolean frees(Route route, List<Link> except, Claim join) {
        return route.links().stream().anyMatch(link ->
                !except.contains(link) && vacated.getNewerThan(join.sinceMs - 1, link.canonical()).isPresent());
    }

    private void refuse(Flow flow, Subflow subflow) {
        connections.of(flow).filter(connection -> commander.obstacle(connection, subflow).isEmpty()
                && flows.hasWorkingSubflow(connection, flow.ends, context)).ifPresent(connection ->
                        commander.urge(connection.id(), subflow, PathControl.close(subflow.pathId().orElseThrow()),
                                Optional.empty(), Handshakes.LATE_COMMAND_MS));
    }
}
