package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Sets;
import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;

/** Finds the flows whose routes no longer work: a link, port or switch went down, a host moved, or a filter came. */
final class Repair {
    private final Context context;
    private final FlowTable flows;
    private final Planner planner;
    private final Moves moves;
    private final Lifecycle lifecycle;

    Repair(Context context, FlowTable flows, Planner planner, Moves moves, Lifecycle lifecycle) {
        this.context = context;
        this.flows = flows;
        this.planner = planner;
        this.moves = moves;
        this.lifecycle = lifecycle;
    }

    void topologyChanged(Topology before) {
        planner.expire();
        Topology now = context.topology();
        before.linksMissingIn(now).forEach(link -> flows.on(link).forEach(moves::repair));
        Sets.difference(before.hostPorts(), now.hostPorts()).forEach(port -> flows.at(port).forEach(moves::repair));
        moves.proceed();
    }

    void stationMoved(Station station, Port port) {
        for (Flow flow : flows.of(station)) {
            Optional<Move> earlier = moves.awaitedRepair(flow);
            Port source = flow.leadsTo(station, Direction.REVERSE)
                    ? port : earlier.map(move -> move.source).orElse(flow.route.source());
            Port target = flow.leadsTo(station, Direction.FORWARD)
                    ? port : earlier.map(move -> move.target).orElse(flow.route.target());
            if (earlier.isPresent() || !source.equals(flow.route.source()) || !target.equals(flow.route.target())) {
                Move move = moves.repair(flow);
                move.source = source;
                move.target = target;
            }
        }
        moves.proceed();
    }

    /** Those that a filter could match go back to the plain route at once, since it does not hold until then. */
    void filtersChanged(String switchId) {
        context.topology().edges().stream().filter(edge -> edge.link().dst().switchId().equals(switchId))
                .flatMap(edge -> flows.on(edge.link()).stream()).distinct()
                .filter(flow -> context.filters.bar(flow, flow.route)).collect(toList()).forEach(flow -> {
                    lifecycle.unpin(flow);
                    context.symptoms.notePlain(flow.ends.tuple(), PlainCause.FILTERED);
                });
    }
}
