package org.scmptcp.engine;

import static org.scmptcp.api.ScmptcpEvent.Type.OVERLOAD_BEGAN;
import static org.scmptcp.api.ScmptcpEvent.Type.OVERLOAD_ENDED;

import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/**
 * Bounds the flows that are steered, in number and in pace. One that is over a limit stays on its plain route, and is
 * tried again when it is next seen. Only a host port cannot be forged, so that is what has a share.
 */
final class Limits {
    /** Of {@code maxFlowRate}. */
    private static final double PORT_SHARE = 0.5;
    /** So many seconds' worth may come at once. ONOS installs rules several times faster than it removes them. */
    private static final double BURST_S = 5;
    private static final double CROWDED_SHARE = 0.8;
    /** An overload is over when no flow has been turned away for this long. */
    private static final long CALM_MS = 5000;

    final SwitchTables tables;

    private final Context context;
    private final FlowTable flows;
    private final Pace steering = new Pace();
    /** Apart, so that SYNs which come to nothing cost no flow its rules. */
    private final Pace advising = new Pace();
    /** Null unless there is an overload. */
    private Long turnedAwayAtMs;

    Limits(Context context, FlowTable flows) {
        this.context = context;
        this.flows = flows;
        tables = new SwitchTables(context, flows);
    }

    /** Says why one more flow from a port cannot be steered, or else charges for it. */
    Optional<PlainCause> obstacle(Port source, Tuple tuple) {
        if (holds(source, 1) || flows.withTuple(tuple).size() >= FlowTable.MAX_PER_TUPLE) {
            context.count(Counter.FLOW_LIMIT);
            if (holds(source, 1)) {
                turnAway(flows.size() >= context.setting(Settings.MAX_FLOWS) ? "There are maxFlows flows"
                        : "The port " + source + " has maxPortFlows flows");
            }
            return Optional.of(PlainCause.FLOW_LIMIT);
        }
        if (!steering.take(source)) {
            context.count(Counter.SHED);
            turnAway("New flows from " + source + " come faster than maxFlowRate allows");
            return Optional.of(PlainCause.OVERLOAD);
        }
        return Optional.empty();
    }

    /** For a flow that ended before it got rules. */
    void refund(Port source) {
        steering.giveBack(source);
    }

    /** Charges for a plan at a SYN, and tells whether it may be made. */
    boolean mayAdvise(Port source) {
        return advising.take(source);
    }

    /** Tells whether the flow takes room that is running out: overall, in a switch, or of its port. */
    boolean isCrowded(Flow flow) {
        return holds(flow.route.source(), CROWDED_SHARE) || tables.isCrowded(flow.route);
    }

    boolean isOverloaded() {
        return turnedAwayAtMs != null;
    }

    void tick() {
        tables.tick();
        if (isOverloaded() && context.nowMs() - turnedAwayAtMs >= CALM_MS) {
            turnedAwayAtMs = null;
            context.events.ofPlace(OVERLOAD_ENDED, null, () -> "All new flows are steered again.");
        }
    }

    private boolean holds(Port source, double share) {
        int mostAtPort = context.setting(Settings.MAX_PORT_FLOWS);
        return flows.size() >= context.setting(Settings.MAX_FLOWS) * share
                || mostAtPort > 0 && flows.holdings.from(source) >= mostAtPort * share;
    }

    private void turnAway(String cause) {
        if (!isOverloaded()) {
            context.events.ofPlace(OVERLOAD_BEGAN, null, () -> cause + ", so some stay on plain routes.");
        }
        turnedAwayAtMs = context.nowMs();
    }

    /** {@code maxFlowRate}, and each port's share of it. */
    private final class Pace {
        /** A port that is pushed out is only forgiven. */
        private static final int MAX_PORTS = 16_384;

        private final Allowance overall = new Allowance(BURST_S);
        private final Recent<Port, Allowance> byPort = new Recent<>(MAX_PORTS);

        boolean take(Port port) {
            int perS = context.setting(Settings.MAX_FLOW_RATE);
            if (perS == 0) {
                return true;
            }
            Allowance own = byPort.get(port).orElseGet(() -> new Allowance(BURST_S));
            byPort.put(context.nowMs(), port, own);
            return own.take(context.nowMs(), perS * PORT_SHARE) && overall.take(context.nowMs(), perS);
        }

        void giveBack(Port port) {
            overall.giveBack();
            byPort.get(port).ifPresent(Allowance::giveBack);
        }
    }
}
