package org.scmptcp.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.HopCounts;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;

/**
 * Keeps one rule per station in every switch, so that all unpinned traffic flows without the controller. Past
 * {@code maxPlainRules} rules in all, or {@code maxPortStations} at one port, as forged MAC addresses would make,
 * frames for further stations are flooded.
 *
 * <p>One link can be in nearly every station's tree, so after a change the stations take turns, a few at each tick.
 */
final class PlainRules {
    /** A millisecond or two of work. */
    static final int RULES_PER_SLICE = 25_000;
    /** Delays only decide between paths of equal hops, and in orbit they change all the time. */
    private static final long DELAYS_EVERY_MS = 30_000;

    private final Context context;
    private final Map<Station, List<Port>> outPorts = new HashMap<>();
    private final Set<Station> stale = new LinkedHashSet<>();
    /** The host port of each station that has rules, and how many each port has. */
    private final Map<Station, Port> homes = new HashMap<>();
    private final Multiset<Port> residents = HashMultiset.create();
    private int rules;
    /** What the rules follow, or will once none is stale. */
    private Topology topology = Topology.EMPTY;
    private List<Object> settings = List.of();
    private boolean delaysChanged;
    private long nextDelaysMs = Long.MIN_VALUE;

    PlainRules(Context context) {
        this.context = context;
    }

    /** Follows whatever has changed in the topology or the settings. A small network is done on return. */
    void updateAll() {
        Topology now = context.topology();
        List<Object> settingsNow = List.of(context.isObserving(), context.setting(Settings.MAX_PLAIN_RULES),
                context.setting(Settings.MAX_PORT_STATIONS));
        if (!settingsNow.equals(settings) || !topology.hasSameWays(now, false)) {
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
        settings = settingsNow;
        tick();
    }

    void tick() {
        if (delaysChanged && context.nowMs() >= nextDelaysMs) {
            delaysChanged = false;
            nextDelaysMs = context.nowMs() + DELAYS_EVERY_MS;
            stale.addAll(context.stations.all());
        }
        int switches = Math.max(1, context.topology().switches().size());
        for (int left = RULES_PER_SLICE; left > 0 && !stale.isEmpty(); left -= switches) {
            update(stale.iterator().next());
        }
    }

    void update(Station station) {
        stale.remove(station);
        List<Port> old = outPorts.getOrDefault(station, List.of());
        Optional<Port> target = context.locate(station).filter(port -> !context.isObserving());
        residents.remove(homes.remove(station));
        int mostAtPort = context.setting(Settings.MAX_PORT_STATIONS);
        boolean fits = (mostAtPort == 0 || target.map(residents::count).orElse(0) < mostAtPort)
                && rules - old.size() + context.topology().switches().size()
                        <= context.setting(Settings.MAX_PLAIN_RULES);
        if (!fits && target.isPresent()) {
            context.count(Counter.STATION_LIMIT);
        }
        List<Port> ports = target.filter(port -> fits).map(context.shortestPaths()::outPorts).orElse(List.of());
        if (!ports.isEmpty()) {
            homes.put(station, target.get());
            residents.add(target.get());
        }
        context.work.plainRules += ports.size();
        if (!ports.equals(old)) {
            rules += ports.size() - old.size();
            outPorts.compute(station, (key, value) -> ports.isEmpty() ? null : ports);
            List<Integer> distances = ports.isEmpty() ? List.of() : distances(ports, target.get());
            context.decide(dataplane -> dataplane.setPlainRules(station, ports, distances));
        }
    }

    private List<Integer> distances(List<Port> ports, Port target) {
        Topology now = context.topology();
        HopCounts hops = new HopCounts(now, now.indexOf(target));
        return Lists.transform(ports, port -> hops.from(now.indexOf(port)));
    }
}
