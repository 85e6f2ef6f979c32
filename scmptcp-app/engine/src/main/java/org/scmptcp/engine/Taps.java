package org.scmptcp.engine;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Direction;

/** Rules that copy one direction of a pinned flow to the controller for a moment, and still forward it. */
final class Taps {
    private static final int MAX_TAPS = 256;

    private final Context context;
    private final RuleBook ruleBook;
    private final Set<Flow> tapped = new HashSet<>();

    Taps(Context context, RuleBook ruleBook) {
        this.context = context;
        this.ruleBook = ruleBook;
    }

    /** Taps the flow, unless it is tapped, its rules are changing, or there are too many taps. */
    void add(Flow flow, Direction direction) {
        Pin pin = flow.pin;
        int level = ruleBook.nextLevel(flow.ends.tuple());
        if (pin.tap != null || !pin.isComplete() || context.nowMs() < pin.tapFailedAtMs + Pin.RETRY_MS) {
            return;
        }
        if (level <= Rule.MAX_LEVEL && tapped.size() < MAX_TAPS) {
            Rule ingress = flow.rules(direction).findFirst().orElseThrow();
            pin.tap = ruleBook.install(flow, List.of(ingress.copying(level)));
            tapped.add(flow);
        }
    }

    void remove(Flow flow) {
        if (flow.pin.tap != null) {
            ruleBook.remove(flow.pin.tap);
            flow.pin.tap = null;
            tapped.remove(flow);
        }
    }

    /** A flow that loses all its rules loses its tap with them. */
    void tick() {
        tapped.removeIf(flow -> flow.pin.tap == null);
    }

    void failed(Flow flow) {
        flow.pin.tapFailedAtMs = context.nowMs();
        remove(flow);
    }
}
