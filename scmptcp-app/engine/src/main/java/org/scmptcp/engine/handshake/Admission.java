package org.scmptcp.engine.handshake;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.FlowLimits;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.steering.SwitchTables;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;

/** Begins to steer a flow: gives it a route, its place in a connection and, unless it ends at once, rules. */
public final class Admission {
    /** A command that follows its handshake is of use for about as long as the routes that were kept for it. */
    static final long LATE_COMMAND_MS = 5000;

    private final Environment env;
    private final FlowTable flows;
    private final Connections connections;
    private final Classifier classifier;
    private final PlainCauses plainCauses;
    private final Steering steering;
    private final RoutePlanner planner;
    private final CommandSender commands;
    private final SwitchTables tables;
    private final FlowLimits limits;
    private final HostSymptoms symptoms;
    private final InstallDelay delay;
    /** What the openers of flows in the delay are to be told, and their handshakes did not carry. */
    private final Map<Flow, PathControl> owed = new HashMap<>();

    public Admission(Environment env, FlowTable flows, Connections connections, Classifier classifier,
            PlainCauses plainCauses, Steering steering, RoutePlanner planner, CommandSender commands,
            SwitchTables tables, FlowLimits limits, HostSymptoms symptoms) {
        this.env = env;
        this.flows = flows;
        this.connections = connections;
        this.classifier = classifier;
        this.plainCauses = plainCauses;
        this.steering = steering;
        this.planner = planner;
        this.commands = commands;
        this.tables = tables;
        this.limits = limits;
        this.symptoms = symptoms;
        delay = new InstallDelay(env, flows);
        env.everyTick(this::installDue);
    }

    /** Makes a subflow of a complete handshake. If it cannot be steered, it is idle, and stays on its plain route. */
    void open(Handshake handshake, Segment ack, Membership member, Route plain) {
        Flow flow = new Flow(handshake.ends, Optional.empty(), env.nowMs());
        flow.began(handshake.syn, handshake.answerBefore(ack).map(Segment::seq).orElse(ack.ack() - 1));
        if (handshake.reply != null) {
            flows.learnAddresses(flow, Direction.REVERSE, handshake.reply.segment.frame());
        }
        Optional<PathInfo> info = handshake.syn.options().pathInfo();
        Optional<PathControl> carried = Optional.ofNullable(handshake.carried);
        boolean steered = steer(flow, plain, Optional.of(member), () -> planner.routeNew(flow, plain, member,
                info.map(given -> handshake.deniesJoins() ? PathInfo.of(given.pathId(), 1) : given), carried,
                command -> owed.put(flow, command)));
        if (!steered) {
            owed.remove(flow);
        }
        SubflowInfo.State state = !steered ? SubflowInfo.State.IDLE
                : carried.filter(control -> !control.opens()).isPresent() ? SubflowInfo.State.REFUSED
                : SubflowInfo.State.ACTIVE;
        // A SYN/ACK that went round us, or had no room, shows what those of later joins will do.
        connections.add(member, flow, handshake.lackedRoom || !handshake.isAnswered(),
                Subflow.of(flow.ends, member.openedByServer, info.map(PathInfo::pathId), state,
                        steered ? flow.route() : plain).denyingJoins(handshake.deniesJoins()));
        env.count(handshake.isJoin() ? Counter.JOINS : Counter.CONNECTIONS);
        Optional<PathControl> told = carried.or(() -> Optional.ofNullable(owed.get(flow)));
        told.ifPresent(control -> env.count(control.opens() ? Counter.ASKED_FOR_MORE : Counter.REFUSED));
        if (handshake.isJoin()) {
            commands.joined(member);
        }
        if (steered) {
            enter(flow);
            if (handshake.isJoin() && !handshake.syn.options().isBackup()
                    && told.map(PathControl::opens).orElse(true)) {
                symptoms.watch(flow);
            }
        }
    }

    /** Steers a subflow again that has lost its rules, or has never had any. */
    void resume(Membership member, Route plain, Direction direction, Segment segment) {
        Flow flow = new Flow(member.ends, Optional.empty(), env.nowMs());
        flows.learnAddresses(flow, direction, segment.frame());
        if (steer(flow, plain, Optional.of(member),
                () -> planner.route(flow, plain.source(), plain.target(), Optional.of(member),
                        RouteChange.Cause.RESUMED))) {
            connections.resume(member, flow);
            env.count(Counter.RESUMED);
            enter(flow);
        } else if (flow.trafficClass().exclude()) {
            // It is in use, so its record stays. Without that, it would be matched by its own addresses.
            connections.shelve(member.connection.id(), member.ends);
        }
    }

    /** Steers plain TCP. */
    void adopt(Ends ends, Route plain, PlainCause cause) {
        Flow flow = new Flow(ends, Optional.of(cause), env.nowMs());
        if (steer(flow, plain, Optional.empty(),
                () -> planner.route(flow, plain.source(), plain.target(), Optional.empty(),
                        RouteChange.Cause.OPENED))) {
            env.count(Counter.PLAIN_FLOWS);
            enter(flow);
        }
    }

    /** Steers the UDP flow of a packet, which has lately sent at about that rate. */
    void adoptUdp(FlowPacket packet, Route plain, double bps) {
        Flow flow = new Flow(Ends.of(packet), Optional.of(PlainCause.UDP), env.nowMs());
        if (steer(flow, plain, Optional.empty(), () -> planner.routeMet(flow, plain, bps))) {
            env.count(Counter.UDP_FLOWS);
            enter(flow);
        }
    }

    private boolean steer(Flow flow, Route plain, Optional<Membership> member, BooleanSupplier routing) {
        if (classifier.classify(flow, member).exclude()) {
            return false;
        }
        Optional<PlainCause> obstacle = limits.obstacle(plain.source(), flow.ends.tuple());
        if (obstacle.isEmpty() && !routing.getAsBoolean()) {
            env.count(Counter.NO_ROUTE);
            obstacle = Optional.of(PlainCause.NO_ROUTE);
        } else if (obstacle.isEmpty() && steering.isBarred(flow, flow.route())) {
            planner.undo(flow, member);
            obstacle = Optional.of(PlainCause.FILTERED);
        } else if (obstacle.isEmpty() && !tables.admits(flow.route())) {
            env.count(Counter.RULE_LIMIT);
            planner.undo(flow, member);
            obstacle = Optional.of(PlainCause.RULE_LIMIT);
        }
        obstacle.ifPresent(cause -> plainCauses.put(flow.ends.tuple(), cause));
        if (obstacle.isPresent() && flow.trafficClass().lowDelay()) {
            classifier.lowDelayLinks.markPlain(plain.source(), plain.target());
        }
        return obstacle.isEmpty();
    }

    private void enter(Flow flow) {
        flows.add(flow);
        delay.begin(flow);
        flow.plainCause.ifPresentOrElse(
                cause -> plainCauses.put(flow.ends.tuple(), cause), () -> plainCauses.remove(flow.ends.tuple()));
    }

    private void installDue() {
        for (Flow flow : delay.takeDue()) {
            Optional<PathControl> command = Optional.ofNullable(owed.remove(flow));
            if (flows.contains(flow)) {
                steering.start(flow);
                command.ifPresent(late -> connections.subflowOf(flow).ifPresent(found -> send(flow, found, late)));
            } else {
                limits.refund(flow.route().source());
            }
        }
    }

    /** The subflows on which a close relied may have been told to close themselves. */
    private void send(Flow flow, Subflow subflow, PathControl command) {
        Connection connection = connections.of(flow).orElseThrow();
        if (subflow.isLive() && commands.obstacle(connection, subflow).isEmpty()
                && (command.opens() || commands.hasLiveOther(connection, subflow))) {
            commands.urge(connection.id(), subflow, command, Optional.empty(), LATE_COMMAND_MS);
        }
    }
}
