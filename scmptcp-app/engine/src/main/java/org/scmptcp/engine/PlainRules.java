package org.scmptcp.engine;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;

/**
 * Keeps each station's {@link PlainTree} in the switches, so that all unsteered traffic flows without the controller.
 * Past {@code maxPlainRules} rules in all, or {@code maxPortStations} at one port, as forged MAC addresses would make,
 * frames for further stations are flooded.
 *
 * <p>One link can be in nearly every station's tree, so after a change the stations take turns, a few at each tick.
 */
final class PlainRules {
    /** A few milliseconds of work. */
    static final int SWITCHES_PER_SLICE = 25_000;

    /** Delays only decide between paths of equal hops, and in orbit they change all the time. */
    private static final long DELAYS_EVERY_MS = 30_000;
    /** A rule that wrote labels anew stays this long after its routes have gone elsewhere, for frames on their way. */
    static final long LINGER_MS = 3000;
    /** A station's rules are in by then, unless the dataplane is far behind. */
    private static final long NEW_MS = 1000;

    private final Context context;
    private final Setups setups;
    private final Map<Station, List<PlainRule>> byStation = new HashMap<>();
    private final Set<Station> stale = new LinkedHashSet<>();
    /** The stations' oldest such rules, and those whose time is up. Both are bounded by the stations with rules. */
    private final Recent<Station, Map.Entry<Station, Set<PlainRule>>> lingering = new Recent<>(Integer.MAX_VALUE);
    private final Map<Station, Set<PlainRule>> lingered = new HashMap<>();
    /** The host port of each station that has rules, and how many each port has. */
    private final Map<Station, Port> homes = new HashMap<>();
    private final Multiset<Port> residents = HashMultiset.create();
    private int rules;
    /** What the rules follow, or will once none is stale. */
    private Topology topology = Topology.EMPTY;
    private Set<String> entrances = Set.of();
    private List<Object> circumstances = List.of();
    private boolean delaysChanged;
    private long nextDelaysMs = Long.MIN_VALUE;

    PlainRules(Context context, Setups setups) {
        this.context = context;
        this.setups = setups;
    }

    /** Follows whatever has changed in the topology. A small network is done on return. */
    void updateAll() {
        Topology now = context.topology();
        if (!topology.hasSameWays(now, false)) {
            stale.addAll(context.stations.all());
        } else {
            delaysChanged = delaysChanged || !topology.hasSameWays(now, true);
            Set<Port> ports = Set.copyOf(Sets.symmetricDifference(topology.hostPorts(), now.hostPorts()));
            if (!ports.isEmpty()) {
                context.stations.all().stream()
                        .filter(station -> ports.contains(context.stations.locate(station).orElseThrow()))
                        .forEach(stale::add);
            }
        }
        topology = now;
        tick();
    }

    /** Follows the filters that have come or gone. */
    void filtersChanged(Set<Filter> changed) {
        context.stations.all().stream()
                .filter(station -> changed.stream().anyMatch(filter -> filter.mayMatch(station))).forEach(stale::add);
        tick();
    }

    void tick() {
        if (delaysChanged && context.nowMs() >= nextDelaysMs) {
            delaysChanged = false;
            nextDelaysMs = context.nowMs() + DELAYS_EVERY_MS;
            stale.addAll(context.stations.all());
        }
        followCircumstances();
        context.stationIds.expire(context.nowMs())
                .forEach(absent -> context.decide(dataplane -> dataplane.setPlainRules(absent, List.of())));
        context.newcomers.expire(context.nowMs() - NEW_MS);
        for (Map.Entry<Station, Set<PlainRule>> due : lingering.expire(context.nowMs() - LINGER_MS)) {
            lingered.put(due.getKey(), due.getValue());
            stale.add(due.getKey());
        }
        int switches = Math.max(1, context.topology().switches().size());
        for (int left = SWITCHES_PER_SLICE; left > 0 && !stale.isEmpty(); left -= switches) {
            update(stale.iterator().next());
            if (stale.isEmpty()) {
                // A station that has got rules may be the first of its switch.
                followCircumstances();
            }
        }
    }

    private void followCircumstances() {
        // An antenna's first frames would outrun rules that were installed only once it had come up.
        entrances = Stream.concat(context.schedule.antennaSwitches().stream(), Stream.concat(
                context.probation.settled().stream(), residents.elementSet().stream()).map(Port::switchId))
                .collect(toSet());
        List<Object> present = List.of(entrances, setups.isHeldBack(), context.isObserving(),
                context.setting(Settings.MAX_PLAIN_RULES), context.setting(Settings.MAX_PORT_STATIONS));
        if (!present.equals(circumstances)) {
            circumstances = present;
            stale.addAll(context.stations.all());
        }
    }

    void update(Station station) {
        stale.remove(station);
        List<PlainRule> old = byStation.getOrDefault(station, List.of());
        Port oldHome = homes.remove(station);
        residents.remove(oldHome);
        Optional<Port> target = context.locate(station).filter(port -> !context.isObserving());
        List<PlainRule> wanted = target.map(home -> fitting(station, home, rules - old.size())).orElse(List.of());
        Set<PlainRule> due = Objects.requireNonNullElse(lingered.remove(station), Set.of());
        if (wanted.isEmpty()) {
            context.stationIds.release(station);
        } else {
            homes.put(station, target.get());
            residents.add(target.get());
            if (!target.get().equals(oldHome)) {
                context.newcomers.put(context.nowMs(), station, station);
            }
        }
        context.work.plainRules += wanted.size();
        if (!wanted.equals(old)) {
            List<PlainRule> next = new PackedRules(station.vlan(),
                    !wanted.isEmpty() && target.get().equals(oldHome)
                            ? withLingering(station, old, due, wanted) : wanted);
            rules += next.size() - old.size();
            byStation.compute(station, (key, value) -> next.isEmpty() ? null : next);
            context.decide(dataplane -> dataplane.setPlainRules(station, next));
        }
    }

    /** The station's rules, or none if they are over a limit. */
    private List<PlainRule> fitting(Station station, Port home, int otherRules) {
        int mostAtPort = context.setting(Settings.MAX_PORT_STATIONS);
        if (mostAtPort == 0 || residents.count(home) < mostAtPort) {
            context.stationIds.take(station);
            List<PlainRule> wanted = new PlainTree(context, station, home).rules(entrances);
            if (otherRules + wanted.size() <= context.setting(Settings.MAX_PLAIN_RULES)) {
                return wanted;
            }
        }
        context.count(Counter.STATION_LIMIT);
        return List.of();
    }

    /** Such a rule leads only to rules that are no older than itself, so it closes no circle. */
    private List<PlainRule> withLingering(
            Station station, List<PlainRule> old, Set<PlainRule> due, List<PlainRule> wanted) {
        Map<List<Object>, PlainRule> left = new LinkedHashMap<>();
        old.stream().filter(rule -> rule.takes() == PlainRule.Takes.ARRIVED && rule.label().isPresent())
                .filter(rule -> !due.contains(rule)).forEach(rule -> left.put(rule.place(), rule));
        wanted.stream().filter(rule -> rule.takes() == PlainRule.Takes.ARRIVED)
                .forEach(rule -> left.remove(rule.place()));
        if (!left.isEmpty() && lingering.get(station).isEmpty()) {
            lingering.put(context.nowMs(), station, Map.entry(station, Set.copyOf(left.values())));
        }
        return ImmutableList.copyOf(Iterables.concat(wanted, left.values()));
    }
}
