package org.scmptcp.engine;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Direction;

/** Rules that copy one direction of a steered flow to the controller for a moment, and still forward it. */
final class Taps {
    private static final int MAX_TAPS = 256;

    private final Context context;
    private final RuleBook ruleBook;
    private final Set<Flow> tapped = new HashSet<>();

    Taps(Context context, RuleBook ruleBook) {
        this.context = context;
        this.ruleBook = ruleBook;
    }

    /** Taps the flow, unless it has a tap, even one on its way out, its rules are changing, or there are too many. */
    void add(Flow flow, Direction direction) {
        Course course = flow.course;
        if (course.tap == null && course.isComplete() && !flow.broken && tapped.size() < MAX_TAPS
                && context.nowMs() >= course.tapFailedAtMs + Course.RETRY_MS
                && ruleBook.isFree(flow.ends.tuple(), Rule.Role.TAP, Rule.LOW)) {
            course.tap = ruleBook.install(flow, List.of(Legs.entry(context.alphabets, flow, direction).toBuilder()
                    .role(Rule.Role.TAP).priority(Rule.LOW).build()));
            tapped.add(flow);
        }
    }

    void remove(Flow flow) {
        ruleBook.remove(flow.course.tap);
        flow.course.tap = null;
        tapped.remove(flow);
    }

    /** A flow that loses all its rules loses its tap with them. */
    void tick() {
        tapped.removeIf(flow -> flow.course.tap == null);
    }

    void failed(Flow flow) {
        flow.course.tapFailedAtMs = context.nowMs();
        remove(flow);
    }
}
