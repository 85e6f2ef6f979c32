package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Time;

/**
 * Finds out why rules failed. ONOS tells an application neither which switch refused an intent nor why, so each of its
 * switches is given a few rules that match nothing. One that refuses them, yet confirms their removal, is full.
 */
final class TableProbe {
    private static final long PAUSE_MS = 250;
    /** Less than ONOS's own, which would make a switch that is slow look full. */
    private static final long TIMEOUT_S = 3;

    private enum Answer { ACCEPTED, REFUSED, NONE }

    private final SteeredRules steeredRules;
    private final FlowRuleService service;
    private final DeviceService devices;
    private final EngineLoop loop;
    private volatile long nextMs = Long.MIN_VALUE;

    TableProbe(SteeredRules steeredRules, FlowRuleService service, DeviceService devices, EngineLoop loop) {
        this.steeredRules = steeredRules;
        this.service = service;
        this.devices = devices;
        this.loop = loop;
    }

    /** On the engine's thread. Failures come in crowds, so those during a probe and just after are passed over. */
    void examine(Collection<FlowRule> failed) {
        if (Time.nowMs() < nextMs) {
            return;
        }
        Map<DeviceId, FlowRule> suspects = new LinkedHashMap<>();
        failed.forEach(rule -> suspects.putIfAbsent(rule.deviceId(), rule));
        if (suspects.isEmpty() || !suspects.keySet().stream().allMatch(devices::isAvailable)) {
            return;
        }
        nextMs = Time.nowMs() + TimeUnit.SECONDS.toMillis(2 * TIMEOUT_S);
        List<CompletableFuture<Answer>> answers = suspects.values().stream().map(this::probe).collect(toList());
        CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new)).thenRun(() -> {
            nextMs = Time.nowMs() + PAUSE_MS;
            if (answers.stream().allMatch(answer -> answer.join() == Answer.ACCEPTED)) {
                List<String> ids = suspects.keySet().stream().map(DeviceId::toString).collect(toList());
                loop.post((engine, nowMs) -> engine.ruleRefused(nowMs, ids));
            }
        });
    }

    private CompletableFuture<Answer> probe(FlowRule refused) {
        List<FlowRule> rules = steeredRules.probes(refused);
        return apply(rules, false).thenCompose(added -> apply(rules, true).thenApply(removed -> {
            if (added == Answer.REFUSED && removed == Answer.ACCEPTED) {
                loop.post((engine, nowMs) -> engine.tableFull(nowMs, refused.deviceId().toString()));
            }
            return removed == Answer.ACCEPTED ? added : Answer.NONE;
        }));
    }

    private CompletableFuture<Answer> apply(List<FlowRule> rules, boolean remove) {
        return StagedUpdate.apply(service, remove, rules)
                .thenApply(refused -> refused.isEmpty() ? Answer.ACCEPTED : Answer.REFUSED)
                .completeOnTimeout(Answer.NONE, TIMEOUT_S, TimeUnit.SECONDS);
    }
}
