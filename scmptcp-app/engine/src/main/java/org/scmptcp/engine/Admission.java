package org.scmptcp.engine;

import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.Step;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;

/** Makes a flow out of the first segment that is seen of it: a route, a place in a connection, and rules. */
final class Admission {
    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Pinner pinner;
    private final Watches watches;
    private final SwitchTables tables;

    Admission(Context context, FlowTable flows, Connections connections, Planner planner, Pinner pinner,
            Watches watches, SwitchTables tables) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.pinner = pinner;
        this.watches = watches;
        this.tables = tables;
    }

    /** Returns nothing if the segment is to be forwarded without a trace. */
    Optional<Flow> admit(Port inPort, Segment segment, Optional<Membership> known) {
        return admit(inPort, segment, known, null);
    }

    /** Makes a flow of a join's SYN: at that time, while the claim is unproven, or only now that it is proven. */
    Optional<Flow> admit(Claim claim, Membership member) {
        return admit(claim.source, claim.syn, Optional.of(member), claim);
    }

    /** Gives a join that was routed while it was unproven its place in the connection, which must have room. */
    void confirm(Claim claim, Membership member) {
        connections.makeRoomIn(member);
        planner.confirm(claim, member);
        enrol(claim.flow, claim.syn, Optional.of(member), true);
    }

    private Optional<Flow> admit(Port inPort, Segment segment, Optional<Membership> known, Claim claim) {
        boolean unproven = claim != null && !claim.proven;
        Optional<Port> farPort = context.destination(segment.frame()).filter(port -> !port.equals(inPort));
        if (segment.isReset() || farPort.isEmpty() || context.isObserving()) {
            return Optional.empty();
        }
        if (flows.size() >= context.setting(Settings.MAX_FLOWS)
                || flows.withTuple(segment.tuple()).size() >= FlowTable.MAX_PER_TUPLE) {
            context.count(Counter.FLOW_LIMIT);
            context.symptoms.notePlain(segment.tuple(), PlainCause.FLOW_LIMIT);
            return Optional.empty();
        }
        if (segment.isSyn() && !unproven) {
            connections.forgetEarlierUse(segment, inPort);
            if (flows.withTuple(segment.tuple()).isEmpty()) {
                context.pins.remove(segment.tuple(), null, "portReused", "lapsed, since a new flow has its ports");
            }
        }

        Ends ends = known.map(membership -> membership.ends)
                .orElse(Ends.of(segment).toward(segment.isSynAck() ? Direction.REVERSE : Direction.FORWARD));
        Flow flow = new Flow(ends, context.nowMs());
        flow.claim = unproven ? claim : null;
        boolean forward = flow.directionOf(segment.tuple()) == Direction.FORWARD;
        Optional<Membership> membership = unproven ? known
                : known.isPresent() ? known.filter(connections::makeRoomIn) : connections.startedBy(segment, ends);
        Optional<PathInfo> info = segment.options().pathInfo().filter(found -> segment.isSyn());
        Port source = forward ? inPort : farPort.get();
        if (!planner.route(flow, source, forward ? farPort.get() : inPort, membership, info,
                segment.isSyn() || segment.isSynAck() ? Step.Cause.OPENED : Step.Cause.RESUMED)) {
            return Optional.empty();
        }
        if (!tables.admits(flow.route)) {
            context.count(Counter.RULE_LIMIT);
            context.symptoms.notePlain(segment.tuple(), PlainCause.RULE_LIMIT);
            planner.undo(flow, membership);
            return Optional.empty();
        }

        flow.join = known.isPresent() && segment.options().capable().isEmpty();
        if (!unproven) {
            enrol(flow, segment, membership, known.isPresent());
        }
        flows.add(flow);
        if (claim != null && claim.proven) {
            flow.watched = true;
        } else if (segment.isSyn()) {
            watches.begin(flow);
        }
        pinner.installTransit(flow);
        return Optional.of(flow);
    }

    private void enrol(Flow flow, Segment first, Optional<Membership> membership, boolean known) {
        membership.ifPresent(member -> connections.add(member, flow, first));
        context.count(membership.isEmpty() ? Counter.PLAIN_FLOWS
                : !known ? Counter.CONNECTIONS : first.isSyn() ? Counter.JOINS : Counter.RESUMED);
        context.symptoms.admitted(flow, first, known);
    }
}
