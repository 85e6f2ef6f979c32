package org.scmptcp.engine.steering;

import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Settings;

/** Takes flows out of steering, and finds those that are idle. That also catches any whose FINs were missed. */
public final class FlowLifecycle {
    private static final long SWEEP_MS = 100;
    /** So 100,000 flows are each looked at every 10 s. */
    public static final int FLOWS_PER_SWEEP = 1024;

    private final Environment env;
    private final FlowTable flows;
    private final Connections connections;
    private final Steering steering;
    private final RoutePlanner planner;
    private final FlowLimits limits;
    private FlowTable.Round round;

    public FlowLifecycle(Environment env, FlowTable flows, Connections connections, Steering steering,
            RoutePlanner planner, FlowLimits limits) {
        this.env = env;
        this.flows = flows;
        this.connections = connections;
        this.steering = steering;
        this.planner = planner;
        this.limits = limits;
        round = flows.round();
        env.every(SWEEP_MS, this::sweep);
    }

    private void sweep() {
        round.next(FLOWS_PER_SWEEP).forEach(this::check);
        round = round.isOver() ? flows.round() : round;
    }

    private void check(Flow flow) {
        long nowMs = env.nowMs();
        if (steering.mayRetry(flow)
                || flow.activity.isIdle(nowMs, env.setting(Settings.IDLE_TIMEOUT_S) * 1000L)) {
            unsteer(flow);
        } else if (idlesEarly(flow)) {
            env.count(Counter.IDLED_EARLY);
            unsteer(flow);
        }
    }

    /** Where room is short, idle flows go sooner. */
    private boolean idlesEarly(Flow flow) {
        long timeoutMs = env.setting(Settings.SHORT_IDLE_TIMEOUT_S) * 1000L;
        return timeoutMs > 0 && flow.activity.quietMs() >= timeoutMs && limits.isCrowded(flow);
    }

    /** Removes a flow's rules and retains its record. It gets a new route when it is next seen. */
    public void unsteer(Flow flow) {
        release(flow);
        connections.retain(flow);
    }

    /** Removes a flow that is over. Its last packets take the plain route. */
    public void end(Flow flow) {
        release(flow);
        connections.forget(flow);
    }

    private void release(Flow flow) {
        flows.remove(flow);
        planner.release(flow);
        steering.end(flow);
    }
}
