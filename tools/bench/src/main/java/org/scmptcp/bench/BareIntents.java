package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.TimeoutException;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.IndexTableId;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.IntentState;
import org.onosproject.net.intent.PathIntent;

/** The baseline: a client that has its intents ready, and only submits them. */
final class BareIntents {
    /** Below the rules of every steered flow, so that the copies replace none and carry no traffic. */
    private static final int PRIORITY = 100;

    private final IntentService intents;
    private final ApplicationId appId;
    private final List<FlowRuleIntent> copies;

    /** Prepares a copy of each original, with the same matches and outputs on the same switches. */
    BareIntents(IntentService intents, ApplicationId appId, List<FlowRuleIntent> originals) {
        this.intents = intents;
        this.appId = appId;
        copies = originals.stream().map(original -> new FlowRuleIntent(appId, null,
                original.flowRules().stream().map(this::copy).collect(toList()), original.resources(),
                PathIntent.ProtectionType.PRIMARY, null)).collect(toList());
    }

    private FlowRule copy(FlowRule rule) {
        return DefaultFlowRule.builder().fromApp(appId).forDevice(rule.deviceId()).withSelector(rule.selector())
                .withTreatment(rule.treatment()).forTable(((IndexTableId) rule.table()).id())
                .withPriority(PRIORITY).makePermanent().build();
    }

    /** Returns the time from the first submission to the last installation, once the copies are gone again. */
    long timeNs(IntentLog log) throws InterruptedException, TimeoutException {
        LongSummaryStatistics installedNs = new LongSummaryStatistics();
        long beganNs = System.nanoTime();
        copies.forEach(intents::submit);
        log.readUntil("the bare intents to be installed", () -> allAre(IntentState.INSTALLED), entry -> {
            if (entry.type == IntentEvent.Type.INSTALLED && entry.intent.appId().equals(appId)) {
                installedNs.accept(entry.atNs);
            }
        });
        remove(log);
        return installedNs.getMax() - beganNs;
    }

    private void remove(IntentLog log) throws InterruptedException, TimeoutException {
        copies.forEach(intents::withdraw);
        log.skipUntil("the bare intents to be withdrawn", () -> allAre(IntentState.WITHDRAWN));
        copies.forEach(intents::purge);
    }

    private boolean allAre(IntentState state) {
        return copies.stream().allMatch(copy -> intents.getIntentState(copy.key()) == state);
    }
}
