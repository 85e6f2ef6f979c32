package org.scmptcp.engine;

import java.util.List;
import org.scmptcp.engine.topology.Port;

/**
 * Times the wait between a flow's admission and its rules. A request and its answer take a few round trips, which may
 * be longer than the usual wait. So where many flows end young, the next ones must last longer to get rules.
 */
final class Grace {
    /** A flow that ends sooner has gained nothing from its rules. */
    static final long LONG_MS = 500;
    /** So many such flows a second may come from a port before its others wait. */
    static final int BRIEF_PER_S = 10;

    private static final double BRIEF_BURST_S = 2;
    private static final long MEMORY_MS = 5000;
    /** A port that is pushed out is only forgiven. */
    private static final int MAX_PORTS = 16_384;

    private final Context context;
    private final FlowTable flows;
    /** {@code maxFlowRate} and {@code maxFlows} bound these three. The last has the flows of both others. */
    private final Recent<Flow, Flow> waiting = new Recent<>(Integer.MAX_VALUE);
    private final Recent<Flow, Flow> waitingLong = new Recent<>(Integer.MAX_VALUE);
    private final Recent<Flow, Flow> young = new Recent<>(Integer.MAX_VALUE);
    private final Recent<Port, Allowance> briefFlows = new Recent<>(MAX_PORTS);
    private final Recent<Port, Port> churning = new Recent<>(MAX_PORTS);

    Grace(Context context, FlowTable flows) {
        this.context = context;
        this.flows = flows;
    }

    void begin(Flow flow) {
        waiting.put(context.nowMs(), flow, flow);
        young.put(context.nowMs(), flow, flow);
    }

    /** Returns the flows whose wait is over, including those that have ended meanwhile. */
    List<Flow> tick() {
        long nowMs = context.nowMs();
        churning.expire(nowMs - MEMORY_MS);
        briefFlows.expire(nowMs - MEMORY_MS);
        young.expire(nowMs - LONG_MS).stream().filter(flow -> !flows.contains(flow))
                .forEach(flow -> endedYoung(flow.route.source()));
        List<Flow> due = waitingLong.expire(nowMs - LONG_MS + Admission.GRACE_MS);
        for (Flow flow : waiting.expire(nowMs - Admission.GRACE_MS)) {
            if (flows.contains(flow) && churning.get(flow.route.source()).isPresent()) {
                waitingLong.put(nowMs, flow, flow);
            } else {
                due.add(flow);
            }
        }
        return due;
    }

    private void endedYoung(Port source) {
        Allowance allowance = briefFlows.get(source).orElseGet(() -> new Allowance(BRIEF_BURST_S));
        briefFlows.put(context.nowMs(), source, allowance);
        if (!allowance.take(context.nowMs(), BRIEF_PER_S)) {
            churning.put(context.nowMs(), source, source);
        }
    }
}
