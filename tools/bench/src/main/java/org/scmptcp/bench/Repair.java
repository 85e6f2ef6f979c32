package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Streams;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.IntentState;
import org.onosproject.net.intent.Key;

/**
 * Follows the repair of all subflows by their intents alone. Each intent of entries is submitted anew, and ONOS calls
 * it installed once the switches have both taken its new rules and given up its old ones.
 */
final class Repair {
    private final Map<Key, FlowRuleIntent> before;
    private final Map<Key, FlowRuleIntent> after = new LinkedHashMap<>();
    private final LongSummaryStatistics submittedNs = new LongSummaryStatistics();
    private final LongSummaryStatistics installedNs = new LongSummaryStatistics();

    /** Call it before the link is cut. */
    Repair(IntentService intents) {
        before = Streams.stream(intents.getIntents()).map(FlowRuleIntent.class::cast).filter(Steered::isEntry)
                .filter(intent -> intents.getIntentState(intent.key()) == IntentState.INSTALLED)
                .collect(toMap(FlowRuleIntent::key, intent -> intent));
    }

    void read(IntentLog.Entry entry) {
        if (entry.type == IntentEvent.Type.INSTALL_REQ) {
            submittedNs.accept(entry.atNs);
        } else if (entry.type == IntentEvent.Type.INSTALLED && Steered.isEntry(entry.intent)) {
            installedNs.accept(entry.atNs);
            after.put(entry.intent.key(), entry.intent);
        }
    }

    boolean isOver() {
        return after.keySet().equals(before.keySet());
    }

    List<FlowRuleIntent> installed() {
        return List.copyOf(after.values());
    }

    /** In the same order. */
    List<FlowRuleIntent> replaced() {
        return after.keySet().stream().map(before::get).collect(toList());
    }

    long firstSubmittedNs() {
        return submittedNs.getMin();
    }

    long lastInstalledNs() {
        return installedNs.getMax();
    }
}
