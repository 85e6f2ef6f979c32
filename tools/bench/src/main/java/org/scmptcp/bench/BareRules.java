package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleOperationsContext;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.intent.FlowRuleIntent;

/** The baseline without intents: a client that gives {@link FlowRuleService} all the rules in one batch. */
final class BareRules {
    private static final long TIMEOUT_S = 20;

    private final FlowRuleService service;
    private final List<FlowRule> copies;

    BareRules(FlowRuleService service, List<FlowRuleIntent> originals) {
        this.service = service;
        copies = originals.stream().flatMap(intent -> intent.flowRules().stream()).map(Steered::copy).collect(toList());
    }

    /** Returns the time until the switches have confirmed the copies, once those are gone again. */
    long installNs() {
        long tookNs = timeNs(FlowRuleOperations.Builder::add);
        timeNs(FlowRuleOperations.Builder::remove);
        return tookNs;
    }

    private long timeNs(BiConsumer<FlowRuleOperations.Builder, FlowRule> operation) {
        CompletableFuture<Long> doneNs = new CompletableFuture<>();
        FlowRuleOperations.Builder batch = FlowRuleOperations.builder();
        copies.forEach(copy -> operation.accept(batch, copy));
        long beganNs = System.nanoTime();
        service.apply(batch.build(new FlowRuleOperationsContext() {
            @Override
            public void onSuccess(FlowRuleOperations operations) {
                doneNs.complete(System.nanoTime());
            }

            @Override
            public void onError(FlowRuleOperations operations) {
                doneNs.completeExceptionally(new IllegalStateException("a switch refused bare rules"));
            }
        }));
        return doneNs.orTimeout(TIMEOUT_S, TimeUnit.SECONDS).join() - beganNs;
    }
}
