package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Streams;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.IntentState;
import org.onosproject.net.intent.Key;

/** Follows the repair of all subflows by their intents alone: when each got new entries, and lost its old ones. */
final class Repair {
    private final IntentService intents;
    private final Map<Set<Criterion>, FlowRuleIntent> before;
    private final Map<Set<Criterion>, IntentLog.Entry> after = new LinkedHashMap<>();
    private final Map<Key, Long> withdrawnNs = new HashMap<>();
    private final LongSummaryStatistics submittedNs = new LongSummaryStatistics();

    /** Call it before the link is cut. */
    Repair(IntentService intents) {
        this.intents = intents;
        before = Streams.stream(intents.getIntents()).map(FlowRuleIntent.class::cast).filter(Steered::isEntry)
                .filter(intent -> intents.getIntentState(intent.key()) == IntentState.INSTALLED)
                .collect(toMap(Steered::subflow, intent -> intent));
    }

    void read(IntentLog.Entry entry) {
        if (entry.type == IntentEvent.Type.INSTALL_REQ) {
            submittedNs.accept(entry.atNs);
        } else if (entry.type == IntentEvent.Type.WITHDRAWN) {
            withdrawnNs.putIfAbsent(entry.intent.key(), entry.atNs);
        } else if (entry.type == IntentEvent.Type.INSTALLED && Steered.isEntry(entry.intent)) {
            after.put(Steered.subflow(entry.intent), entry);
        }
    }

    /** Tells whether every subflow has new entries and the old ones are gone, whose removal would slow the baseline. */
    boolean isOver() {
        return after.keySet().equals(before.keySet()) && before.values().stream()
                .allMatch(old -> withdrawnNs.containsKey(old.key()) && intents.getIntent(old.key()) == null);
    }

    List<FlowRuleIntent> installed() {
        return after.values().stream().map(entry -> entry.intent).collect(toList());
    }

    /** In the same order. */
    List<FlowRuleIntent> replaced() {
        return after.keySet().stream().map(before::get).collect(toList());
    }

    long firstSubmittedNs() {
        return submittedNs.getMin();
    }

    /** How many subflows got entries below their old ones, which took effect only once those were gone. */
    long outranked() {
        return after.keySet().stream().filter(this::isOutranked).count();
    }

    /** When the last subflow took its new path. */
    long lastRepairedNs() {
        return after.keySet().stream().mapToLong(subflow -> isOutranked(subflow)
                ? Math.max(after.get(subflow).atNs, withdrawnNs.get(before.get(subflow).key()))
                : after.get(subflow).atNs).max().orElseThrow();
    }

    private boolean isOutranked(Set<Criterion> subflow) {
        return Steered.priority(before.get(subflow)) > Steered.priority(after.get(subflow).intent);
    }
}
