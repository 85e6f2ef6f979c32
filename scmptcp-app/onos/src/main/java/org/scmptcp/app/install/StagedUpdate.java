package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleOperationsContext;
import org.onosproject.net.flow.FlowRuleService;

/**
 * Changes to the standing rules of any switches, made in stages. ONOS applies batches on a pool of threads, and a
 * switch may reorder one, so each stage waits until the switches have confirmed the one before.
 */
public final class StagedUpdate {
    static final long TIMEOUT_MS = 5000;

    /** In their order. Plain rules have a stage for each turn. */
    enum Stage {
        /** Removes entry rules. */
        LEAVE,
        COPYING,
        FORWARDING,
        /** A port begins to refuse other VLANs only when it has the rules for its own. */
        PORTS,
        /** Removes what an earlier setup had. */
        PRUNE,
        NEAREST_FIRST,
        /** Adds entry rules, now that a frame finds its way behind them. */
        ENTER,
        FARTHEST_FIRST,
        /** Removes what nobody wants any more. */
        SWEEP;

        boolean removes() {
            return this == LEAVE || this == PRUNE || compareTo(FARTHEST_FIRST) >= 0;
        }

        /** Whether the switch lacks its setup if this stage fails. */
        boolean isEssential() {
            return this == FORWARDING || this == PORTS || this == PRUNE || this == ENTER;
        }
    }

    /** What went wrong at one switch. */
    static final class Failure {
        final List<FlowRule> refused = new ArrayList<>();
        /** It lacks its setup or gave no answer, and so was sent nothing more. */
        boolean gaveUp;
        /** The answer that has not come in time, or null. */
        CompletableFuture<?> overdue;
    }

    private final Map<Stage, SortedMap<Integer, Map<DeviceId, Set<FlowRule>>>> stages = new EnumMap<>(Stage.class);
    private final Set<FlowRule> added = new HashSet<>();
    private final Map<DeviceId, Failure> failures = new HashMap<>();

    void put(Stage stage, FlowRule rule) {
        put(stage, 0, rule);
    }

    void addPlain(FlowRule rule, int turn) {
        added.add(rule);
        put(Stage.NEAREST_FIRST, turn, rule);
    }

    /** It has no effect on a rule whose place another takes in this update. */
    void removePlain(FlowRule rule, int turn) {
        put(Stage.FARTHEST_FIRST, -turn, rule);
    }

    private void put(Stage stage, int turn, FlowRule rule) {
        stages.computeIfAbsent(stage, key -> new TreeMap<>()).computeIfAbsent(turn, key -> new HashMap<>())
                .computeIfAbsent(rule.deviceId(), key -> new HashSet<>()).add(rule);
    }

    int size() {
        return stages.values().stream().flatMap(turns -> turns.values().stream())
                .flatMap(batches -> batches.values().stream()).mapToInt(Set::size).sum();
    }

    /**
     * Blocks until all is done, and returns the switches at which something was not.
     *
     * @param reachable asked before each batch. A switch that is not counts as one that gave no answer.
     */
    Map<DeviceId, Failure> run(FlowRuleService service, Predicate<DeviceId> reachable) {
        stages.forEach((stage, turns) -> turns.values().forEach(batches -> {
            Map<DeviceId, CompletableFuture<List<FlowRule>>> answers = new HashMap<>();
            batches.forEach((device, rules) -> {
                if (stage == Stage.FARTHEST_FIRST && rules.removeIf(added::contains) && rules.isEmpty()) {
                    return;
                }
                if (!reachable.test(device)) {
                    failure(device).gaveUp = true;
                } else if (!failures.containsKey(device) || !failure(device).gaveUp) {
                    answers.put(device, apply(service, stage.removes(), rules));
                }
            });
            await(answers.values());
            answers.forEach((device, answer) -> note(stage, device, answer));
        }));
        return failures;
    }

    /** Waits for as long as answers keep coming, since in a large network ONOS needs longer for all. */
    private static void await(Collection<? extends CompletableFuture<?>> answers) {
        Semaphore come = new Semaphore(0);
        answers.forEach(answer -> answer.thenRun(come::release));
        int left = answers.size();
        while (left > 0 && Uninterruptibles.tryAcquireUninterruptibly(come, TIMEOUT_MS, TimeUnit.MILLISECONDS)) {
            left--;
        }
    }

    private void note(Stage stage, DeviceId device, CompletableFuture<List<FlowRule>> answer) {
        if (!answer.isDone()) {
            failure(device).gaveUp = true;
            failure(device).overdue = answer;
        } else if (!answer.join().isEmpty()) {
            failure(device).gaveUp = stage.isEssential();
            failure(device).refused.addAll(answer.join());
        }
    }

    private Failure failure(DeviceId device) {
        return failures.computeIfAbsent(device, key -> new Failure());
    }

    /** Gives the rules that were refused, if the switch ever answers. */
    static CompletableFuture<List<FlowRule>> apply(
            FlowRuleService service, boolean remove, Collection<FlowRule> rules) {
        FlowRuleOperations.Builder batch = FlowRuleOperations.builder();
        rules.forEach(remove ? batch::remove : batch::add);
        CompletableFuture<List<FlowRule>> answer = new CompletableFuture<>();
        service.apply(batch.build(new FlowRuleOperationsContext() {
            @Override
            public void onSuccess(FlowRuleOperations operations) {
                answer.complete(List.of());
            }

            @Override
            public void onError(FlowRuleOperations operations) {
                List<FlowRule> named = operations.stages().stream().flatMap(Set::stream).map(FlowRuleOperation::rule)
                        .collect(toList());
                answer.complete(named.isEmpty() ? List.copyOf(rules) : named);
            }
        }));
        return answer;
    }
}
