package org.scmptcp.engine.rules;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.util.BoundedTable;

/** Rules that copy one direction of a steered flow to the controller for a moment, and still forward it. */
final class Taps {
    private static final int MAX_TAPS = 256;
    /**
     * A tap that is still wanted after so long, on a flow that sends, was lost, as when a switch changes its master.
     */
    private static final long LOST_MS = 10_000;

    private final Environment env;
    private final RuleSets ruleSets;
    private final Map<Flow, RuleSet> byFlow = new HashMap<>();
    private final Map<Flow, Long> sinceMs = new HashMap<>();
    private final BoundedTable<Flow, Flow> failed;

    Taps(Environment env, RuleSets ruleSets) {
        this.env = env;
        this.ruleSets = ruleSets;
        failed = env.table(MAX_TAPS, Steering.RETRY_MS);
    }

    /** Taps what an entry takes, unless the flow has a tap, even one on its way out, or there are too many. */
    void add(Flow flow, Supplier<Rule> entry) {
        if (sinceMs.containsKey(flow) && flow.activity.dataBps() > 0
                && flow.activity.wasBusyAfter(sinceMs.get(flow) + LOST_MS)) {
            remove(flow);
        }
        if (!byFlow.containsKey(flow) && byFlow.size() < MAX_TAPS && !failed.contains(flow)
                && ruleSets.isFree(flow.ends.tuple(), Rule.Role.TAP, Rule.LOW)) {
            sinceMs.put(flow, env.nowMs());
            byFlow.put(flow, ruleSets.install(
                    flow, List.of(entry.get().toBuilder().role(Rule.Role.TAP).priority(Rule.LOW).build())));
        }
    }

    void remove(Flow flow) {
        sinceMs.remove(flow);
        ruleSets.remove(byFlow.remove(flow));
    }

    void fail(Flow flow) {
        failed.put(flow, flow);
        remove(flow);
    }
}
