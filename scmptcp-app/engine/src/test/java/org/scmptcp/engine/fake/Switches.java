package org.scmptcp.engine.fake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Tuple;

/** One engine's way to the switches. It takes the time that the {@link Fabric} says, and ends with that engine. */
final class Switches implements Dataplane {
    private final Fabric fabric;
    private final Tables tables;
    private final Random order = new Random(1);
    private final Set<Long> removed = new HashSet<>();
    private final Map<Long, Tuple> tuples = new HashMap<>();
    /** The flow of each installation and removal that has not been answered. */
    private final Multiset<Tuple> underWay = HashMultiset.create();
    /** By switch, the changes of setup that it has yet to take, one after the other. */
    private final Map<String, Deque<Optional<SwitchSetup>>> setups = new HashMap<>();
    /** The steps that are left of each station's latest change. */
    private final Map<Station, Deque<Runnable>> plainSteps = new HashMap<>();
    /** How far each switch was from a station when it was last asked for a rule. */
    private final Map<Station, Map<String, Integer>> plainDistances = new HashMap<>();
    /** By switch, when the last confirmation of a setup arrives. None overtakes another. */
    private final Map<String, Long> answeredAtMs = new HashMap<>();
    private int unconfirmed;
    private boolean ended;

    Switches(Fabric fabric) {
        this.fabric = fabric;
        tables = fabric.tables;
    }

    /** What has been asked for and has not reached the switches is lost. */
    void end() {
        ended = true;
    }

    boolean isChanging(Tuple tuple) {
        return underWay.contains(tuple.canonical());
    }

    boolean isChangingStandingRules() {
        return !setups.isEmpty() || unconfirmed > 0 || !plainSteps.isEmpty();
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
        fabric.gaps.open(rules, plainSteps::containsKey);
        // The switches take their rules one by one, and a failure leaves some out.
        for (Rule rule : rules) {
            if (delayMs >= 0 || order.nextBoolean()) {
                after(1 + order.nextInt((int) Math.abs(delayMs)), () -> {
                    if (!removed.contains(id)) {
                        tables.add(id, rule);
                        fabric.rulesListener.accept(rule.tuple());
                    }
                });
            }
        }
        answer(tuple, Math.abs(delayMs), () -> fabric.tell((engine, nowMs) ->
                delayMs < 0 ? engine.rulesFailed(nowMs, id) : engine.rulesInstalled(nowMs, id)));
    }

    @Override
    public void remove(long id) {
        Tuple tuple = tuples.containsKey(id) ? tuples.get(id) : tables.ruleSets.get(id).get(0).tuple().canonical();
        answer(tuple, fabric.removeMs.getAsLong(), () -> {
            assertTrue(removed.add(id), "removed twice");
            tables.remove(id);
            fabric.tell((engine, nowMs) -> engine.rulesRemoved(nowMs, id));
        });
    }

    @Override
    public void setPlainRules(Station station, List<Port> outPorts, List<Integer> distances) {
        assertEquals(outPorts.size(), distances.size());
        // A repair is planned for the new plain routes, just before those are asked for.
        fabric.gaps.plainRuleChanged(station);
        Map<String, Integer> known = plainDistances.computeIfAbsent(station, key -> new HashMap<>());
        Set<String> dropped = new TreeSet<>(known.keySet());
        SortedMap<Integer, Map<String, Port>> waves = new TreeMap<>();
        for (int i = 0; i < outPorts.size(); i++) {
            String switchId = outPorts.get(i).switchId();
            dropped.remove(switchId);
            known.put(switchId, distances.get(i));
            waves.computeIfAbsent(distances.get(i), key -> new HashMap<>()).put(switchId, outPorts.get(i));
        }
        dropped.forEach(switchId -> waves.computeIfAbsent(Integer.MAX_VALUE - known.get(switchId),
                key -> new HashMap<>()).put(switchId, null));
        Deque<Runnable> steps = new ArrayDeque<>();
        waves.values().forEach(wave -> steps.add(() -> wave.forEach((switchId, port) -> {
            if (!Objects.equals(port, tables.plain.get(switchId, station))) {
                fabric.gaps.plainRuleChanged(station);
            }
            tables.plain.put(switchId, station, port, fabric.isReachable(switchId));
            if (port == null) {
                known.remove(switchId);
            }
        })));
        plainSteps.put(station, steps);
        proceed(station, steps);
    }

    private void proceed(Station station, Deque<Runnable> steps) {
        if (steps.isEmpty()) {
            plainSteps.remove(station);
            return;
        }
        soon(fabric.plainMs.getAsLong(), () -> {
            if (plainSteps.get(station) == steps) {
                steps.remove().run();
                fabric.plainListener.accept(station);
                proceed(station, steps);
            }
        });
    }

    @Override
    public void setUp(SwitchSetup setup) {
        change(setup.switchId(), Optional.of(setup));
    }

    @Override
    public void tearDown(String switchId) {
        change(switchId, Optional.empty());
    }

    private void change(String switchId, Optional<SwitchSetup> setup) {
        Deque<Optional<SwitchSetup>> queue = setups.computeIfAbsent(switchId, key -> new ArrayDeque<>());
        queue.add(setup);
        if (queue.size() == 1) {
            takeNext(switchId, queue);
        }
    }

    private void takeNext(String switchId, Deque<Optional<SwitchSetup>> queue) {
        soon(fabric.setupMs.getAsLong(), () -> {
            Optional<SwitchSetup> setup = queue.remove();
            tables.setups.put(switchId, SwitchSetup.class, setup.orElse(null), fabric.isReachable(switchId));
            fabric.setupListener.run();
            setup.ifPresent(taken -> {
                unconfirmed++;
                confirm(taken, Set.copyOf(plainSteps.keySet()));
            });
            if (queue.isEmpty()) {
                setups.remove(switchId);
            } else {
                takeNext(switchId, queue);
            }
        });
    }

    /** Waits until the switch has the setup and the plain rules. The answer may come after it has a later one. */
    private void confirm(SwitchSetup setup, Set<Station> awaited) {
        String switchId = setup.switchId();
        Set<Station> left = Set.copyOf(Sets.intersection(awaited, plainSteps.keySet()));
        if (tables.setups.known(switchId, SwitchSetup.class) != setup) {
            unconfirmed--;
        } else if (!left.isEmpty() || !fabric.isReachable(switchId) || tables.setup(switchId) != setup) {
            after(Fabric.INSTALL_MS, () -> confirm(setup, left));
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

    private void answer(Tuple tuple, long delayMs, Runnable event) {
        underWay.add(tuple);
        after(delayMs, () -> {
            event.run();
            underWay.remove(tuple);
            fabric.closeGaps();
            fabric.rulesListener.accept(tuple);
            fabric.rulesListener.accept(tuple.reversed());
        });
    }
}
