package org.scmptcp.engine.fake;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Detour;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.settings.Scope;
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
    public Set<Port> intercepted = Set.of();
    public Set<Detour> detours = Set.of();
    Scope scope;

    void add(long id, List<Rule> rules) {
        for (Rule rule : rules) {
            byMatch.get(match(rule)).removeIf(old -> old.level() == rule.level() && forgotten.remove(old));
            assertTrue(byMatch.get(match(rule)).stream().noneMatch(old -> old.level() == rule.level()), "a clash");
            byMatch.put(match(rule), rule);
        }
        ruleSets.computeIfAbsent(id, key -> new ArrayList<>()).addAll(rules);
    }

    void remove(long id) {
        for (Rule rule : Objects.requireNonNullElse(ruleSets.remove(id), List.<Rule>of())) {
            bytes.remove(rule);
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
        forgotten.clear();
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
        Optional<Rule> pinned = tuple.flatMap(found -> byMatch.get(List.of(inPort, frame.dstMac(), found)).stream()
                .max(Comparator.comparingInt(Rule::level)));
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
            if (matches(detour, inPort, frame, tuple)) {
                return Optional.of(detour.outPort().orElse(inPort));
            }
        }
        if (tcp && intercepted.contains(inPort) && tuple.map(scope::contains).orElse(true)) {
            return Optional.empty();
        }
        return plain.getOrDefault(Station.of(frame.dstMac(), frame.vlan()), List.of()).stream()
                .filter(port -> port.switchId().equals(inPort.switchId())).findAny()
                .or(() -> Optional.of(inPort).filter(port -> detours.contains(Detour.ofRest(port))));
    }

    private static boolean matches(Detour detour, Port inPort, Frame frame, Optional<Tuple> tuple) {
        return detour.inPort().equals(inPort)
                && detour.destination().equals(Optional.of(Station.of(frame.dstMac(), frame.vlan())))
                && detour.srcMac().map(mac -> mac == frame.srcMac()).orElse(true)
                && (detour.src().isEmpty() || detour.src().equals(tuple.map(Tuple::src)))
                && (detour.dst().isEmpty() || detour.dst().equals(tuple.map(Tuple::dst)));
    }
}
