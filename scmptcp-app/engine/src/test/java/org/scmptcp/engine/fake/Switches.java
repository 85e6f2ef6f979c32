package org.scmptcp.engine.fake;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Longs;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** One engine's way to the switches. It takes the time that the {@link Fabric} says, and ends with that engine. */
final class Switches implements Dataplane {
    /** The bundle withdraws a set only when its installation has ended, or has taken this much longer. */
    private static final long PATIENCE_MS = 2000;
    private static final long RETRY_MS = 100;

    private final Fabric fabric;
    private final Tables tables;
    private final Random order = new Random(1);
    private final Set<Long> removed = new HashSet<>();
    private final Set<Long> withdrawn = new HashSet<>();
    private final Map<Long, Tuple> tuples = new HashMap<>();
    private final Map<Long, Long> settledAtMs = new HashMap<>();
    /** The flow of each installation and removal that has not been answered. */
    private final Multiset<Tuple> underWay = HashMultiset.create();
    /** By switch, the changes of setup that it has yet to take, one after the other. */
    private final Map<String, Deque<Runnable>> setups = new HashMap<>();
    /** The numbers of those changes, and what waits for those before a number. */
    private final SortedSet<Long> untaken = new TreeSet<>();
    private Map.Entry<Long, Runnable> awaitingSetups;
    private long changes;
    private final PlainRounds rounds;
    /** By switch, when the last confirmation of a setup arrives. None overtakes another. */
    private final Map<String, Long> answeredAtMs = new HashMap<>();
    private int unconfirmed;
    private boolean ended;

    Switches(Fabric fabric) {
        this.fabric = fabric;
        tables = fabric.tables;
        rounds = new PlainRounds(fabric, this::soon, this::afterSetups);
    }

    /** What has been asked for and has not reached the switches is lost. */
    void end() {
        ended = true;
    }

    boolean isChanging(Tuple tuple) {
        return underWay.contains(tuple.canonical());
    }

    boolean isChangingStandingRules() {
        return !setups.isEmpty() || unconfirmed > 0 || !rounds.hasFinished(rounds.last());
    }

    @Override
    public void send(Port port, byte[] frame) {
        fabric.fromController(port, frame);
    }

    @Override
    public void install(long id, List<Rule> rules) {
        fabric.installs++;
        Tuple tuple = rules.get(0).tuple().canonical();
        tuples.put(id, tuple);
        long delayMs = fabric.installMs.applyAsLong(rules);
        settledAtMs.put(id, fabric.time.nowMs() + Math.abs(delayMs));
        // The switches take their rules one by one, and a failure leaves some out.
        for (Rule rule : rules) {
            if (delayMs >= 0 || order.nextBoolean()) {
                after(1 + order.nextInt((int) Math.abs(delayMs)), () -> {
                    if (!withdrawn.contains(id)) {
                        tables.add(id, rule);
                        fabric.rulesListener.accept(rule.tuple());
                    }
                });
            }
        }
        underWay.add(tuple);
        after(Math.abs(delayMs), () -> answer(tuple, (engine, nowMs) ->
                delayMs < 0 ? engine.rulesFailed(nowMs, id) : engine.rulesInstalled(nowMs, id)));
    }

    @Override
    public void remove(long id) {
        Tuple tuple = tuples.containsKey(id) ? tuples.get(id) : tables.ruleSets.get(id).get(0).tuple().canonical();
        assertTrue(removed.add(id), "removed twice");
        underWay.add(tuple);
        soon(Longs.constrainToRange(settledAtMs.getOrDefault(id, 0L) - fabric.time.nowMs(), 0, PATIENCE_MS),
                () -> withdraw(id, tuple));
    }

    @Override
    public void replace(long oldId, long id, List<Rule> rules) {
        fabric.replacements++;
        assertTrue(settledAtMs.get(oldId) <= fabric.time.nowMs(), "the old set is not installed");
        for (Rule old : tables.ruleSets.getOrDefault(oldId, List.of())) {
            assertTrue(rules.stream().anyMatch(rule -> rule.inPort().equals(old.inPort())
                    && rule.priority() != old.priority()), "it needs the same ports and another priority");
        }
        Dataplane.super.replace(oldId, id, rules);
    }

    /** The switches give up their rules one by one, and one that is out of reach only when it is back. */
    private void withdraw(long id, Tuple tuple) {
        withdrawn.add(id);
        long delayMs = fabric.removeMs.getAsLong();
        for (Rule rule : tables.ruleSets.getOrDefault(id, List.of())) {
            after(1 + order.nextInt((int) delayMs), () -> {
                if (fabric.isReachable(rule.outPort().switchId())) {
                    tables.remove(id, rule);
                    fabric.rulesListener.accept(rule.tuple());
                }
            });
        }
        after(delayMs, () -> {
            if (tables.ruleSets.containsKey(id)) {
                after(RETRY_MS, () -> withdraw(id, tuple));
            } else {
                answer(tuple, (engine, nowMs) -> engine.rulesRemoved(nowMs, id));
            }
        });
    }

    @Override
    public void setPlainRules(HostKey host, List<PlainRule> rules) {
        fabric.hostIds.compute(host, (key, old) -> PlainRule.unusualId(host, rules).orElse(null));
        rounds.set(host, rules);
    }

    private void afterSetups(Runnable event) {
        awaitingSetups = Map.entry(changes, event);
        releaseIfSetUp();
    }

    private void releaseIfSetUp() {
        if (awaitingSetups != null && untaken.headSet(awaitingSetups.getKey()).isEmpty()) {
            Runnable event = awaitingSetups.getValue();
            awaitingSetups = null;
            event.run();
        }
    }

    @Override
    public void setUp(SwitchSetup setup) {
        fabric.alphabets.put(setup.switchId(), setup.alphabet());
        change(setup.switchId(), Optional.of(setup));
    }

    @Override
    public void tearDown(String switchId) {
        fabric.alphabets.computeIfPresent(switchId, (id, old) -> Alphabet.of(old.ports(), Set.of()));
        change(switchId, Optional.empty());
    }

    private void change(String switchId, Optional<SwitchSetup> setup) {
        long number = changes++;
        untaken.add(number);
        Deque<Runnable> queue = setups.computeIfAbsent(switchId, key -> new ArrayDeque<>());
        queue.add(() -> {
            tables.setups.put(switchId, SwitchSetup.class, setup.orElse(null), fabric.isReachable(switchId));
            fabric.setupListener.run();
            untaken.remove(number);
            releaseIfSetUp();
            setup.ifPresent(taken -> {
                unconfirmed++;
                confirm(taken, rounds.last());
            });
        });
        if (queue.size() == 1) {
            takeNext(switchId, queue);
        }
    }

    private void takeNext(String switchId, Deque<Runnable> queue) {
        soon(fabric.setupMs.getAsLong(), () -> {
            queue.element().run();
            queue.remove();
            if (queue.isEmpty()) {
                setups.remove(switchId);
            } else {
                takeNext(switchId, queue);
            }
        });
    }

    /** Waits until the switch has the setup and the plain rules. The answer may come after it has a later one. */
    private void confirm(SwitchSetup setup, long round) {
        String switchId = setup.switchId();
        if (tables.setups.known(switchId, SwitchSetup.class) != setup) {
            unconfirmed--;
        } else if (!rounds.hasFinished(round) || !fabric.isReachable(switchId) || tables.setup(switchId) != setup) {
            after(Fabric.INSTALL_MS, () -> confirm(setup, round));
        } else {
            long nowMs = fabric.time.nowMs();
            long delayMs = answeredAtMs.merge(switchId, nowMs + fabric.setupMs.getAsLong(), Math::max) - nowMs;
            Runnable answer = () -> {
                unconfirmed--;
                fabric.tell((engine, atMs) -> engine.switchSetUp(atMs, setup));
            };
            if (delayMs == 0) {
                fabric.afterDecisions(answer);
            } else {
                after(delayMs, answer);
            }
        }
    }

    @Override
    public void hold(Hold hold) {
        fabric.holds++;
        soon(fabric.holdMs.getAsLong(), () -> tables.hold(hold, fabric.time.nowMs()));
    }

    @Override
    public void callRoll(String switchId) {
        fabric.rollCalls++;
        soon(fabric.holdMs.getAsLong(), () -> tables.tracker(switchId).callRoll(fabric.time.nowMs()));
    }

    private void soon(long delayMs, Runnable event) {
        if (delayMs == 0) {
            event.run();
        } else {
            after(delayMs, event);
        }
    }

    private void after(long delayMs, Runnable event) {
        fabric.time.after(delayMs, () -> {
            if (!ended) {
                event.run();
            }
        });
    }

    private void answer(Tuple tuple, BiFunction<Engine, Long, List<Decision>> event) {
        fabric.tell(event);
        underWay.remove(tuple);
        fabric.rulesListener.accept(tuple);
        fabric.rulesListener.accept(tuple.reversed());
    }
}
