package org.scmptcp.engine;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** Takes each packet to the flow or the plain route that it belongs to. */
final class Dispatcher {
    private static final int MAX_WAITING_JOINS = 1024;
    /** Less than TCP's first timeout. */
    private static final long LOCATING_MS = 800;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Admission admission;
    private final Handshakes handshakes;
    private final Joins joins;
    private final Lifecycle lifecycle;
    private final PlainForwarder plain;
    private final Overload overload;
    /** Joins that came before their connection's keys did, as they can by way of another switch or node. */
    private final Map<Ends, WaitingJoin> waiting = new LinkedHashMap<>();
    private boolean trustsJoins;

    Dispatcher(Context context, FlowTable flows, Connections connections, Admission admission,
            Handshakes handshakes, Joins joins, Lifecycle lifecycle, PlainForwarder plain, Overload overload) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.admission = admission;
        this.handshakes = handshakes;
        this.joins = joins;
        this.lifecycle = lifecycle;
        this.plain = plain;
        this.overload = overload;
    }

    void trustJoins() {
        trustsJoins = true;
    }

    void dispatch(Packet packet) {
        Frame frame = null;
        boolean defective = true;
        try {
            frame = Frame.parse(packet.frame());
            Optional<Segment> segment = Segment.parse(frame);
            if (segment.isPresent() && isOurs(packet, segment.get())) {
                dispatch(packet, segment.get());
                return;
            }
            defective = segment.isPresent() && !segment.get().isWhole();
        } catch (DefectException e) {
            context.count(Counter.of(e.defect()));
        }
        if (frame != null) {
            overload.forward(packet.inPort(), frame, defective);
        }
    }

    private boolean isOurs(Packet packet, Segment segment) {
        if (!context.isSendersPort(packet.inPort(), segment.frame()) || segment.frame().isToGroup()) {
            return false;
        }
        if (!segment.isWhole()) {
            context.count(Counter.TRUNCATED);
            return false;
        }
        if (!context.settings().scope().contains(segment.tuple())) {
            context.count(Counter.OUT_OF_SCOPE);
            return false;
        }
        return true;
    }

    private void dispatch(Packet packet, Segment segment) {
        segment.options().defect().map(Counter::of).ifPresent(context::count);
        boolean unproven = !trustsJoins && segment.options().joinToken().isPresent();
        if (joins.follow(packet.inPort(), segment)) {
            overload.forwarded(packet.inPort(), segment);
            return;
        }
        if (followKnownFlow(packet.inPort(), segment, unproven) || !overload.admits(packet.inPort(), segment)) {
            return;
        }
        if (!segment.isSyn()) {
            deliver(packet, segment, connections.holding(segment, packet.inPort()));
        } else if (segment.options().joinToken().isEmpty()) {
            deliver(packet, segment, Optional.empty());
        } else if (waiting.containsKey(Ends.of(segment))) {
            context.count(Counter.REPEATED_SYN);
        } else {
            int waitMs = waiting.size() < MAX_WAITING_JOINS ? context.setting(Settings.JOIN_WAIT_MS) : 0;
            WaitingJoin join = new WaitingJoin(packet, segment, context.nowMs(), context.nowMs() + waitMs);
            if (!settle(join)) {
                waiting.put(Ends.of(segment), join);
            }
        }
    }

    void tick() {
        context.leftPorts.expire(context.nowMs());
        waiting.values().removeIf(this::settle);
        joins.tick();
    }

    /** Delivers a join if its connection and destination are known or its wait is over, and tells whether it did. */
    private boolean settle(WaitingJoin join) {
        if (!context.isSendersPort(join.packet.inPort(), join.segment.frame())) {
            // Its host, its port or its whole switch went while it waited.
            context.count(Counter.NO_ROUTE);
            return true;
        }
        List<Membership> candidates = connections.joinedBy(join.segment);
        Optional<Membership> membership = candidates.stream().findFirst();
        if (membership.isEmpty() && context.nowMs() < join.untilMs) {
            return false;
        }
        // An antenna that has just risen may be joined before ONOS has located it. Flooded, the join would be plain.
        if (membership.isPresent() && context.destination(join.segment.frame()).isEmpty()
                && waiting.size() < MAX_WAITING_JOINS && context.nowMs() < join.sinceMs + LOCATING_MS) {
            return false;
        }
        if (membership.isEmpty()) {
            context.count(Counter.UNKNOWN_TOKEN);
        }
        if (membership.isPresent() && !trustsJoins) {
            joins.begin(join.packet.inPort(), join.segment, candidates);
        } else if (!followKnownFlow(join.packet.inPort(), join.segment, false)) {
            deliver(join.packet, join.segment, membership);
        }
        return true;
    }

    /** An unproven join's SYN ends no flow that has its ports. */
    private boolean followKnownFlow(Port inPort, Segment segment, boolean unproven) {
        for (Flow flow : flows.withTuple(segment.tuple())) {
            Direction direction =
                    flow.ends.directionOf(segment, inPort, context.destination(segment.frame()), flow.route)
                            .orElse(null);
            if (direction == null || unproven && (flow.isSupersededBy(segment, direction)
                    || !flow.route.toward(direction).source().equals(inPort))) {
                continue;
            }
            if (flow.isSupersededBy(segment, direction)) {
                context.count(Counter.PORT_REUSED);
                lifecycle.end(flow);
            } else if (!flow.route.toward(direction).source().equals(inPort)) {
                lifecycle.unpin(flow);
            } else {
                overload.follow(flow, inPort, segment);
                handshakes.follow(flow, direction, segment);
                return true;
            }
        }
        return false;
    }

    private void deliver(Packet packet, Segment segment, Optional<Membership> membership) {
        Optional<Flow> admitted = admission.admit(packet.inPort(), segment, membership);
        admitted.ifPresent(lifecycle::began);
        admitted.ifPresentOrElse(
                flow -> handshakes.begin(flow, flow.directionOf(segment.tuple()), segment),
                () -> plain.forward(packet.inPort(), segment.frame()));
    }

    private static final class WaitingJoin {
        final Packet packet;
        final Segment segment;
        final long sinceMs;
        final long untilMs;

        WaitingJoin(Packet packet, Segment segment, long sinceMs, long untilMs) {
            this.packet = packet;
            this.segment = segment;
            this.sinceMs = sinceMs;
            this.untilMs = untilMs;
        }
    }
}
