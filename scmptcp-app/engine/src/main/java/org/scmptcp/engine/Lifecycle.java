package org.scmptcp.engine;

import java.util.List;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;

/** Reads the flows' counters, and ends those that are idle. That also catches any whose FINs were missed. */
final class Lifecycle {
    private static final long SWEEP_MS = 100;
    /** So 100,000 flows are each looked at every 10 s. */
    static final int FLOWS_PER_SWEEP = 1024;
    /** A refused subflow that still carries data after this long was kept by its host. */
    private static final long REFUSAL_MS = 10_000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Steering steering;
    private final Limits limits;
    private FlowTable.Round round;
    private long sweptAtMs = Long.MIN_VALUE;

    Lifecycle(Context context, FlowTable flows, Connections connections, Planner planner, Steering steering,
            Limits limits) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.steering = steering;
        this.limits = limits;
        round = flows.round();
    }

    void read(RuleSet set, Rule rule, long bytes, long clockMs) {
        Flow flow = set.flow;
        Direction direction = flow.directionOf(rule.tuple());
        if (!flow.course.isCounting(set)) {
            return;
        }
        connections.tally().measuring(flow, () -> flow.activity.read(context.nowMs(), direction, bytes, clockMs));
        flow.activity.dataRates().ifPresent(rates -> {
            // Counters are most of the engine's work, and those of acknowledgements seldom change the load.
            if (rates.containsKey(direction) || !rates.equals(flow.placement.ratesBps())) {
                List<LinkLoad> links = flow.placement.setRates(rates);
                if (rates.containsKey(direction)) {
                    flow.appetite.read(context.nowMs(), flow.activity.dataBps(), links,
                            connections.of(flow).map(connection -> connection.subflows().size()).orElse(1));
                }
            }
            if (!rates.isEmpty() && context.nowMs() - flow.refusedAtMs > REFUSAL_MS) {
                connections.advance(flow, SubflowInfo.State.REFUSED, SubflowInfo.State.ACTIVE);
            }
        });
    }

    void tick() {
        if (context.nowMs() < sweptAtMs + SWEEP_MS) {
            return;
        }
        sweptAtMs = context.nowMs();
        round.next(FLOWS_PER_SWEEP).forEach(this::check);
        round = round.isOver() ? flows.round() : round;
        planner.expire();
        connections.expire();
    }

    private void check(Flow flow) {
        long nowMs = context.nowMs();
        if (flow.course.mayRetry(nowMs)
                || flow.activity.isIdle(nowMs, context.setting(Settings.IDLE_TIMEOUT_S) * 1000L)) {
            unpin(flow);
        } else if (idlesEarly(flow)) {
            context.count(Counter.IDLED_EARLY);
            unpin(flow);
        }
    }

    /** Where room is short, idle flows go sooner. */
    private boolean idlesEarly(Flow flow) {
        long timeoutMs = context.setting(Settings.SHORT_IDLE_TIMEOUT_S) * 1000L;
        return timeoutMs > 0 && flow.activity.quietMs() >= timeoutMs && limits.isCrowded(flow);
    }

    /** Removes a flow's rules and retains its record. It gets a new route when it is next seen. */
    void unpin(Flow flow) {
        release(flow);
        connections.retain(flow);
    }

    /** Removes a flow that is over. Its last packets take the plain route. */
    void end(Flow flow) {
        release(flow);
        connections.forget(flow);
    }

    private void release(Flow flow) {
        flows.remove(flow);
        planner.release(flow);
        steering.remove(flow);
    }
}
