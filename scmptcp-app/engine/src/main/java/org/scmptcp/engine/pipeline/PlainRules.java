package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.util.Scheduler;

/**
 * Keeps each host's {@link PlainTree} in the switches, so that all unsteered traffic flows without the controller.
 * Past {@code maxPlainRules} rules in all, or {@code maxPortStations} at one port, as forged MAC addresses would make,
 * frames for further hosts are flooded.
 *
 * <p>One link can be in nearly every host's tree, so after a change the hosts take turns, a few at each tick.
 */
public final class PlainRules {
    /** A few milliseconds of work. */
    public static final int SWITCHES_PER_SLICE = 25_000;

    /** Delays only decide between paths of equal hops, and in orbit they change all the time. */
    private static final long DELAYS_EVERY_MS = 30_000;
    /** A rule that wrote labels anew stays this long after its routes have gone elsewhere, for frames on their way. */
    static final long LINGER_MS = 3000;
    /** A host's rules are in by then, unless the dataplane is far behind. */
    private static final long NEW_MS = 1000;

    private final Environment env;
    private final PlanSchedule schedule;
    private final PortProbation probation;
    private final RecoveryPhase phase;
    private final Network network;
    private final Alphabets alphabets;
    private final HostIds hostIds;
    private final Filters filters;
    private final SwitchSetups setups;
    private final Map<HostKey, List<PlainRule>> byHost = new LinkedHashMap<>();
    private final Set<HostKey> stale = new LinkedHashSet<>();
    /**
     * Each host's oldest lingering rules, and those whose time is up. Both are bounded by the hosts with rules.
     */
    private final BoundedTable<HostKey, Map.Entry<HostKey, Set<PlainRule>>> lingering;
    private final Map<HostKey, Set<PlainRule>> lingered = new HashMap<>();
    /** The port of each host that has rules, and how many each port has. */
    private final Map<HostKey, Port> homes = new HashMap<>();
    private final Multiset<Port> residents = HashMultiset.create();
    /** The hosts that have just been given rules at a new port. */
    private final BoundedTable<HostKey, HostKey> newcomers;
    private final Scheduler.Job delays;
    private int rules;
    private long rulesWorkedOut;
    /** What the rules follow, or will once none is stale. */
    private Topology topology = Topology.EMPTY;
    private Set<String> entrances = Set.of();
    private List<Object> circumstances = List.of();
    private boolean delaysChanged;
    /** The last result of {@link #paths} while the setups were held back, with its topology, or null. */
    private Map.Entry<Topology, ShortestPaths> cautious;

    public PlainRules(Environment env, PlanSchedule schedule, PortProbation probation, RecoveryPhase phase,
            Network network, Alphabets alphabets, HostIds hostIds, Filters filters, SwitchSetups setups) {
        this.env = env;
        this.schedule = schedule;
        this.probation = probation;
        this.phase = phase;
        this.network = network;
        this.alphabets = alphabets;
        this.hostIds = hostIds;
        this.filters = filters;
        this.setups = setups;
        lingering = env.table(Integer.MAX_VALUE);
        newcomers = env.table(HostTracker.MAX_LEARNED, NEW_MS);
        env.everyTick(this::tick);
        delays = env.everyTick(this::followDelays);
        env.everyTick(setups::tick);
    }

    /** Follows whatever has changed in the topology. A small network is done on return. */
    public void updateAll() {
        Topology now = network.topology();
        if (!topology.hasSameWays(now, false)) {
            stale.addAll(network.hosts());
        } else {
            delaysChanged = delaysChanged || !topology.hasSameWays(now, true);
            Set<Port> ports = Set.copyOf(Sets.symmetricDifference(topology.hostPorts(), now.hostPorts()));
            if (!ports.isEmpty()) {
                network.hosts().stream()
                        .filter(host -> ports.contains(network.lastPort(host).orElseThrow()))
                        .forEach(stale::add);
            }
        }
        topology = now;
        tick();
    }

    /** Follows the filters that have come or gone. */
    public void filtersChanged(Set<Filter> changed) {
        network.hosts().stream()
                .filter(host -> changed.stream().anyMatch(filter -> filter.mayMatch(host))).forEach(stale::add);
        tick();
    }

    /** Tells whether a host's rules at a new port may still be on their way. A label could outrun them. */
    boolean isNew(HostKey host) {
        return newcomers.contains(host);
    }

    PlainTree tree(HostKey host, Port home) {
        return new PlainTree(network, paths(), alphabets, filters, host, hostIds.of(host), home);
    }

    /**
     * While the setups are held back, the trees avoid a link that is newer than its switch's setup. That switch would
     * give its frames to a rule for its hosts' frames, which may be an earlier engine's and lead back.
     */
    private ShortestPaths paths() {
        if (!setups.isHeldBack()) {
            cautious = null;
            return network.shortestPaths();
        }
        Topology now = network.topology();
        if (cautious == null || cautious.getKey() != now) {
            Set<Link> avoided = now.edges().stream().map(Edge::link).filter(link -> now.isClosed(link)
                    || alphabets.mistakes(link.src()) || alphabets.mistakes(link.dst())).collect(toSet());
            cautious = Map.entry(now, avoided.stream().allMatch(now::isClosed)
                    ? network.shortestPaths() : new ShortestPaths(now.closing(avoided)));
        }
        return cautious.getValue();
    }

    public long rulesWorkedOut() {
        return rulesWorkedOut;
    }

    private void followDelays() {
        if (delaysChanged) {
            delaysChanged = false;
            delays.runNextIn(DELAYS_EVERY_MS);
            stale.addAll(network.hosts());
        }
    }

    private void tick() {
        followCircumstances();
        hostIds.expire(env.nowMs())
                .forEach(absent -> env.decide(dataplane -> dataplane.setPlainRules(absent, List.of())));
        for (Map.Entry<HostKey, Set<PlainRule>> due : lingering.expire(LINGER_MS)) {
            lingered.put(due.getKey(), due.getValue());
            stale.add(due.getKey());
        }
        int switches = Math.max(1, network.topology().switches().size());
        for (int left = SWITCHES_PER_SLICE; left > 0 && !stale.isEmpty(); left -= switches) {
            update(stale.iterator().next());
            if (stale.isEmpty()) {
                // A host that has got rules may be the first of its switch.
                followCircumstances();
            }
        }
    }

    private void followCircumstances() {
        // An antenna's first frames would outrun rules that were installed only once it had come up.
        entrances = Stream.concat(schedule.antennaSwitches().stream(), Stream.concat(
                probation.settled().stream(), residents.elementSet().stream()).map(Port::switchId))
                .collect(toSet());
        List<Object> present = List.of(entrances, setups.isHeldBack(), env.isObserving(), phase.mayHoldEarlierRules(),
                env.setting(Settings.MAX_PLAIN_RULES), env.setting(Settings.MAX_PORT_STATIONS));
        if (!present.equals(circumstances)) {
            circumstances = present;
            stale.addAll(network.hosts());
            stale.addAll(byHost.keySet());
        }
    }

    void update(HostKey host) {
        stale.remove(host);
        List<PlainRule> old = byHost.getOrDefault(host, List.of());
        Port oldHome = homes.remove(host);
        residents.remove(oldHome);
        Set<String> guarded = guarded(old);
        Optional<Port> target = network.locate(host).filter(port -> !env.isObserving());
        List<PlainRule> wanted = new ArrayList<>();
        target.ifPresent(home -> wanted.addAll(fitting(host, home, guarded, rules - old.size())));
        Set<PlainRule> due = Objects.requireNonNullElse(lingered.remove(host), Set.of());
        if (wanted.isEmpty()) {
            hostIds.release(host);
        } else {
            homes.put(host, target.get());
            residents.add(target.get());
            if (!target.get().equals(oldHome)) {
                newcomers.put(host, host);
            }
        }
        rulesWorkedOut += wanted.size();
        Sets.difference(guarded, guarded(wanted)).forEach(unreached -> wanted.add(PlainRule.dropAt(unreached)));
        if (!wanted.equals(old)) {
            List<PlainRule> next = new PackedRules(host.vlan(),
                    oldHome != null && oldHome.equals(homes.get(host))
                            ? withLingering(host, old, due, wanted) : wanted);
            rules += next.size() - old.size();
            byHost.compute(host, (key, value) -> next.isEmpty() ? null : next);
            env.decide(dataplane -> dataplane.setPlainRules(host, next));
        }
    }

    /**
     * The switches that must keep a rule for a host's unlabelled frames, since an earlier engine's rule may still
     * send them some. Without one they would flood those, and the earlier rule would get them again.
     */
    private Set<String> guarded(List<PlainRule> present) {
        return !phase.mayHoldEarlierRules() || env.isObserving() ? Set.of()
                : present.stream().filter(rule -> rule.takes() == PlainRule.Takes.UNLABELLED)
                        .map(rule -> rule.outPort().switchId()).collect(toCollection(TreeSet::new));
    }

    /** The host's rules, or none if they are over a limit. */
    private List<PlainRule> fitting(HostKey host, Port home, Set<String> guarded, int otherRules) {
        int mostAtPort = env.setting(Settings.MAX_PORT_STATIONS);
        if (mostAtPort == 0 || residents.count(home) < mostAtPort) {
            hostIds.take(host);
            List<PlainRule> wanted = tree(host, home).rules(entrances, guarded);
            if (otherRules + wanted.size() <= env.setting(Settings.MAX_PLAIN_RULES)) {
                return wanted;
            }
        }
        env.count(Counter.STATION_LIMIT);
        return List.of();
    }

    /** Adds the old relays that are not yet due. One leads only to rules that are no older, and closes no circle. */
    private List<PlainRule> withLingering(
            HostKey host, List<PlainRule> old, Set<PlainRule> due, List<PlainRule> wanted) {
        Map<List<Object>, PlainRule> left = new LinkedHashMap<>();
        old.stream().filter(rule -> rule.takes() == PlainRule.Takes.ARRIVED && rule.label().isPresent())
                .filter(rule -> !due.contains(rule)).forEach(rule -> left.put(rule.place(), rule));
        wanted.stream().filter(rule -> rule.takes() == PlainRule.Takes.ARRIVED)
                .forEach(rule -> left.remove(rule.place()));
        if (!left.isEmpty() && !lingering.contains(host)) {
            lingering.put(host, Map.entry(host, Set.copyOf(left.values())));
        }
        return ImmutableList.copyOf(Iterables.concat(wanted, left.values()));
    }
}
