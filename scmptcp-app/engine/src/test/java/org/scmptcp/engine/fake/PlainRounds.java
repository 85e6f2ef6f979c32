package org.scmptcp.engine.fake;

import com.google.common.collect.Maps;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.topology.HostKey;

/**
 * Brings plain rules to the switches as the bundle does: what has changed, in rounds, each after the setups that were
 * asked for before it. Rules go in by their turns and out in the opposite order, and within a turn in any order.
 */
final class PlainRounds {
    private final Fabric fabric;
    private final BiConsumer<Long, Runnable> clock;
    private final Consumer<Runnable> afterSetups;
    private final Random order = new Random(2);
    private final Map<HostKey, List<PlainRule>> given = new HashMap<>();
    private final Map<HostKey, List<PlainRule>> wanted = new LinkedHashMap<>();
    private long begun;
    private long finished;

    /** The clock runs an event after a delay, or at once if that is 0. */
    PlainRounds(Fabric fabric, BiConsumer<Long, Runnable> clock, Consumer<Runnable> afterSetups) {
        this.fabric = fabric;
        this.clock = clock;
        this.afterSetups = afterSetups;
    }

    void set(HostKey host, List<PlainRule> rules) {
        wanted.put(host, rules);
        begin();
    }

    /** The number of the round that brings the last of what has been asked for. */
    long last() {
        return wanted.isEmpty() ? begun : begun + 1;
    }

    boolean hasFinished(long round) {
        return finished >= round;
    }

    private void begin() {
        if (finished < begun || wanted.isEmpty()) {
            return;
        }
        begun++;
        SortedMap<Integer, List<Runnable>> turns = new TreeMap<>();
        Set<Object> added = new HashSet<>();
        wanted.forEach((host, rules) -> {
            Map<Object, PlainRule> before = new LinkedHashMap<>(
                    Maps.uniqueIndex(given.getOrDefault(host, List.of()), PlainRule::place));
            given.put(host, rules);
            for (PlainRule rule : rules) {
                PlainRule was = before.remove(rule.place());
                if (was == null || !was.outPort().equals(rule.outPort()) || !was.label().equals(rule.label())) {
                    added.add(List.of(rule.outPort().switchId(), Tables.matchOf(host, rule)));
                    turns.computeIfAbsent(rule.turn(), key -> new ArrayList<>()).add(() -> put(host, rule, true));
                }
            }
            before.values().forEach(rule ->
                    turns.computeIfAbsent(Integer.MAX_VALUE - rule.turn(), key -> new ArrayList<>()).add(() -> {
                        if (!added.contains(List.of(rule.outPort().switchId(), Tables.matchOf(host, rule)))) {
                            put(host, rule, false);
                        }
                    }));
        });
        wanted.clear();
        afterSetups.accept(() -> proceed(new ArrayDeque<>(turns.values())));
    }

    private void put(HostKey host, PlainRule rule, boolean adds) {
        String switchId = rule.outPort().switchId();
        fabric.tables.plain.put(switchId, Tables.matchOf(host, rule), adds ? Map.entry(host, rule) : null,
                fabric.isReachable(switchId));
        fabric.plainListener.accept(host);
    }

    private void proceed(Deque<List<Runnable>> turns) {
        if (turns.isEmpty()) {
            finished++;
            begin();
            return;
        }
        long delayMs = fabric.plainMs.getAsLong();
        turns.remove().forEach(change -> clock.accept(delayMs == 0 ? 0L : 1 + order.nextInt((int) delayMs), change));
        clock.accept(delayMs, () -> proceed(turns));
    }
}
