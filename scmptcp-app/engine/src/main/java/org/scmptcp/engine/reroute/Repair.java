package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Sets;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Finds the flows whose routes no longer work: a link, port or switch went down, a host moved, or a filter came. */
public final class Repair {
    private final Network network;
    private final FlowTable flows;
    private final PlainCauses plainCauses;
    private final Steering steering;
    private final RoutePlanner planner;
    private final FlowLifecycle lifecycle;
    private final MoveQueue moves;

    public Repair(Network network, FlowTable flows, PlainCauses plainCauses, Steering steering, RoutePlanner planner,
            FlowLifecycle lifecycle, MoveQueue moves) {
        this.network = network;
        this.flows = flows;
        this.plainCauses = plainCauses;
        this.steering = steering;
        this.planner = planner;
        this.lifecycle = lifecycle;
        this.moves = moves;
    }

    public void topologyChanged(Topology before) {
        planner.topologyChanged();
        steering.leaveDeadEnds();
        Topology now = network.topology();
        before.linksMissingIn(now).forEach(link -> flows.on(link).forEach(moves::repair));
        Sets.difference(before.hostPorts(), now.hostPorts()).forEach(port -> flows.at(port).forEach(moves::repair));
        moves.proceed();
    }

    public void hostMoved(HostKey host, Port port) {
        flows.of(host).forEach(flow -> moves.follow(flow, host, port));
        moves.proceed();
    }

    /** Those that a filter could match go back to the plain route at once, since it does not hold until then. */
    public void filtersChanged(String switchId) {
        steering.leaveDeadEnds();
        network.topology().edges().stream().filter(edge -> edge.link().dst().switchId().equals(switchId))
                .flatMap(edge -> flows.on(edge.link()).stream()).distinct()
                .filter(flow -> steering.isBarred(flow, flow.route())).collect(toList()).forEach(flow -> {
                    lifecycle.unsteer(flow);
                    plainCauses.put(flow.ends.tuple(), PlainCause.FILTERED);
                });
    }
}
