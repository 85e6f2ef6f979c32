package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.IntentState;
import org.onosproject.net.intent.Key;
import org.onosproject.net.intent.PathIntent;

/** The baseline: a client that has copies of the application's intents ready, and only submits them. */
final class BareIntents {
    private final IntentService intents;
    private final ApplicationId appId;
    private final IntentLog log;

    BareIntents(IntentService intents, ApplicationId appId, IntentLog log) {
        this.intents = intents;
        this.appId = appId;
        this.log = log;
    }

    /** Returns the time from the first submission to the last installation, once the copies are gone again. */
    long installNs(List<FlowRuleIntent> originals) throws InterruptedException, TimeoutException {
        List<FlowRuleIntent> copies = copy(originals);
        long beganNs = System.nanoTime();
        copies.forEach(intents::submit);
        long tookNs = lastNs(copies, entry -> entry.type == IntentEvent.Type.INSTALLED) - beganNs;
        remove(copies);
        return tookNs;
    }

    /** The same while each replaces an older one, until all are in and none of the old outranks its successor. */
    long replaceNs(List<FlowRuleIntent> oldOriginals, List<FlowRuleIntent> originals)
            throws InterruptedException, TimeoutException {
        List<FlowRuleIntent> old = copy(oldOriginals);
        List<FlowRuleIntent> copies = copy(originals);
        Set<Key> outranking = IntStream.range(0, old.size())
                .filter(i -> Steered.priority(old.get(i)) > Steered.priority(copies.get(i)))
                .mapToObj(i -> old.get(i).key()).collect(toSet());
        old.forEach(intents::submit);
        log.skipUntil("the old bare intents to be installed", () -> allAre(old, IntentState.INSTALLED));
        long beganNs = System.nanoTime();
        for (int i = 0; i < copies.size(); i++) {
            intents.submit(copies.get(i));
            intents.withdraw(old.get(i));
        }
        long tookNs = lastNs(copies, entry -> entry.type == IntentEvent.Type.INSTALLED
                || entry.type == IntentEvent.Type.WITHDRAWN && outranking.contains(entry.intent.key())) - beganNs;
        purge(old);
        remove(copies);
        return tookNs;
    }

    private List<FlowRuleIntent> copy(List<FlowRuleIntent> originals) {
        return originals.stream().map(original -> new FlowRuleIntent(appId, null,
                original.flowRules().stream().map(Steered::copy).collect(toList()), original.resources(),
                PathIntent.ProtectionType.PRIMARY, null)).collect(toList());
    }

    private long lastNs(List<FlowRuleIntent> copies, Predicate<IntentLog.Entry> counts)
            throws InterruptedException, TimeoutException {
        LongSummaryStatistics times = new LongSummaryStatistics();
        log.readUntil("the bare intents to be installed", () -> allAre(copies, IntentState.INSTALLED), entry -> {
            if (entry.intent.appId().equals(appId) && counts.test(entry)) {
                times.accept(entry.atNs);
            }
        });
        return times.getMax();
    }

    private void remove(List<FlowRuleIntent> copies) throws InterruptedException, TimeoutException {
        copies.forEach(intents::withdraw);
        purge(copies);
    }

    private void purge(List<FlowRuleIntent> copies) throws InterruptedException, TimeoutException {
        log.skipUntil("the bare intents to be withdrawn", () -> allAre(copies, IntentState.WITHDRAWN));
        copies.forEach(intents::purge);
        log.skipUntil("the bare intents to go", () -> allAre(copies, null));
    }

    private boolean allAre(List<FlowRuleIntent> copies, IntentState state) {
        return copies.stream().allMatch(copy -> intents.getIntentState(copy.key()) == state);
    }
}
