package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.stream.Stream;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.instructions.Instructions.OutputInstruction;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.Intent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.Key;

/** Follows the repair of one link by its intents alone: which flows crossed it, and when each got new rules. */
final class Repair {
    /** The intents that brought new rules to an affected flow. */
    final List<FlowRuleIntent> installed = new ArrayList<>();
    final LongSummaryStatistics submittedNs = new LongSummaryStatistics();
    final LongSummaryStatistics installedNs = new LongSummaryStatistics();

    private final IntentService intents;
    private final Set<ConnectPoint> ends;
    private final Set<Key> earlier;
    private final Set<Set<Criterion>> affected;
    private final Set<Set<Criterion>> waiting;

    /** Call it before the link between the two ends is cut. */
    Repair(IntentService intents, Set<ConnectPoint> ends) {
        this.intents = intents;
        this.ends = ends;
        earlier = Streams.stream(intents.getIntents()).map(Intent::key).collect(toSet());
        affected = rulesOntoLink().map(Repair::flowOf).collect(toSet());
        waiting = new HashSet<>(affected);
    }

    /** How many flows crossed the link. Each direction of a subflow is one. */
    int affectedFlows() {
        return affected.size();
    }

    void read(IntentLog.Entry entry) {
        boolean isInstalled = entry.type == IntentEvent.Type.INSTALLED;
        if (!isInstalled && entry.type != IntentEvent.Type.INSTALL_REQ || earlier.contains(entry.intent.key())) {
            return;
        }
        List<Set<Criterion>> flows = entry.intent.flowRules().stream().map(Repair::flowOf).filter(affected::contains)
                .collect(toList());
        if (!flows.isEmpty()) {
            (isInstalled ? installedNs : submittedNs).accept(entry.atNs);
            if (isInstalled) {
                installed.add(entry.intent);
                flows.forEach(waiting::remove);
            }
        }
    }

    /** Tells whether every flow has new rules and the old ones are gone, whose removal would slow the baseline. */
    boolean isOver() {
        return waiting.isEmpty() && rulesOntoLink().findAny().isEmpty();
    }

    private Stream<FlowRule> rulesOntoLink() {
        return Streams.stream(intents.getIntents()).filter(FlowRuleIntent.class::isInstance)
                .flatMap(intent -> ((FlowRuleIntent) intent).flowRules().stream())
                .filter(rule -> rule.treatment().allInstructions().stream()
                        .filter(OutputInstruction.class::isInstance)
                        .map(output -> new ConnectPoint(rule.deviceId(), ((OutputInstruction) output).port()))
                        .anyMatch(ends::contains));
    }

    /** What a flow's rules have in common from switch to switch. */
    private static Set<Criterion> flowOf(FlowRule rule) {
        return rule.selector().criteria().stream().filter(each -> each.type() != Criterion.Type.IN_PORT)
                .collect(toSet());
    }
}
