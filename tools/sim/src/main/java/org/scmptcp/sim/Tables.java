package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** The flow tables of all switches, in the order that the engine's {@code Dataplane} prescribes. */
final class Tables {
    private final Timeline time;
    private final Network network;
    private final FloodTree tree;
    private final Map<Long, List<Entry>> ruleSets = new HashMap<>();
    private final Map<Tuple, Pinned> byTuple = new HashMap<>();
    private final Map<Switch, Set<Entry>> ingress = new HashMap<>();
    /** For each destination, the way out of each switch. */
    private final Map<Long, Jack[]> plain = new HashMap<>();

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
            Entry entry = new Entry(ruleSetId, rule, network.jack(rule.inPort()), network.jack(rule.outPort()),
                    rule.ingress() ? new Meter(time) : null);
            entries.add(entry);
            rulesOf(rule.tuple()).add(entry);
            if (rule.ingress()) {
                ingress.get(entry.in.owner).add(entry);
            }
        }
        ruleSets.put(ruleSetId, entries);
        return rules.get(0).tuple();
    }

    Tuple remove(long ruleSetId) {
        List<Entry> entries = ruleSets.remove(ruleSetId);
        for (Entry entry : entries) {
            rulesOf(entry.rule.tuple()).remove(entry);
            ingress.get(entry.in.owner).remove(entry);
        }
        return entries.get(0).rule.tuple();
    }

    void setPlainRules(long dstMac, List<Port> outPorts) {
        Jack[] bySwitch = new Jack[network.switches.size()];
        outPorts.stream().map(network::jack).forEach(jack -> bySwitch[jack.owner.index] = jack);
        plain.put(dstMac, bySwitch);
    }

    /** Null takes the switch's setup away. */
    void setUp(Switch owner, SwitchSetup setup) {
        if (owner.setup == null || setup == null || !owner.setup.treePorts().equals(setup.treePorts())) {
            tree.changed();
        }
        owner.setup = setup;
    }

    void hold(Hold hold) {
        List<Hold> holds = rulesOf(hold.tuple()).holds;
        holds.add(hold);
        time.after(Timeline.seconds(Hold.SECONDS), () -> holds.remove(hold));
    }

    /** How many each switch has. */
    int[] pinnedRules() {
        int[] counts = new int[network.switches.size()];
        ruleSets.values().forEach(entries -> entries.forEach(entry -> counts[entry.in.owner.index]++));
        return counts;
    }

    long plainRules() {
        return plain.values().stream().flatMap(Stream::of).filter(Objects::nonNull).count();
    }

    Set<Entry> ingressRules(Switch owner) {
        return ingress.get(owner);
    }

    /** The result stays up to date, so a frame need not look it up at each hop. */
    Pinned rulesOf(Tuple tuple) {
        return byTuple.computeIfAbsent(tuple, key -> new Pinned());
    }

    /** The way out by a plain rule, or null. */
    Jack plain(Switch at, Nic to) {
        Jack[] bySwitch = plain.get(to.mac);
        return bySwitch == null ? null : bySwitch[at.index];
    }

    /** The way by which a flood goes on toward an interface, or null. */
    Jack flooded(Jack in, Nic to) {
        if (to.jack == null || !in.floods()) {
            return null;
        }
        Jack out = in.owner == to.jack.owner ? to.jack : tree.toward(in.owner, to.jack.owner);
        return out != null && out.floods() ? out : null;
    }

    /** Follows the rules from one interface toward another. UDP has no tuple. */
    Way trace(Nic from, Nic to, Tuple tcp) {
        Pinned rules = tcp == null ? new Pinned() : rulesOf(tcp);
        Way way = new Way(from.jack, rules.winner(from.jack, to.mac), tcp, rules.watch);
        // A way that enters more ports than there are has entered one twice, and is a loop.
        for (Jack in = from.jack; in != null && way.channels.size() <= network.channels.size();) {
            way.switches.add(in.owner.name);
            Entry pinned = rules.winner(in, to.mac);
            Jack out = pinned == null ? plain(in.owner, to) : pinned.out;
            out = out == null ? flooded(in, to) : out;
            if (out == null || out == in || in.owner.setup == null || !in.in.isUp() || !out.out.isUp()) {
                break;
            }
            way.channels.add(out.out);
            way.loose |= pinned == null;
            way.arrives = out.nic == to;
            in = out.peer;
        }
        return way;
    }

    /** What the switches have for one direction of a TCP flow. */
    static final class Pinned {
        final Watch watch = new Watch();

        private final List<Hold> holds = new ArrayList<>();
        private final List<Entry> entries = new ArrayList<>();
        /** Those of the entries, side by side: in a large run, visiting each entry would miss the CPU's cache. */
        private final List<Jack> inJacks = new ArrayList<>();

        boolean isHeld(Switch at, long dstMac) {
            return !holds.isEmpty()
                    && holds.stream().anyMatch(hold -> hold.switchId().equals(at.id) && hold.dstMac() == dstMac);
        }

        /** The rule that takes a packet, or null. */
        Entry winner(Jack in, long dstMac) {
            Entry best = null;
            for (int i = 0; i < inJacks.size(); i++) {
                if (inJacks.get(i) == in && entries.get(i).rule.dstMac() == dstMac
                        && (best == null || entries.get(i).rule.level() > best.rule.level())) {
                    best = entries.get(i);
                }
            }
            return best;
        }

        private void add(Entry entry) {
            entries.add(entry);
            inJacks.add(entry.in);
        }

        private void remove(Entry entry) {
            inJacks.remove(entries.indexOf(entry));
            entries.remove(entry);
        }
    }

    /** A pinned rule in a switch. */
    static final class Entry {
        final long ruleSetId;
        final Rule rule;
        final Jack in;
        final Jack out;
        /** Null unless it is an ingress rule: nobody reads the others' counters. */
        final Meter matched;

        Entry(long ruleSetId, Rule rule, Jack in, Jack out, Meter matched) {
            this.ruleSetId = ruleSetId;
            this.rule = rule;
            this.in = in;
            this.out = out;
            this.matched = matched;
        }
    }
}
