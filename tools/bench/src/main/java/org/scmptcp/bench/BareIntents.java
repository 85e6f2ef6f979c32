package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.Key;
import org.onosproject.net.intent.PathIntent;

/** The baseline: a client that has copies of the application's intents ready, and only submits them. */
final class BareIntents {
    private final IntentService intents;
    private final ApplicationId appId;
    private final IntentLog log;
    private List<FlowRuleIntent> copies = List.of();

    BareIntents(IntentService intents, ApplicationId appId, IntentLog log) {
        this.intents = intents;
        this.appId = appId;
        this.log = log;
    }

    /**
     * Submits copies of a list of intents, and returns the time from the first submission to the last installation.
     * They stay until {@link #clearNs}. The next list's take their keys in order, and so replace them.
     */
    long installNs(List<FlowRuleIntent> originals) throws InterruptedException, TimeoutException {
        Iterator<Key> keys = copies.stream().map(FlowRuleIntent::key).iterator();
        copies = originals.stream().map(original -> new FlowRuleIntent(appId, keys.hasNext() ? keys.next() : null,
                original.flowRules().stream().map(Steered::copy).collect(toList()), original.resources(),
                PathIntent.ProtectionType.PRIMARY, null)).collect(toList());
        return timeNs(intents::submit, IntentEvent.Type.INSTALLED);
    }

    /** Withdraws and purges the copies, and returns the time that the withdrawal took. */
    long clearNs() throws InterruptedException, TimeoutException {
        long tookNs = timeNs(intents::withdraw, IntentEvent.Type.WITHDRAWN);
        timeNs(intents::purge, IntentEvent.Type.PURGED);
        copies = List.of();
        return tookNs;
    }

    private long timeNs(Consumer<FlowRuleIntent> request, IntentEvent.Type answer)
            throws InterruptedException, TimeoutException {
        Map<Key, Long> answeredNs = new HashMap<>();
        long beganNs = System.nanoTime();
        copies.forEach(request);
        log.readUntil("the bare intents to be " + answer, () -> answeredNs.size() == copies.size(), entry -> {
            if (entry.intent.appId().equals(appId) && entry.type == answer) {
                answeredNs.putIfAbsent(entry.intent.key(), entry.atNs);
            }
        });
        return Collections.max(answeredNs.values()) - beganNs;
    }
}
