package org.scmptcp.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.PathControl;

/** What an operator can do to a connection. A request that cannot be met throws, naming the cause. */
final class Operations {
    private static final int MAX_ADDRESS_ID = 255;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Mover mover;
    private final Commander commander;

    Operations(Context context, FlowTable flows, Connections connections, Planner planner, Mover mover,
            Commander commander) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.mover = mover;
        this.commander = commander;
    }

    void open(String connectionId, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        Connection connection = connection(connectionId);
        Subflow like = commandable(connection, srcPort);
        int most = Math.min(PathControl.MAX_COUNT, connection.maxSubflows().orElse(Connection.MAX_SUBFLOWS) - 1);
        checkArgument(count >= 1 && count <= most, "the count must be from 1 to %s on this connection", most);
        checkArgument(addressId.filter(id -> id < 0 || id > MAX_ADDRESS_ID).isEmpty(),
                "an address id is from 0 to %s", MAX_ADDRESS_ID);
        commander.issue(connectionId, like, PathControl.open(like.pathId().orElseThrow(), count), addressId, backup);
    }

    void close(String connectionId, int srcPort) {
        Connection connection = connection(connectionId);
        Subflow subflow = commandable(connection, srcPort);
        checkArgument(commander.hasOther(connection, subflow), "that is the connection's last subflow");
        commander.issue(connectionId, subflow, PathControl.close(subflow.pathId().orElseThrow()), Optional.empty(),
                false);
    }

    void reroute(String connectionId, int srcPort, List<String> switches) {
        Flow flow = flows.get(subflow(connection(connectionId), srcPort).ends())
                .orElseThrow(() -> new IllegalArgumentException("the subflow is idle, and has no rules to move"));
        checkArgument(mover.canMove(flow), "the subflow's rules are still changing; try again in a moment");
        Optional<Membership> membership = connections.membership(flow);
        Set<Direction> directions = planner.dataDirections(flow, membership);
        Route now = flow.route;
        Choice choice = switches.isEmpty()
                ? planner.replan(flow, now.source(), now.target(), membership, directions).orElseThrow().choice()
                : Choice.of(through(now, switches), flow.activity.dataBps());
        if (!choice.route().equals(now)) {
            mover.move(flow, choice, directions);
        }
    }

    private Route through(Route now, List<String> switches) {
        String first = now.source().switchId();
        String last = now.target().switchId();
        checkArgument(switches.get(0).equals(first) && Iterables.getLast(switches).equals(last),
                "the path must run from %s to %s", first, last);
        checkArgument(Set.copyOf(switches).size() == switches.size(), "the path crosses a switch twice");
        Topology topology = context.topology();
        List<Link> links = new ArrayList<>();
        int at = topology.indexOf(now.source());
        for (String next : switches.subList(1, switches.size())) {
            String from = topology.switches().get(at);
            Edge edge = topology.outgoing(at).stream().filter(found -> found.link().dst().switchId().equals(next))
                    .findFirst().orElseThrow(() -> new IllegalArgumentException(
                            "no working link leads from " + from + " to " + Setting.quote(next)));
            links.add(edge.link());
            at = edge.to();
        }
        return Route.of(now.source(), links, now.target());
    }

    private Connection connection(String id) {
        return connections.get(id)
                .orElseThrow(() -> new IllegalArgumentException("no connection has the id " + Setting.quote(id)));
    }

    private Subflow commandable(Connection connection, int srcPort) {
        Subflow subflow = subflow(connection, srcPort);
        checkArgument(subflow.state() != Subflow.State.REFUSED, "the subflow has been closed");
        commander.obstacle(connection, subflow).ifPresent(cause -> {
            throw new IllegalArgumentException("the subflow can take no command: " + cause);
        });
        return subflow;
    }

    private static Subflow subflow(Connection connection, int srcPort) {
        List<Subflow> found = connection.subflows().stream()
                .filter(subflow -> subflow.ends().tuple().srcPort() == srcPort).collect(toList());
        checkArgument(found.size() == 1, "%s of the connection's subflows have the source port %s", found.size(),
                srcPort);
        return found.get(0);
    }
}
