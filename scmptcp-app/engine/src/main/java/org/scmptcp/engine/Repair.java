package org.scmptcp.engine;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;

/** Reroutes at once the flows whose link, port or switch went down, or whose host moved. */
final class Repair {
    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Mover mover;
    private final Lifecycle lifecycle;

    Repair(Context context, FlowTable flows, Connections connections, Planner planner, Mover mover,
            Lifecycle lifecycle) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.mover = mover;
        this.lifecycle = lifecycle;
    }

    void topologyChanged() {
        planner.expire();
        for (Flow flow : flows.all()) {
            if (!context.topology().carries(flow.route) && !mover.retreat(flow)) {
                reroute(flow, flow.route.source(), flow.route.target());
            }
        }
    }

    void stationMoved(Station station, Port port) {
        for (Flow flow : flows.all()) {
            Port source = flow.leadsTo(station, Direction.REVERSE) ? port : flow.route.source();
            Port target = flow.leadsTo(station, Direction.FORWARD) ? port : flow.route.target();
            if (!source.equals(flow.route.source()) || !target.equals(flow.route.target())) {
                reroute(flow, source, target);
            }
        }
    }

    /** A flow that is cut off loses its rules. Its record stays, and its next packet that gets through restores it. */
    private void reroute(Flow flow, Port source, Port target) {
        Set<Port> hostPorts = context.topology().hostPorts();
        Optional<Membership> membership = connections.membership(flow);
        Set<Direction> directions = planner.dataDirections(flow, membership);
        Optional<RoutePlan> plan = hostPorts.contains(source) && hostPorts.contains(target) && !source.equals(target)
                && flow.pin.failedAtMs == null
                ? context.pins.choice(flow, source, target, directions).map(pinned -> RoutePlan.of(pinned, List.of()))
                        .or(() -> planner.replan(flow, source, target, membership, directions))
                : Optional.empty();
        plan.ifPresentOrElse(found -> mover.repair(flow, found.choice(), directions), () -> lifecycle.unpin(flow));
    }
}
