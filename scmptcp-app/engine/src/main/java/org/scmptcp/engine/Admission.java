package org.scmptcp.engine;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;

/** Begins to steer a flow: gives it a route, its place in a connection and, unless it ends at once, rules. */
final class Admission {
    /** A request and its answer are often over sooner than rules could be installed. */
    static final long GRACE_MS = 40;
    /** A command that follows its handshake is of use for about as long as the routes that were kept for it. */
    static final long LATE_COMMAND_MS = 5000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Steering steering;
    private final Commander commander;
    private final Limits limits;
    private final Grace grace;

    Admission(Context context, FlowTable flows, Connections connections, Planner planner, Steering steering,
            Commander commander, Limits limits) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.steering = steering;
        this.commander = commander;
        this.limits = limits;
        grace = new Grace(context, flows);
    }

    /** Makes a subflow of a complete handshake. If it cannot be steered, it is idle, and stays on its plain route. */
    void open(Opening opening, Segment ack, Membership member, Route plain) {
        Flow flow = new Flow(opening.ends, context.nowMs());
        flow.began(opening, ack);
        Optional<PathInfo> info = opening.syn.options().pathInfo();
        Optional<PathControl> carried = Optional.ofNullable(opening.carried);
        boolean steered = steer(flow, plain, Optional.of(member), () -> planner.routeNew(flow, plain, member,
                info.map(given -> opening.deniesJoins() ? PathInfo.of(given.pathId(), 1) : given), carried));
        SubflowInfo.State state = !steered ? SubflowInfo.State.IDLE
                : carried.filter(control -> !control.opens()).isPresent() ? SubflowInfo.State.REFUSED
                : SubflowInfo.State.ACTIVE;
        // A SYN/ACK that went round us, or had no room, shows what those of later joins will do.
        connections.add(member, flow, opening.lackedRoom || !opening.isAnswered(),
                Subflow.of(flow.ends, member.openedByServer, info.map(PathInfo::pathId), state,
                        steered ? flow.route : plain).denyingJoins(opening.deniesJoins()));
        context.count(opening.isJoin() ? Counter.JOINS : Counter.CONNECTIONS);
        Optional<PathControl> told = carried.or(() -> Optional.ofNullable(flow.control).filter(any -> steered));
        told.ifPresent(control -> context.count(control.opens() ? Counter.ASKED_FOR_MORE : Counter.REFUSED));
        if (opening.isJoin()) {
            commander.joined(member);
        }
        if (steered) {
            enter(flow);
            if (opening.isJoin() && !opening.syn.options().isBackup() && told.map(PathControl::opens).orElse(true)) {
                context.symptoms.watch(flow);
            }
        }
    }

    /** Steers a subflow again that has lost its rules, or has never had any. */
    void resume(Membership member, Route plain, Direction direction, Segment segment) {
        Flow flow = new Flow(member.ends, context.nowMs());
        flow.setAddresses(direction, segment.frame());
        if (steer(flow, plain, Optional.of(member),
                () -> planner.route(flow, plain.source(), plain.target(), Optional.of(member),
                        RouteChange.Cause.RESUMED))) {
            connections.resume(member, flow);
            context.count(Counter.RESUMED);
            enter(flow);
        }
    }

    /** Steers plain TCP. */
    void adopt(Ends ends, Route plain, PlainCause cause) {
        Flow flow = new Flow(ends, context.nowMs());
        flow.plainCause = cause;
        if (steer(flow, plain, Optional.empty(),
                () -> planner.route(flow, plain.source(), plain.target(), Optional.empty(),
                        RouteChange.Cause.OPENED))) {
            context.count(Counter.PLAIN_FLOWS);
            enter(flow);
        }
    }

    private boolean steer(Flow flow, Route plain, Optional<Membership> member, BooleanSupplier routing) {
        Optional<PlainCause> obstacle = limits.obstacle(plain.source(), flow.ends.tuple());
        if (obstacle.isEmpty() && !routing.getAsBoolean()) {
            context.count(Counter.NO_ROUTE);
            obstacle = Optional.of(PlainCause.NO_ROUTE);
        } else if (obstacle.isEmpty() && context.filters.bar(flow, flow.route)) {
            planner.undo(flow, member);
            obstacle = Optional.of(PlainCause.FILTERED);
        } else if (obstacle.isEmpty() && !limits.tables.admits(flow.route)) {
            context.count(Counter.RULE_LIMIT);
            planner.undo(flow, member);
            obstacle = Optional.of(PlainCause.RULE_LIMIT);
        }
        obstacle.ifPresent(cause -> context.symptoms.notePlain(flow.ends.tuple(), cause));
        return obstacle.isEmpty();
    }

    private void enter(Flow flow) {
        flows.add(flow);
        grace.begin(flow);
        if (flow.plainCause == null) {
            context.symptoms.forgetPlain(flow.ends.tuple());
        } else {
            context.symptoms.notePlain(flow.ends.tuple(), flow.plainCause);
        }
    }

    void tick() {
        for (Flow flow : grace.tick()) {
            if (!flows.contains(flow)) {
                limits.refund(flow.route.source());
                continue;
            }
            // A repair may have come first.
            if (flow.course.isEmpty() && flow.course.failedAtMs == null) {
                steering.write(flow);
            }
            connections.subflowOf(flow).filter(subflow -> flow.control != null && subflow.isLive()
                    && commander.obstacle(connections.of(flow).orElseThrow(), subflow).isEmpty())
                    .ifPresent(subflow -> commander.urge(
                            flow.connectionId, subflow, flow.control, Optional.empty(), LATE_COMMAND_MS));
        }
    }
}
