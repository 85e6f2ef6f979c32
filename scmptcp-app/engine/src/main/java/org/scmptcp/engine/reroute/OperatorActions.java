package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;
import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;
import static org.scmptcp.api.ScmptcpException.Kind.NOT_FOUND;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.PathBottleneck;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.pipeline.Filters;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Tuple;

/** What an operator can do to a flow. A request that cannot be met throws a {@link ScmptcpException}. */
public final class OperatorActions {
    private static final int MAX_ADDRESS_ID = 255;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final Steering steering;
    private final RoutePlanner planner;
    private final CommandSender commands;
    private final MoveQueue moves;

    public OperatorActions(Environment env, Network network, FlowTable flows, Connections connections, Pins pins,
            Steering steering, RoutePlanner planner, CommandSender commands, MoveQueue moves) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.steering = steering;
        this.planner = planner;
        this.commands = commands;
        this.moves = moves;
    }

    public void requireActive() {
        CONFLICT.unless(!env.isObserving(), "mode", "the mode is observe, which takes no action; set it to active");
    }

    public void open(String name, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        requireActive();
        Connection connection = unended(name);
        Subflow like = commandable(connection, srcPort);
        CONFLICT.unless(!like.deniesJoins(), "srcPort", "the server takes no joins at that subflow's address and port");
        int most = Math.min(PathControl.MAX_COUNT, connection.maxSubflows().orElse(Connection.MAX_SUBFLOWS) - 1);
        BAD_INPUT.unless(
                count >= 1 && count <= most, "count", "the count must be from 1 to %s on this connection", most);
        BAD_INPUT.unless(addressId.filter(id -> id < 0 || id > MAX_ADDRESS_ID).isEmpty(), "addressId",
                "an address id is from 0 to %s", MAX_ADDRESS_ID);
        connection.maxSubflows().ifPresent(limit -> requireRoom(connection, count, limit));
        commands.order(connection.id(), like, PathControl.open(like.pathId().orElseThrow(), count), addressId, backup);
    }

    /** Beside subflows that have rules, one without may well have ended unseen, and must not bar an open. */
    private void requireRoom(Connection connection, int count, int limit) {
        List<Subflow> kept = connection.subflows().stream().filter(each -> !isGoing(connection, each))
                .collect(toList());
        long live = kept.stream().filter(Subflow::isLive).count();
        long open = live > 0 ? live : kept.size();
        int asked = commands.joinsAskedOf(connection.id());
        long room = limit - open - asked;
        CONFLICT.unless(count <= room, "count", "the connection has %s%s of the %s that its client allows, so %s",
                Words.count(open, "subflow"), asked == 0 ? "" : " and " + asked + " on the way,", limit,
                room > 0 ? "only " + room + " more can be opened" : "close one first");
    }

    public void close(String name, int srcPort) {
        requireActive();
        Connection connection = unended(name);
        Subflow subflow = commandable(connection, srcPort);
        requireUnpinned(subflow);
        CONFLICT.unless(commands.hasOther(connection, subflow), "srcPort", "that is the connection's last subflow");
        commands.order(connection.id(), subflow, PathControl.close(subflow.pathId().orElseThrow()), Optional.empty(),
                false);
    }

    public void reroute(String name, int srcPort, List<String> switches) {
        requireActive();
        Subflow subflow = steerable(unended(name), srcPort);
        requireUnpinned(subflow);
        Flow flow = flows.get(subflow.ends())
                .orElseThrow(() -> CONFLICT.of("srcPort", "the subflow is idle, and has no rules to move"));
        move(flow, Direction.FORWARD, switches, "srcPort");
    }

    public void reroute(Tuple asked, List<String> switches) {
        requireActive();
        Flow flow = steered(asked, switches);
        CONFLICT.unless(!pins.has(flow), "flow", "the flow is pinned; unpin it first");
        move(flow, directionOf(flow, asked), switches, "flow");
    }

    /** The switches are given in a direction. The field is the one that named the flow. */
    private void move(Flow flow, Direction way, List<String> switches, String field) {
        Route now = flow.route();
        Optional<Route> given =
                switches.isEmpty() ? Optional.empty() : Optional.of(through(now.toward(way), switches).toward(way));
        CONFLICT.unless(moves.canMove(flow), field, "its rules are still changing; try again in a moment");
        Set<Direction> directions = planner.dataDirections(flow);
        Choice choice = given
                .map(route -> Choice.of(route, new PathBottleneck(network, flow, route, directions).availableBps))
                .orElseGet(() -> planner.replan(flow).orElseThrow().choice());
        CONFLICT.unless(!choice.route().equals(now), "path", "there is nothing to do: %s",
                given.isPresent() ? "it is on that path already" : "the policy prefers the path that it is on");
        CONFLICT.unless(!steering.isBarred(flow, choice.route()), "path", Filters.OBSTACLE);
        moves.ask(flow, RouteChange.Cause.OPERATOR, choice);
    }

    /** Checks a pin, and changes nothing. */
    public Pin draftPin(String name, int srcPort, List<String> switches, long madeAtMs) {
        requireActive();
        Connection connection = unended(name);
        Subflow subflow = steerable(connection, srcPort);
        CONFLICT.unless(!isGoing(connection, subflow), "srcPort", "the subflow is closing, or closed");
        return draftPin(subflow.ends().tuple(), subflow.route(), switches, madeAtMs, "srcPort");
    }

    public Pin draftPin(Tuple asked, List<String> switches, long madeAtMs) {
        requireActive();
        Flow flow = steered(asked, switches);
        connections.membership(flow).ifPresent(member -> CONFLICT.unless(
                !isGoing(member.connection, member.subflow()), "flow", "the subflow is closing, or closed"));
        Direction way = directionOf(flow, asked);
        return draftPin(flow.ends.toward(way).tuple(), flow.route().toward(way), switches, madeAtMs, "flow");
    }

    private Pin draftPin(Tuple tuple, Route now, List<String> switches, long madeAtMs, String field) {
        CONFLICT.unless(pins.get(tuple).isPresent() || pins.all().size() < Pin.LIMIT, field,
                "there are %s pins already, which is the limit", Pin.LIMIT);
        Route route = switches.isEmpty() ? now : through(now, switches);
        CONFLICT.unless(network.topology().admits(route), "path", "its path is down, drained or about to end");
        return Pin.of(tuple, route, madeAtMs);
    }

    /** Of several with a tuple, as on both sides of a router, one that begins where the path does comes first. */
    private Flow steered(Tuple asked, List<String> switches) {
        return network.inEachVlan(asked).flatMap(tuple -> flows.withTuple(tuple).stream())
                .min(Comparator.comparing(flow -> switches.indexOf(
                        flow.route().toward(directionOf(flow, asked)).source().switchId()) != 0))
                .orElseThrow(() -> NOT_FOUND.of(
                        "flow", "no %s flow between those ends is steered", asked.isUdp() ? "UDP" : "TCP"));
    }

    private static Direction directionOf(Flow flow, Tuple inAnyVlan) {
        return flow.directionOf(inAnyVlan.inVlan(flow.ends.tuple().vlan()));
    }

    private Subflow steerable(Connection connection, int srcPort) {
        Subflow subflow = subflow(connection, srcPort);
        CONFLICT.unless(!connection.classIn(env.classes()).exclude(), "srcPort", Classifier.OBSTACLE);
        return subflow;
    }

    private void requireUnpinned(Subflow subflow) {
        CONFLICT.unless(
                pins.get(subflow.ends().tuple()).isEmpty(), "srcPort", "the subflow is pinned; unpin it first");
    }

    private Route through(Route now, List<String> switches) {
        String first = now.source().switchId();
        String last = now.target().switchId();
        BAD_INPUT.unless(switches.get(0).equals(first) && Iterables.getLast(switches).equals(last), "path",
                "the path must run from %s to %s", first, last);
        BAD_INPUT.unless(Set.copyOf(switches).size() == switches.size(), "path", "the path crosses a switch twice");
        List<Link> links = new ArrayList<>();
        for (int hop = 1; hop < switches.size(); hop++) {
            links.add(link(switches.get(hop - 1), switches.get(hop)));
        }
        return Route.of(now.source(), links, now.target());
    }

    private Link link(String from, String to) {
        Topology topology = network.topology();
        List<Link> joining = topology.edges().stream().map(Edge::link)
                .filter(link -> link.src().switchId().equals(from) && link.dst().switchId().equals(to))
                .collect(toList());
        BAD_INPUT.unless(!joining.isEmpty(), "path", "no working link leads from %s to %s", from, Setting.quote(to));
        return joining.stream().filter(link -> !topology.isClosed(link)).findFirst()
                .orElseThrow(() -> CONFLICT.of("path", "the way from %s to %s is drained or about to end", from, to));
    }

    /** Finds a connection by its id, or by a token in eight hexadecimal digits. */
    public Connection connection(String name) {
        List<Connection> found = name.matches("\\p{XDigit}{8}")
                ? connections.withToken(Integer.parseUnsignedInt(name, 16))
                : connections.get(name).stream().collect(toList());
        NOT_FOUND.unless(!found.isEmpty(), "connection", "no open connection has the id or token %s",
                Setting.quote(name));
        CONFLICT.unless(found.size() == 1, "connection", "%s connections have the token %s; use the id of one",
                found.size(), name);
        return found.get(0);
    }

    private Connection unended(String name) {
        Connection connection = connection(name);
        CONFLICT.unless(!connections.hasEnded(connection.id()), "connection",
                "the connection has ended: its last subflow was reset");
        return connection;
    }

    private boolean isGoing(Connection connection, Subflow subflow) {
        return subflow.isDismissed() || connections.wasReset(subflow.ends())
                || commands.isClosing(connection.id(), subflow);
    }

    private Subflow commandable(Connection connection, int srcPort) {
        Subflow subflow = subflow(connection, srcPort);
        CONFLICT.unless(!isGoing(connection, subflow), "srcPort", "the subflow is closing, or closed");
        commands.obstacle(connection, subflow).ifPresent(cause -> {
            throw CONFLICT.of("srcPort", "the subflow can take no command: %s", cause);
        });
        return subflow;
    }

    public static Subflow subflow(Connection connection, int srcPort) {
        List<Subflow> found = connection.subflows().stream()
                .filter(subflow -> subflow.ends().tuple().srcPort() == srcPort).collect(toList());
        NOT_FOUND.unless(!found.isEmpty(), "srcPort", "no open subflow of the connection has the source port %s",
                srcPort);
        CONFLICT.unless(found.size() == 1, "srcPort",
                "%s of the connection's subflows have the source port %s", found.size(), srcPort);
        return found.get(0);
    }
}
