package org.scmptcp.engine.fake;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** The flow tables of all switches, with the priorities that {@link Dataplane} prescribes. */
public final class Tables {
    private static final long ARRIVED_MASK = LabelMatch.arrived(0, 0).dstMask();

    public final Map<Long, List<Rule>> ruleSets = new LinkedHashMap<>();
    final Map<Rule, Long> bytes = new HashMap<>();
    final StandingRules<Object, Map.Entry<HostKey, PlainRule>> plain = new StandingRules<>();
    final StandingRules<Class<?>, SwitchSetup> setups = new StandingRules<>();
    /** Release 0.1.0's plain rules. Like its steered ones, they come before the pipeline. */
    final Table<String, HostKey, Port> firstPlain = HashBasedTable.create();
    private final Map<Hold, Long> holdsEndAtMs = new HashMap<>();
    private final Map<SwitchSetup, Map<Long, Digits>> longCodes = new IdentityHashMap<>();
    private final Map<String, Tracker> trackers = new HashMap<>();
    /** The storms spend much of their time here, so the key is only what is quick to hash. */
    private final Map<Long, List<Rule>> buckets = new HashMap<>();
    /** In the switches, but unknown to the controller. */
    private final Set<Rule> forgotten = new LinkedHashSet<>();
    /** Known to the controller, but lost by their switches. */
    private final Set<Rule> wiped = new HashSet<>();
    /** The directions of flows whose exit a reboot or a sweep has ever taken. */
    public final Set<Tuple> robbedOfExit = new HashSet<>();
    /** If it is set, what no steered flow's rule takes is lost, so that neither plain rules nor floods hide a gap. */
    public boolean onlySteered;

    void add(long id, Rule rule) {
        Predicate<Rule> clashes = old -> rank(old) == rank(rule) && matchOf(old).equals(matchOf(rule));
        wiped.removeIf(clashes.and(forgotten::contains));
        bucket(rule).removeIf(clashes.and(forgotten::remove));
        assertTrue(bucket(rule).stream().noneMatch(clashes), () -> "a clash: " + rule);
        bucket(rule).add(rule);
        wiped.remove(rule);
        ruleSets.computeIfAbsent(id, key -> new ArrayList<>()).add(rule);
    }

    void remove(long id, Rule rule) {
        ruleSets.get(id).remove(rule);
        ruleSets.remove(id, List.of());
        bytes.remove(rule);
        wiped.remove(rule);
        bucket(rule).remove(rule);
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
            old.add(OldRules.of(-1 - old.size(), set.get(0).tuple(), set.get(0).role(), set.get(0).priority()));
            ruleSets.put((long) -old.size(), set);
        }
        return old;
    }

    /** Deletes the standing rules that the engine has not asked for. */
    void sweep(Predicate<String> reachable) {
        plain.sweep(reachable);
        setups.sweep(reachable);
    }

    /** The switches that have rules of an earlier controller or release. */
    List<String> withForgotten() {
        return Stream.concat(forgotten.stream().map(rule -> rule.outPort().switchId()), firstPlain.rowKeySet().stream())
                .distinct().collect(toList());
    }

    /** Deletes those in one switch, as ONOS's poll does. */
    void sweep(String switchId) {
        firstPlain.row(switchId).clear();
        for (Rule rule : List.copyOf(forgotten)) {
            if (rule.outPort().switchId().equals(switchId)) {
                noteLoss(rule);
                bucket(rule).remove(rule);
                wiped.remove(rule);
                forgotten.remove(rule);
            }
        }
    }

    public boolean hasForgotten() {
        return !forgotten.isEmpty() || !firstPlain.isEmpty() || plain.hasUnclaimed() || setups.hasUnclaimed();
    }

    /** Takes the rules of a role from the switches, and tells nobody. */
    public void lose(Rule.Role role) {
        Map.copyOf(ruleSets).forEach((id, set) -> List.copyOf(set).stream().filter(rule -> rule.role() == role)
                .forEach(rule -> remove(id, rule)));
    }

    /** Takes all rules from a switch, and from the controller's store. */
    void erase(String switchId) {
        plain.erase(switchId);
        setups.erase(switchId);
        Map.copyOf(ruleSets).forEach((id, set) -> List.copyOf(set).stream()
                .filter(rule -> rule.outPort().switchId().equals(switchId)).forEach(rule -> remove(id, rule)));
    }

    void addAsFirstRelease(Subflow subflow) {
        long id = ruleSets.size();
        for (Direction direction : Direction.values()) {
            Route way = subflow.route().toward(direction);
            Ends ends = subflow.ends().toward(direction);
            IntStream.rangeClosed(0, way.hops()).forEach(at -> add(id, Rule.builder().role(Rule.Role.ENTRY)
                    .priority(OldRules.APART).tuple(ends.tuple()).srcMac(ends.srcMac()).dstMac(ends.dstMac())
                    .inPort(way.inPort(at)).outPort(way.outPort(at)).build()));
        }
    }

    /** The port that release 0.1.0's rules name for a frame, or null. */
    Port asFirstRelease(Port inPort, Header header, Tuple tuple) {
        if (firstPlain.isEmpty()) {
            return null;
        }
        Rule rule = steered(inPort, header, tuple, true);
        return rule != null && rule.priority() == OldRules.APART ? rule.outPort()
                : firstPlain.get(inPort.switchId(), HostKey.of(header.dstMac(), header.vlan()));
    }

    void wipe(String switchId) {
        rules().filter(rule -> rule.outPort().switchId().equals(switchId)).forEach(wiped::add);
        wiped.forEach(this::noteLoss);
        bytes.keySet().removeAll(wiped);
        plain.wipe(switchId);
        setups.wipe(switchId);
        trackers.remove(switchId);
        holdsEndAtMs.keySet().removeIf(hold -> hold.switchId().equals(switchId));
    }

    private void noteLoss(Rule rule) {
        if (rule.role() == Rule.Role.EXIT) {
            robbedOfExit.add(rule.tuple());
        }
    }

    /** Gives a switch the rules that it has lost, as ONOS's poll does. */
    public void refill(String switchId) {
        wiped.removeIf(rule -> rule.outPort().switchId().equals(switchId) && !forgotten.contains(rule));
        plain.refill(switchId);
        setups.refill(switchId);
    }

    /** One direction's rules, for the message of a failure. */
    public String describe(Tuple tuple) {
        return rules().filter(rule -> rule.tuple().equals(tuple))
                .map(rule -> rule.role() + " to " + rule.outPort() + " at priority " + rule.priority()
                        + (forgotten.contains(rule) ? ", forgotten" : "") + (wiped.contains(rule) ? ", wiped" : ""))
                .sorted().collect(Collectors.joining("\n", "\nThe rules for " + tuple + ":\n", ""));
    }

    /** Tells whether a switch that has rebooted lacks a rule that the flow's frames may need. */
    public boolean lacksRulesOf(Tuple tuple) {
        return plain.awaitsRefill()
                || wiped.stream().anyMatch(rule -> rule.tuple().canonical().equals(tuple.canonical()));
    }

    private List<Rule> bucket(Rule rule) {
        return buckets.computeIfAbsent(key(rule.outPort(), rule.tuple()), key -> new ArrayList<>());
    }

    private static long key(Port port, Tuple tuple) {
        return 0x9e3779b97f4a7c15L * port.switchId().hashCode() + 65_537L * tuple.srcPort() + tuple.dstPort();
    }

    private static int rank(Rule rule) {
        return rule.priority() == OldRules.APART ? Integer.MAX_VALUE : 2 * rule.role().ordinal() + rule.priority();
    }

    private static List<Object> matchOf(Rule rule) {
        return List.of(rule.outPort().switchId(), rule.tuple().inVlan(Frame.UNTAGGED), rule.role().admits()
                ? List.of(rule.inPort(), rule.srcMac(), rule.dstMac(), rule.tuple().vlan()) : rule.arrival());
    }

    /** In one switch, a plain rule replaces any other for which this is equal, whatever its host. */
    static Object matchOf(HostKey host, PlainRule rule) {
        return rule.takes() == PlainRule.Takes.ARRIVED
                ? (Object) LabelMatch.arrived(host.vlan(), rule.hostId()).dstMac()
                : Map.entry(rule.takes(), host);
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

    /** Each host's rules, as the switches have them. */
    public Map<HostKey, List<PlainRule>> plainRules() {
        return plain.all().stream().collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
    }

    /** The VLAN of a frame that passes a port with a tag. Empty if the port does not take that tag. */
    static Optional<Integer> vlanOf(Map<Port, PortVlans> vlans, Port port, int tag) {
        return vlans.containsKey(port) ? vlans.get(port).admit(tag) : Optional.of(tag);
    }

    /** Without those of blind ports, which no label names and which would only take time. */
    Map<Long, Digits> longCodes(SwitchSetup setup) {
        return longCodes.computeIfAbsent(setup, key ->
                Map.copyOf(Maps.filterKeys(key.alphabet().longCodes(), port -> port < Fabric.FIRST_BLIND_PORT)));
    }

    /** Tells whether an entry takes a flow's frames from a port. */
    public boolean steers(Port inPort, Ends ends) {
        return steered(inPort, Header.of(ends), ends.tuple(), true) != null;
    }

    /** The highest rule that matches, among the entries and taps or else among the others. Null if none does. */
    Rule steered(Port inPort, Header header, Tuple tuple, boolean admits) {
        Rule highest = null;
        for (Rule rule : tuple == null ? List.<Rule>of() : buckets.getOrDefault(key(inPort, tuple), List.of())) {
            if (rule.role().admits() == admits && (highest == null || rank(rule) > rank(highest))
                    && matches(rule, inPort, header, tuple) && (wiped.isEmpty() || !wiped.contains(rule))) {
                highest = rule;
            }
        }
        return highest;
    }

    private static boolean matches(Rule rule, Port inPort, Header header, Tuple tuple) {
        return rule.outPort().switchId().equals(inPort.switchId()) && rule.tuple().protocol() == tuple.protocol()
                && rule.tuple().src().equals(tuple.src()) && rule.tuple().dst().equals(tuple.dst())
                && (rule.arrival().isPresent() ? header.matches(rule.arrival().get())
                        : rule.inPort().orElseThrow().equals(inPort) && rule.tuple().vlan() == header.vlan()
                                && rule.dstMac() == header.dstMac() && rule.srcMac() == header.srcMac());
    }

    Optional<PlainRule> plain(String switchId, PlainRule.Takes takes, HostKey host) {
        return Optional.ofNullable(plain.get(switchId, Map.entry(takes, host))).map(Map.Entry::getValue);
    }

    /** The plain rule for a label that has run out, with its host, or null. */
    Map.Entry<HostKey, PlainRule> arrived(String switchId, Header header) {
        return plain.get(switchId, header.dstMac() & ARRIVED_MASK);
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
