package org.scmptcp.engine.steering;

import java.util.Optional;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.RateLimiter;
import org.scmptcp.engine.wire.Tuple;

/**
 * Bounds the flows that are steered, in number and in pace. One that is over a limit stays on its plain route, and is
 * tried again when it is next seen. Only a host port cannot be forged, so that is what has a share.
 */
public final class FlowLimits {
    /** Of {@code maxFlowRate}. */
    private static final double PORT_SHARE = 0.5;
    /** So many seconds' worth may come at once. ONOS installs rules several times faster than it removes them. */
    private static final double BURST_S = 5;
    private static final double CROWDED_SHARE = 0.8;
    /** An overload is over when no flow has been turned away for this long. */
    private static final long CALM_MS = 5000;

    private final Environment env;
    private final FlowTable flows;
    private final SwitchTables tables;
    private final Pace admitting;
    /** Apart, so that SYNs which come to nothing cost no flow its rules. */
    private final Pace advising;
    /** Null unless there is an overload. */
    private Long turnedAwayAtMs;

    public FlowLimits(Environment env, FlowTable flows, SwitchTables tables) {
        this.env = env;
        this.flows = flows;
        this.tables = tables;
        admitting = new Pace();
        advising = new Pace();
        env.everyTick(this::endOverload);
    }

    /** Says why one more flow from a port cannot be steered, or else charges for it. */
    public Optional<PlainCause> obstacle(Port source, Tuple tuple) {
        if (holds(source, 1) || flows.withTuple(tuple).size() >= FlowTable.MAX_PER_TUPLE) {
            env.count(Counter.FLOW_LIMIT);
            if (holds(source, 1)) {
                turnAway(flows.size() >= env.setting(Settings.MAX_FLOWS) ? "There are maxFlows flows"
                        : "The port " + source + " has maxPortFlows flows");
            }
            return Optional.of(PlainCause.FLOW_LIMIT);
        }
        if (!admitting.take(source)) {
            env.count(Counter.SHED);
            turnAway("New flows from " + source + " come faster than maxFlowRate allows");
            return Optional.of(PlainCause.OVERLOAD);
        }
        return Optional.empty();
    }

    /** For a flow that ended before it got rules. */
    public void refund(Port source) {
        admitting.giveBack(source);
    }

    /** Charges for a plan at a SYN, and tells whether it may be made. */
    public boolean mayAdvise(Port source) {
        return advising.take(source);
    }

    /** Tells whether the flow takes room that is running out: overall, in a switch, or of its port. */
    boolean isCrowded(Flow flow) {
        return holds(flow.route().source(), CROWDED_SHARE) || tables.isCrowded(flow.route());
    }

    public boolean isOverloaded() {
        return turnedAwayAtMs != null;
    }

    private void endOverload() {
        if (isOverloaded() && env.nowMs() - turnedAwayAtMs >= CALM_MS) {
            turnedAwayAtMs = null;
            env.events().ofPlace(Type.OVERLOAD_ENDED, null, () -> "All new flows are steered again.");
        }
    }

    private boolean holds(Port source, double share) {
        int mostAtPort = env.setting(Settings.MAX_PORT_FLOWS);
        return flows.size() >= env.setting(Settings.MAX_FLOWS) * share
                || mostAtPort > 0 && flows.countFrom(source) >= mostAtPort * share;
    }

    private void turnAway(String cause) {
        if (!isOverloaded()) {
            env.events().ofPlace(Type.OVERLOAD_BEGAN, null, () -> cause + ", so some stay on plain routes.");
        }
        turnedAwayAtMs = env.nowMs();
    }

    /** {@code maxFlowRate}, and each port's share of it. */
    private final class Pace {
        private final RateLimiter<Pace> overall = new RateLimiter<>(BURST_S, env::nowMs);
        private final RateLimiter<Port> byPort = new RateLimiter<>(BURST_S, env::nowMs);

        boolean take(Port port) {
            int perS = env.setting(Settings.MAX_FLOW_RATE);
            return perS == 0 || byPort.take(port, perS * PORT_SHARE) && overall.take(this, perS);
        }

        void giveBack(Port port) {
            int perS = env.setting(Settings.MAX_FLOW_RATE);
            overall.giveBack(this, perS);
            byPort.giveBack(port, perS * PORT_SHARE);
        }
    }
}
