package org.scmptcp.sim;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.wire.Tuple;

/** The rules that the switches have for flows and for hosts. */
final class Tables {
    private static final Comparator<Rule> RANK = Comparator.comparing(Rule::role).thenComparing(Rule::priority);

    private final Timeline time;
    private final Network network;
    private final FloodTree tree;
    private final Map<Long, List<Entry>> ruleSets = new HashMap<>();
    private final Map<Tuple, FlowRules> byTuple = new HashMap<>();
    private final Map<Switch, Set<Entry>> ingress = new HashMap<>();
    /** By the host's MAC address, and then by the switch's id. */
    private final Map<Long, ListMultimap<String, PlainRule>> plain = new HashMap<>();

    Tables(Timeline time, Network network) {
        this.time = time;
        this.network = network;
        tree = new FloodTree(network.switches.size());
        network.switches.forEach(each -> ingress.put(each, new LinkedHashSet<>()));
    }

    /** Returns a tuple of the flow whose rules these are, as does {@link #remove}. */
    Tuple install(long ruleSetId, List<Rule> rules) {
        List<Entry> entries = new ArrayList<>(rules.size());
        for (Rule rule : rules) {
            Entry entry = new Entry(ruleSetId, rule, rule.inPort().map(network::simPort).orElse(null),
                    network.simPort(rule.outPort()), rule.role() == Rule.Role.ENTRY ? new ByteCounter(time) : null);
            entries.add(entry);
            rulesOf(rule.tuple()).entries.add(entry);
            if (entry.matched != null) {
                ingress.get(entry.out.owner).add(entry);
            }
        }
        ruleSets.put(ruleSetId, entries);
        return rules.get(0).tuple();
    }

    Tuple remove(long ruleSetId) {
        List<Entry> entries = ruleSets.remove(ruleSetId);
        for (Entry entry : entries) {
            rulesOf(entry.rule.tuple()).entries.remove(entry);
            ingress.get(entry.out.owner).remove(entry);
        }
        return entries.get(0).rule.tuple();
    }

    void setPlainRules(long dstMac, List<PlainRule> rules) {
        plain.put(dstMac, Multimaps.index(rules, rule -> rule.outPort().switchId()));
    }

    /** Null takes the switch's setup away. */
    void setUp(Switch owner, SwitchSetup setup) {
        if (owner.setup == null || setup == null || !owner.setup.treePorts().equals(setup.treePorts())) {
            tree.changed();
        }
        owner.setUp(setup);
    }

    void hold(Hold hold) {
        List<Hold> holds = rulesOf(hold.tuple()).holds;
        holds.add(hold);
        time.after(Timeline.seconds(Hold.SECONDS), () -> holds.remove(hold));
    }

    /** How many each switch has, like the next. */
    int[] flowRuleCounts() {
        int[] counts = new int[network.switches.size()];
        ruleSets.values().forEach(entries -> entries.forEach(entry -> counts[entry.out.owner.index]++));
        return counts;
    }

    /** A host's own switch has one more, by which it knows the host's frames. */
    int[] plainRuleCounts() {
        int[] counts = new int[network.switches.size()];
        plain.values().forEach(rules -> rules.forEach((id, rule) -> counts[network.withId(id).index] +=
                rule.turn() == 0 && rule.takes() == PlainRule.Takes.UNLABELLED ? 2 : 1));
        return counts;
    }

    Set<Entry> ingressRules(Switch owner) {
        return ingress.get(owner);
    }

    /** The result stays up to date, so a frame need not look it up at each hop. */
    FlowRules rulesOf(Tuple tuple) {
        return byTuple.computeIfAbsent(tuple, key -> new FlowRules());
    }

    List<PlainRule> plainRules(Switch at, Nic to) {
        return plain.getOrDefault(to.mac, ImmutableListMultimap.of()).get(at.id);
    }

    /** The way by which a flood goes on toward an interface, or null. */
    SimPort flooded(SimPort in, Nic to) {
        if (to.simPort == null || !in.floods()) {
            return null;
        }
        SimPort out = in.owner == to.simPort.owner ? to.simPort : tree.toward(in.owner, to.simPort.owner);
        return out != null && out.floods() ? out : null;
    }

    /** What the switches have for one direction of a flow. */
    static final class FlowRules {
        final TrackedFlow watch = new TrackedFlow();

        private final List<Hold> holds = new ArrayList<>();
        private final List<Entry> entries = new ArrayList<>();

        boolean isHeld(Switch at, long dstMac) {
            return !holds.isEmpty()
                    && holds.stream().anyMatch(hold -> hold.switchId().equals(at.id) && hold.dstMac() == dstMac);
        }

        /** The rule that takes a frame whose label has run out or that has none, or null. */
        Entry winner(SimPort in, Header header) {
            Entry best = null;
            for (Entry entry : entries) {
                if (entry.takes(in, header) && (best == null || RANK.compare(entry.rule, best.rule) > 0)) {
                    best = entry;
                }
            }
            return best;
        }
    }

    /** A flow's rule in a switch. */
    static final class Entry {
        final long ruleSetId;
        final Rule rule;
        /** Null for a rule that takes labelled frames. */
        final SimPort in;
        final SimPort out;
        /** Null unless it is an entry: nobody reads the others' counters. */
        final ByteCounter matched;

        Entry(long ruleSetId, Rule rule, SimPort in, SimPort out, ByteCounter matched) {
            this.ruleSetId = ruleSetId;
            this.rule = rule;
            this.in = in;
            this.out = out;
            this.matched = matched;
        }

        boolean copies() {
            return rule.role() == Rule.Role.TAP;
        }

        private boolean takes(SimPort by, Header header) {
            return in == null ? by.owner == out.owner && header.matches(rule.arrival().orElseThrow())
                    : by == in && header.dstMac == rule.dstMac() && header.srcMac == rule.srcMac();
        }
    }
}
