package org.scmptcp.engine;

import java.util.List;
import org.scmptcp.engine.decision.Rule;

/**
 * What is remembered of one set of pinned rules. The rules themselves would take 80 bytes a hop, and follow from the
 * flow: all those at its present level are for its present route.
 */
final class RuleSet {
    final long id;
    final Flow flow;
    /** All the rules of a set have one level and one purpose. */
    final int level;
    final boolean copies;

    RuleSet(long id, Flow flow, List<Rule> rules) {
        this.id = id;
        this.flow = flow;
        level = rules.get(0).level();
        copies = rules.get(0).copies();
    }
}
