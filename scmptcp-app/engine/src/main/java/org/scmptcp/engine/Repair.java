package org.scmptcp.engine;

import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;

/**
 * Reroutes the flows whose link, port or switch went down, or whose host moved. The first go at once, and the others
 * as fast as the dataplane confirms their rules.
 */
final class Repair {
    /** Each is a search for a route, and handshakes wait meanwhile. In a large network a search takes longer. */
    static final int MAX_PER_CALL = 32;
    private static final int MIN_PER_CALL = 8;
    private static final int LINKS_PER_CALL = 50_000;

    private final Context context;
    private final FlowTable flows;
    private final Planner planner;
    private final Mover mover;
    private final Lifecycle lifecycle;
    /** The broken flows, each with the host ports that its new route is to join. */
    private final Map<Flow, Route> waiting = new LinkedHashMap<>();

    Repair(Context context, FlowTable flows, Planner planner, Mover mover, Lifecycle lifecycle) {
        this.context = context;
        this.flows = flows;
        this.planner = planner;
        this.mover = mover;
        this.lifecycle = lifecycle;
    }

    void topologyChanged(Topology before) {
        planner.expire();
        Topology now = context.topology();
        before.linksMissingIn(now).forEach(link -> flows.on(link).forEach(this::check));
        Sets.difference(before.hostPorts(), now.hostPorts()).forEach(port -> flows.at(port).forEach(this::check));
        resume();
    }

    void stationMoved(Station station, Port port) {
        for (Flow flow : flows.of(station)) {
            Route ends = waiting.getOrDefault(flow, flow.route);
            Port source = flow.leadsTo(station, Direction.REVERSE) ? port : ends.source();
            Port target = flow.leadsTo(station, Direction.FORWARD) ? port : ends.target();
            if (!joins(ends, source, target)) {
                enqueue(flow, Route.of(source, List.of(), target));
            }
        }
        resume();
    }

    /** Goes on with the flows that wait, as far as there is room. */
    void resume() {
        int left = Ints.constrainToRange(
                LINKS_PER_CALL / (context.topology().edges().size() + 1), MIN_PER_CALL, MAX_PER_CALL);
        for (; left > 0 && !waiting.isEmpty() && mover.hasRoomToRepair(); left--) {
            Flow flow = waiting.keySet().iterator().next();
            Route ends = waiting.remove(flow);
            flow.broken = false;
            // Meanwhile the flow may have ended, or its link or its host may have come back.
            if (flows.contains(flow)
                    && !(joins(flow.route, ends.source(), ends.target()) && context.topology().carries(flow.route))) {
                reroute(flow, ends.source(), ends.target());
            }
        }
        mover.setRepairsWait(!waiting.isEmpty());
    }

    private void check(Flow flow) {
        if (!flow.broken && !mover.retreat(flow)) {
            enqueue(flow, flow.route);
        }
    }

    private void enqueue(Flow flow, Route ends) {
        flow.broken = true;
        mover.stopAwaiting(flow);
        waiting.put(flow, ends);
    }

    private static boolean joins(Route route, Port source, Port target) {
        return route.source().equals(source) && route.target().equals(target);
    }

    /** A flow that is cut off loses its rules. Its record stays, and it is steered again when it is next seen. */
    private void reroute(Flow flow, Port source, Port target) {
        Set<Port> hostPorts = context.topology().hostPorts();
        Set<Direction> directions = planner.dataDirections(flow);
        Optional<RoutePlan> plan = hostPorts.contains(source) && hostPorts.contains(target) && !source.equals(target)
                && flow.pin.failedAtMs == null
                ? context.pins.choice(flow, source, target, directions).map(pinned -> RoutePlan.of(pinned, List.of()))
                        .or(() -> planner.replan(flow, source, target))
                : Optional.empty();
        plan.ifPresentOrElse(found -> mover.repair(flow, found.choice(), directions), () -> lifecycle.unpin(flow));
    }
}
