package org.scmptcp.engine.rules;

import java.util.List;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.flow.Flow;

/** What is remembered of one set of a flow's rules: one for each direction, or the relays of both. */
final class RuleSet {
    final long id;
    final Flow flow;
    final Rule.Role role;
    final int priority;
    /** Tells whether its flow has given it up. */
    boolean leaving;
    /** While it waits for its flow's leaving entries to go: how long it is to stay after that. */
    Long lingerMs;

    RuleSet(long id, Flow flow, List<Rule> rules) {
        this.id = id;
        this.flow = flow;
        role = rules.get(0).role();
        priority = rules.get(0).priority();
    }
}
