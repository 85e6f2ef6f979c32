package org.scmptcp.engine.fake;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** The flow tables of all switches, with the priorities that {@link Dataplane} prescribes. */
public final class Tables {
    public final Map<Long, List<Rule>> ruleSets = new LinkedHashMap<>();
    final Map<Rule, Long> bytes = new HashMap<>();
    final StandingRules<Station, Port> plain = new StandingRules<>();
    final StandingRules<Class<?>, SwitchSetup> setups = new StandingRules<>();
    private final Map<Hold, Long> holdsEndAtMs = new HashMap<>();
    private final Map<String, Tracker> trackers = new HashMap<>();
    /** The storms spend much of their time here, so the key is only what is quick to hash. */
    private final Map<Long, List<Rule>> buckets = new HashMap<>();
    /** In the switches, but unknown to the controller. */
    private final Set<Rule> forgotten = new LinkedHashSet<>();
    /** Known to the controller, but lost by their switches. */
    private final Set<Rule> wiped = new HashSet<>();
    /** If it is set, what no steered flow's rule takes is lost, so that neither plain rules nor floods hide a gap. */
    public boolean onlySteered;

    void add(long id, Rule rule) {
        Predicate<Rule> clashes = old -> old.level() == rule.level()
                && matches(old, rule.inPort(), rule.dstMac(), rule.tuple());
        bucket(rule).removeIf(clashes.and(forgotten::remove));
        assertTrue(bucket(rule).stream().noneMatch(clashes), "a clash");
        bucket(rule).add(rule);
        wiped.remove(rule);
        ruleSets.computeIfAbsent(id, key -> new ArrayList<>()).add(rule);
    }

    void remove(long id) {
        for (Rule rule : Objects.requireNonNullElse(ruleSets.remove(id), List.<Rule>of())) {
            bytes.remove(rule);
            wiped.remove(rule);
            bucket(rule).remove(rule);
        }
    }

    /** Renames the sets for the next engine, unless the controller has forgotten them. */
    List<OldRules> bequeath(boolean restarted) {
        plain.bequeath(restarted);
        setups.bequeath(restarted);
        if (restarted) {
            ruleSets.values().forEach(forgotten::addAll);
            ruleSets.clear();
        }
        List<List<Rule>> sets = List.copyOf(ruleSets.values());
        ruleSets.clear();
        List<OldRules> old = new ArrayList<>();
        for (List<Rule> set : sets) {
            old.add(OldRules.of(-1 - old.size(), set.get(0).tuple(), set.get(0).level()));
            ruleSets.put((long) -old.size(), set);
        }
        return old;
    }

    /** Deletes the forgotten rules, and the standing ones that the engine has not asked for, as ONOS's poll does. */
    void sweep(Predicate<String> reachable) {
        plain.sweep(reachable);
        setups.sweep(reachable);
        forgotten.forEach(rule -> bucket(rule).remove(rule));
        wiped.removeAll(forgotten);
        forgotten.clear();
    }

    boolean hasForgotten() {
        return !forgotten.isEmpty() || plain.hasUnclaimed() || setups.hasUnclaimed();
    }

    void wipe(String switchId) {
        rules().filter(rule -> rule.inPort().switchId().equals(switchId)).forEach(wiped::add);
        bytes.keySet().removeAll(wiped);
        plain.wipe(switchId);
        setups.wipe(switchId);
        trackers.remove(switchId);
        holdsEndAtMs.keySet().removeIf(hold -> hold.switchId().equals(switchId));
    }

    /** Gives a switch the rules that it has lost, as ONOS's poll does. */
    public void refill(String switchId) {
        wiped.removeIf(rule -> rule.inPort().switchId().equals(switchId) && !forgotten.contains(rule));
        plain.refill(switchId);
        setups.refill(switchId);
    }

    /** One direction's rules, for the message of a failure. */
    public String describe(Tuple tuple) {
        return rules().filter(rule -> rule.tuple().equals(tuple))
                .map(rule -> rule.inPort() + " to " + rule.outPort() + " at level " + rule.level()
                        + (forgotten.contains(rule) ? ", forgotten" : "") + (wiped.contains(rule) ? ", wiped" : ""))
                .sorted().collect(Collectors.joining("\n", "\nThe rules for " + tuple + ":\n", ""));
    }

    /** Tells whether a switch has lost rules that no controller knows of. The others may then lead anywhere. */
    boolean isBeyondRepair(Tuple tuple) {
        return wiped.stream().anyMatch(rule -> rule.tuple().equals(tuple) && forgotten.contains(rule));
    }

    public boolean lacksRulesOf(Tuple tuple) {
        return wiped.stream().anyMatch(rule -> rule.tuple().canonical().equals(tuple.canonical()));
    }

    private List<Rule> bucket(Rule rule) {
        return buckets.computeIfAbsent(key(rule.inPort(), rule.tuple()), key -> new ArrayList<>());
    }

    private static long key(Port inPort, Tuple tuple) {
        return 0x9e3779b97f4a7c15L * inPort.hashCode() + 65_537L * tuple.srcPort() + tuple.dstPort();
    }

    private static boolean matches(Rule rule, Port inPort, long dstMac, Tuple tuple) {
        return rule.dstMac() == dstMac && rule.inPort().equals(inPort) && rule.tuple().equals(tuple);
    }

    public Stream<Rule> rules() {
        return Stream.concat(ruleSets.values().stream().flatMap(List::stream), forgotten.stream());
    }

    /** Null if the switch has none. It then forwards nothing. */
    public SwitchSetup setup(String switchId) {
        return setups.get(switchId, SwitchSetup.class);
    }

    /** Tells whether what comes in by a port may be copied. */
    public boolean isWatched(Port port) {
        SwitchSetup setup = setup(port.switchId());
        return setup != null && setup.edge() && !setup.treePorts().contains(port)
                && !setup.blockedPorts().contains(port);
    }

    /** The ports by which each station's frames leave the switches. */
    public Map<Station, List<Port>> plainRules() {
        return Maps.toMap(plain.keys(), station -> List.copyOf(plain.bySwitch(station).values()));
    }

    /** The ports by which a switch floods a frame, each with the tag that it leaves with. */
    public Map<Port, Integer> flood(Port inPort, int tag) {
        SwitchSetup setup = setup(inPort.switchId());
        Map<Port, Integer> out = new LinkedHashMap<>();
        if (setup != null && (setup.hostPorts().contains(inPort) || setup.treePorts().contains(inPort))) {
            setup.vlanOf(inPort, tag).ifPresent(vlan -> {
                setup.taggedPorts(vlan).forEach(port -> out.put(port, vlan));
                setup.untaggedPorts(vlan).forEach(port -> out.put(port, Frame.UNTAGGED));
            });
        }
        out.remove(inPort);
        return out;
    }

    /** The port by which a flow's data leaves a switch, or nothing if no rule names one. */
    public Optional<Port> lookUp(Port inPort, Ends ends) {
        return setup(inPort.switchId()) == null ? Optional.empty()
                : pinned(inPort, ends.dstMac(), ends.tuple()).map(Rule::outPort)
                        .or(() -> Optional.ofNullable(plainPort(inPort, ends.station(Direction.REVERSE))));
    }

    public Optional<Rule> pinned(Port inPort, long dstMac, Tuple tuple) {
        Rule highest = null;
        for (Rule rule : buckets.getOrDefault(key(inPort, tuple), List.of())) {
            if ((highest == null || rule.level() > highest.level()) && matches(rule, inPort, dstMac, tuple)
                    && (wiped.isEmpty() || !wiped.contains(rule))) {
                highest = rule;
            }
        }
        return Optional.ofNullable(highest);
    }

    /** Null if the switch has no rule for the station. */
    Port plainPort(Port inPort, Station station) {
        return plain.get(inPort.switchId(), station);
    }

    void hold(Hold hold, long nowMs) {
        holdsEndAtMs.put(hold, nowMs + Hold.SECONDS * 1000L);
    }

    boolean holds(Hold hold, long nowMs) {
        return nowMs < holdsEndAtMs.getOrDefault(hold, Long.MIN_VALUE);
    }

    Tracker tracker(String switchId) {
        return trackers.computeIfAbsent(switchId, key -> new Tracker());
    }
}
