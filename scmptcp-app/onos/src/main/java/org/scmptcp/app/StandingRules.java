package org.scmptcp.app;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleOperationsContext;
import org.onosproject.net.flow.FlowRuleService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the rules that belong to no flow: the plain rules and those that intercept.
 *
 * <p>ONOS applies batches on a pool of threads, so a later one can overtake an earlier. Only one is in flight here,
 * and the next holds whatever has changed since.
 */
final class StandingRules {
    private static final long BATCH_TIMEOUT_S = 5;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final FlowRuleService service;
    private final EngineLoop loop;
    private final Map<Object, List<FlowRule>> groups = new HashMap<>();
    /** Rules are equal when their switch, priority and match are. The value is the rule to add, or nothing. */
    private final Map<FlowRule, Optional<FlowRule>> changes = new LinkedHashMap<>();
    private final Set<FlowRule> inherited = new HashSet<>();
    private int inFlight;

    StandingRules(FlowRuleService service, EngineLoop loop) {
        this.service = service;
        this.loop = loop;
    }

    /** Notes the rules that an earlier activation left. They keep traffic flowing until this one has its own. */
    void start(ApplicationId appId) {
        Iterable<FlowEntry> entries = service.getFlowEntriesById(appId);
        loop.run(() -> entries.forEach(entry -> {
            if (entry.priority() < FlowRules.PINNED_PRIORITY) {
                inherited.add(new DefaultFlowRule(entry));
            }
        }));
    }

    /** Removes the inherited rules that this activation has not asked for. */
    void dropInherited() {
        groups.values().forEach(rules -> rules.forEach(inherited::remove));
        inherited.forEach(rule -> change(rule, Optional.empty()));
        inherited.clear();
    }

    /** Called once the engine's thread has ended. The plain rules stay, so that known hosts still reach each other. */
    void stop() {
        service.removeFlowRules(Stream.concat(groups.values().stream().flatMap(List::stream), changes.keySet().stream())
                .filter(rule -> rule.priority() == FlowRules.INTERCEPT_PRIORITY).distinct().toArray(FlowRule[]::new));
    }

    /** Replaces the rules of one group, such as a station or a port. */
    void set(Object group, List<FlowRule> rules) {
        Map<FlowRule, FlowRule> old = new HashMap<>();
        groups.getOrDefault(group, List.of()).forEach(rule -> old.put(rule, rule));
        groups.compute(group, (key, value) -> rules.isEmpty() ? null : rules);
        for (FlowRule rule : rules) {
            FlowRule before = old.remove(rule);
            if (before == null || !before.exactMatch(rule)) {
                change(rule, Optional.of(rule));
            }
        }
        old.keySet().forEach(rule -> change(rule, Optional.empty()));
    }

    int pending() {
        return changes.size() + inFlight;
    }

    private void change(FlowRule rule, Optional<FlowRule> wanted) {
        if (changes.isEmpty()) {
            loop.run(this::flush);
        }
        changes.put(rule, wanted);
    }

    private void flush() {
        if (inFlight > 0 || changes.isEmpty()) {
            return;
        }
        FlowRuleOperations.Builder batch = FlowRuleOperations.builder();
        changes.forEach((rule, wanted) -> wanted.ifPresentOrElse(batch::add, () -> batch.remove(rule)));
        inFlight = changes.size();
        changes.clear();

        // ONOS keeps what a switch has not confirmed, and sends it again after its next poll.
        CompletableFuture<Void> done = new CompletableFuture<>();
        done.completeOnTimeout(null, BATCH_TIMEOUT_S, TimeUnit.SECONDS).thenRun(() -> loop.run(() -> {
            inFlight = 0;
            flush();
        }));
        service.apply(batch.build(new FlowRuleOperationsContext() {
            @Override
            public void onSuccess(FlowRuleOperations operations) {
                done.complete(null);
            }

            @Override
            public void onError(FlowRuleOperations operations) {
                log.debug("Some rules were not confirmed: {}", operations);
                done.complete(null);
            }
        }));
    }
}
