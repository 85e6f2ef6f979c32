package org.scmptcp.engine.handshake;

import java.util.List;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.util.RateLimiter;

/**
 * Times the wait between a flow's admission and its rules. A request and its answer take a few round trips, which may
 * be longer than the usual wait. So where many flows end young, the next ones must last longer to get rules.
 */
public final class InstallDelay {
    /** A request and its answer are often over sooner than rules could be installed. */
    public static final long USUAL_MS = 40;
    /** A flow that ends sooner has gained nothing from its rules. */
    static final long LONG_MS = 500;
    /** So many such flows a second may come from a port before its others wait. */
    static final int BRIEF_PER_S = 10;

    private static final double BRIEF_BURST_S = 2;
    private static final long MEMORY_MS = 5000;
    /** A port that is pushed out is only forgiven. */
    private static final int MAX_PORTS = 16_384;

    private final FlowTable flows;
    /** {@code maxFlowRate} and {@code maxFlows} bound these three. The last has the flows of both others. */
    private final BoundedTable<Flow, Flow> waiting;
    private final BoundedTable<Flow, Flow> waitingLong;
    private final BoundedTable<Flow, Flow> young;
    private final RateLimiter<Port> briefFlows;
    private final BoundedTable<Port, Port> churning;

    InstallDelay(Environment env, FlowTable flows) {
        this.flows = flows;
        waiting = env.table(Integer.MAX_VALUE);
        waitingLong = env.table(Integer.MAX_VALUE);
        young = env.table(Integer.MAX_VALUE);
        churning = env.table(MAX_PORTS, MEMORY_MS);
        briefFlows = new RateLimiter<>(BRIEF_BURST_S, env::nowMs);
    }

    void begin(Flow flow) {
        waiting.put(flow, flow);
        young.put(flow, flow);
    }

    /** Returns the flows whose wait is over, including those that have ended meanwhile. */
    List<Flow> takeDue() {
        young.expire(LONG_MS).stream().filter(flow -> !flows.contains(flow))
                .forEach(flow -> endedYoung(flow.route().source()));
        List<Flow> due = waitingLong.expire(LONG_MS - USUAL_MS);
        for (Flow flow : waiting.expire(USUAL_MS)) {
            if (flows.contains(flow) && churning.contains(flow.route().source())) {
                waitingLong.put(flow, flow);
            } else {
                due.add(flow);
            }
        }
        return due;
    }

    private void endedYoung(Port source) {
        if (!briefFlows.take(source, BRIEF_PER_S)) {
            churning.put(source, source);
        }
    }
}
