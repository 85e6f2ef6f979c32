package org.scmptcp.engine.fake;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Detour;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Neighbours;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** The flow tables of all switches, with the priorities that {@link Dataplane} prescribes. */
public final class Tables {
    public final Map<Long, List<Rule>> ruleSets = new LinkedHashMap<>();
    final Map<Rule, Long> bytes = new HashMap<>();
    public final Map<Station, List<Port>> plain = new HashMap<>();
    private final ListMultimap<List<Object>, Rule> byMatch = ArrayListMultimap.create();
    /** In the switches, but unknown to the controller. */
    private final Set<Rule> forgotten = new LinkedHashSet<>();
    /** Known to the controller, but lost by their switches. */
    private final Set<Rule> wiped = new HashSet<>();
    public Set<Port> intercepted = Set.of();
    public Set<Detour> detours = Set.of();
    Scope scope;

    void add(long id, List<Rule> rules) {
        for (Rule rule : rules) {
            byMatch.get(match(rule)).removeIf(old -> old.level() == rule.level() && forgotten.remove(old));
            assertTrue(byMatch.get(match(rule)).stream().noneMatch(old -> old.level() == rule.level()), "a clash");
            byMatch.put(match(rule), rule);
            wiped.remove(rule);
        }
        ruleSets.computeIfAbsent(id, key -> new ArrayList<>()).addAll(rules);
    }

    void remove(long id) {
        for (Rule rule : Objects.requireNonNullElse(ruleSets.remove(id), List.<Rule>of())) {
            bytes.remove(rule);
            wiped.remove(rule);
            byMatch.remove(match(rule), rule);
        }
    }

    /** Renames the sets for the next engine. */
    List<OldRules> bequeath() {
        List<List<Rule>> sets = List.copyOf(ruleSets.values());
        ruleSets.clear();
        List<OldRules> old = new ArrayList<>();
        for (List<Rule> set : sets) {
            old.add(OldRules.of(-1 - old.size(), set.get(0).tuple(), set.get(0).level()));
            ruleSets.put((long) -old.size(), set);
        }
        return old;
    }

    void forget() {
        ruleSets.values().forEach(forgotten::addAll);
        ruleSets.clear();
    }

    /** Deletes the forgotten rules, as ONOS's poll does. */
    void sweep() {
        forgotten.forEach(rule -> byMatch.remove(match(rule), rule));
        wiped.removeAll(forgotten);
        forgotten.clear();
    }

    boolean hasForgotten() {
        return !forgotten.isEmpty();
    }

    void wipe(String switchId) {
        rules().filter(rule -> rule.inPort().switchId().equals(switchId)).forEach(wiped::add);
        bytes.keySet().removeAll(wiped);
    }

    /** Gives a switch the rules that it has lost, as ONOS's poll does. */
    public void refill(String switchId) {
        wiped.removeIf(rule -> rule.inPort().switchId().equals(switchId) && !forgotten.contains(rule));
    }

    /** One direction's rules, for the message of a failure. */
    public String describe(Tuple tuple) {
        return rules().filter(rule -> rule.tuple().equals(tuple))
                .map(rule -> rule.inPort() + " to " + rule.outPort() + " at level " + rule.level()
                        + (forgotten.contains(rule) ? ", forgotten" : "") + (wiped.contains(rule) ? ", wiped" : ""))
                .sorted().collect(Collectors.joining("\n", "\nThe rules for " + tuple + ":\n", ""));
    }

    /** Tells whether a switch has lost rules that no controller knows of. The others may then lead anywhere. */
    public boolean isBeyondRepair(Tuple tuple) {
        return wiped.stream().anyMatch(rule -> rule.tuple().equals(tuple) && forgotten.contains(rule));
    }

    public boolean lacksRulesOf(Tuple tuple) {
        return wiped.stream().anyMatch(rule -> rule.tuple().canonical().equals(tuple.canonical()));
    }

    private static List<Object> match(Rule rule) {
        return List.of(rule.inPort(), rule.dstMac(), rule.tuple());
    }

    public Stream<Rule> rules() {
        return Stream.concat(ruleSets.values().stream().flatMap(List::stream), forgotten.stream());
    }

    /** The port by which a frame leaves, which is its input if it is dropped, or nothing for the controller. */
    Optional<Port> lookUp(Port inPort, byte[] bytesIn, long countedBytes, Runnable copy) {
        Frame frame;
        Optional<Tuple> tuple = Optional.empty();
        try {
            frame = Frame.parse(bytesIn);
        } catch (DefectException e) {
            return Optional.empty();
        }
        boolean tcp = true;
        try {
            tuple = Segment.parse(frame).map(Segment::tuple);
            tcp = tuple.isPresent();
        } catch (DefectException e) {
            assertNotNull(e.defect());
        }
        Optional<Rule> pinned = tuple.flatMap(found -> pinned(inPort, frame.dstMac(), found));
        if (pinned.isPresent()) {
            bytes.merge(pinned.get(), countedBytes, Long::sum);
            if (pinned.get().copies()) {
                copy.run();
            }
            return pinned.map(Rule::outPort);
        }
        if (Neighbours.isResolution(frame)) {
            return Optional.empty();
        }
        for (Detour detour : detours) {
            if (matches(detour, inPort, frame.srcMac(), Station.of(frame.dstMac(), frame.vlan()), tuple)) {
                return Optional.of(detour.outPort().orElse(inPort));
            }
        }
        if (tcp && intercepted.contains(inPort) && tuple.map(scope::contains).orElse(true)) {
            return Optional.empty();
        }
        return plainPort(inPort, Station.of(frame.dstMac(), frame.vlan()));
    }

    private static boolean matches(Detour detour, Port inPort, long srcMac, Station to, Optional<Tuple> tuple) {
        return detour.inPort().equals(inPort)
                && detour.destination().equals(Optional.of(to))
                && detour.srcMac().map(mac -> mac == srcMac).orElse(true)
                && (detour.src().isEmpty() || detour.src().equals(tuple.map(Tuple::src)))
                && (detour.dst().isEmpty() || detour.dst().equals(tuple.map(Tuple::dst)));
    }

    /** The same for TCP in the scope, without a frame and without counting. */
    public Optional<Port> lookUp(Port inPort, Ends ends) {
        Station to = ends.station(Direction.REVERSE);
        return pinned(inPort, ends.dstMac(), ends.tuple()).map(Rule::outPort)
                .or(() -> detours.stream().filter(each -> matches(each, inPort, ends.srcMac(), to,
                        Optional.of(ends.tuple()))).findFirst().map(detour -> detour.outPort().orElse(inPort)))
                .or(() -> intercepted.contains(inPort) ? Optional.empty() : plainPort(inPort, to));
    }

    public Optional<Rule> pinned(Port inPort, long dstMac, Tuple tuple) {
        Rule highest = null;
        for (Rule rule : byMatch.get(List.of(inPort, dstMac, tuple))) {
            if ((highest == null || rule.level() > highest.level()) && (wiped.isEmpty() || !wiped.contains(rule))) {
                highest = rule;
            }
        }
        return Optional.ofNullable(highest);
    }

    private Optional<Port> plainPort(Port inPort, Station station) {
        for (Port port : plain.getOrDefault(station, List.of())) {
            if (port.switchId().equals(inPort.switchId())) {
                return Optional.of(port);
            }
        }
        return Optional.of(inPort).filter(port -> detours.contains(Detour.ofRest(port)));
    }
}
