package org.scmptcp.engine;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Segment;

/** Rules that copy one direction of a pinned flow to the controller for a moment, and still forward it. */
final class Taps {
    private static final int MAX_TAPS = 256;
    /** Copies are still on their way after their rule has gone. */
    private static final long LATE_COPY_MS = 1000;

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
        tapped.removeIf(other -> other.pin.tap == null);
        if (level <= Rule.MAX_LEVEL && tapped.size() < MAX_TAPS) {
            Rule ingress = flow.rules(direction).findFirst().orElseThrow();
            pin.tap = ruleBook.install(flow, List.of(ingress.copying(level)));
            Map<Direction, Long> untilMs = new HashMap<>(pin.copiesUntilMs);
            untilMs.put(direction, Long.MAX_VALUE);
            pin.copiesUntilMs = ImmutableMap.copyOf(untilMs);
            tapped.add(flow);
        }
    }

    void remove(Flow flow) {
        if (flow.pin.tap != null) {
            ruleBook.remove(flow.pin.tap);
            flow.pin.tap = null;
        }
    }

    void failed(Flow flow) {
        flow.pin.tapFailedAtMs = context.nowMs();
        remove(flow);
    }

    /** Notes that some rule set of the flow's is gone. */
    void removed(Flow flow) {
        if (flow.pin.tap == null) {
            tapped.remove(flow);
        }
        if (flow.pin.tap == null && !ruleBook.hasCopyingRule(flow)) {
            flow.pin.copiesUntilMs = ImmutableMap.copyOf(
                    Maps.transformValues(flow.pin.copiesUntilMs, ms -> Math.min(ms, context.nowMs() + LATE_COPY_MS)));
        }
    }

    /** Tells whether the segment has been forwarded by its switch already. */
    boolean isCopy(Flow flow, Direction direction, Segment segment) {
        // A watch was made before any other address could be learned.
        long copiedMac = flow.pin.watch == null ? flow.pin.dstMac(direction) : flow.ends.toward(direction).dstMac();
        return context.nowMs() < flow.pin.copiesUntilMs.getOrDefault(direction, Long.MIN_VALUE)
                && segment.frame().dstMac() == copiedMac;
    }
}
