package org.scmptcp.engine;

import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.scmptcp.api.Histogram;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.Warning;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.load.RateMeter;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Effort;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.plugin.PluginCatalog;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.Scheduler;
import org.scmptcp.engine.whatif.SnapshotScan;
import org.scmptcp.engine.wire.Tuple;

/**
 * The engine. Each event method takes the time, from any clock that never goes back, and returns what is to be
 * done. It is not thread-safe: one thread makes all the calls.
 */
public final class Engine {
    /** How often {@link #tick} should be called. */
    public static final long TICK_MS = Scheduler.TICK_MS;

    private final EngineEnvironment env = new EngineEnvironment();
    private final Parts parts;

    /** The node is the name under which it owns its connections. */
    public Engine(String node, ConnectionStore store) {
        this(node, store, true);
    }

    Engine(String node, ConnectionStore store, boolean provesJoins) {
        parts = new Parts(env, node, store, provesJoins);
    }

    /**
     * Takes over from an earlier engine. It is called once, after the settings and before any packet.
     *
     * @param records its connections, which may be a moment out of date
     * @param oldRules those of its rule sets that the dataplane still knows
     * @param earlier the alphabets of the last setups that it gave, by switch
     * @param restarted whether the dataplane has forgotten the network and its rules. It then leaves the rules that it
     *     finds in the switches alone for as long as the engine {@link #isRecovering}.
     */
    public List<Decision> recover(long nowMs, Collection<Connection> records, Collection<OldRules> oldRules,
            Map<String, Alphabet> earlier, boolean restarted) {
        return env.at(nowMs, () -> {
            parts.alphabets.inherit(earlier);
            parts.recovery.begin(records, oldRules, restarted);
        });
    }

    /**
     * Comes before the network. It gives the hosts whose last plain rules named them by another id than
     * {@link org.scmptcp.engine.label.Label#usualHostId}. One that stays away is later given no rules.
     */
    public List<Decision> recoverHostIds(long nowMs, Map<HostKey, Integer> ids) {
        return env.at(nowMs, () -> parts.hostIds.inherit(nowMs, ids));
    }

    /** Comes before the network. The settings, orders and plan so far were stored, and so are no news. */
    public List<Decision> ordersRestored(long nowMs) {
        return env.at(nowMs, () -> {
            env.events().clear();
            parts.drains.takeAsReported();
        });
    }

    public boolean isRecovering() {
        return parts.recovery.isUnderWay();
    }

    public List<Decision> packet(long nowMs, Packet packet) {
        return env.at(nowMs, () -> parts.dispatcher.dispatch(packet));
    }

    public List<Decision> tick(long nowMs) {
        return env.at(nowMs, env::tick);
    }

    /** New settings apply to decisions from now on. */
    public List<Decision> settingsChanged(long nowMs, Settings settings) {
        return env.at(nowMs, () -> {
            boolean observed = env.isObserving();
            parts.monitor.settingsChanged(env.settings(), settings);
            env.setSettings(settings);
            parts.network.load().setThresholds(settings.thresholds());
            if (env.isObserving() != observed) {
                // Entering the mode observe, this removes every rule. Leaving it, there are no flows.
                parts.flows.all().forEach(parts.lifecycle::unsteer);
            }
            followPlainRoutes();
        });
    }

    /** Replaces the policies from outside that the setting may name. */
    public List<Decision> pluginsChanged(long nowMs, PluginCatalog catalog) {
        return env.at(nowMs, () -> parts.plugins.setCatalog(catalog));
    }

    public List<Decision> topologyChanged(long nowMs, Topology topology) {
        return env.at(nowMs, () -> {
            Topology before = parts.network.topology();
            parts.outages.topologyChanged(before, topology);
            parts.handovers.setTopology(topology);
            parts.repair.topologyChanged(before);
            parts.drains.topologyChanged();
            followPlainRoutes();
        });
    }

    /** Replaces a switch's filters. They are kept while the switch is away, until it is given none. */
    public List<Decision> filtersChanged(long nowMs, String switchId, List<Filter> given) {
        return env.at(nowMs, () -> {
            Set<Filter> changed = parts.filters.set(switchId, given);
            if (!changed.isEmpty()) {
                parts.repair.filtersChanged(switchId);
                parts.plainRules.filtersChanged(changed);
            }
        });
    }

    /** A host appeared or moved. */
    public List<Decision> hostSeen(long nowMs, HostKey host, Port port) {
        return env.at(nowMs, () -> parts.hosts.seen(host, port));
    }

    public List<Decision> hostGone(long nowMs, HostKey host) {
        return env.at(nowMs, () -> parts.hosts.gone(host));
    }

    /** A switch has the setup that is given, which must be the very object that the engine sent. */
    public List<Decision> switchSetUp(long nowMs, SwitchSetup setup) {
        return env.at(nowMs, () -> parts.setups.confirm(setup));
    }

    public List<Decision> portCounters(long nowMs, PortReading reading) {
        return env.at(nowMs, () -> {
            parts.network.load().read(reading);
            parts.collector.read(reading);
        });
    }

    public List<Decision> flowSample(long nowMs, FlowSample sample) {
        return env.at(nowMs, () -> {
            parts.samples.add(sample);
            parts.collector.add(sample);
        });
    }

    /**
     * An entry's byte counter, as a total. It must be reported even when it has not changed.
     *
     * @param ageMs the rule's age as the switch gave it, since a reading may come late, or {@link RateMeter#NO_CLOCK}
     */
    public List<Decision> ruleCounter(long nowMs, long ruleSetId, Rule rule, long bytes, long ageMs) {
        return env.at(nowMs,
                () -> parts.steering.measuredBy(ruleSetId)
                        .ifPresent(flow -> parts.counters.read(flow, rule.tuple(), bytes, ageMs)));
    }

    public List<Decision> rulesInstalled(long nowMs, long ruleSetId) {
        return env.at(nowMs, () -> parts.moves.installed(ruleSetId));
    }

    public List<Decision> rulesFailed(long nowMs, long ruleSetId) {
        return env.at(nowMs, () -> parts.moves.failed(ruleSetId));
    }

    public List<Decision> rulesRemoved(long nowMs, long ruleSetId) {
        return env.at(nowMs, () -> parts.moves.removed(ruleSetId));
    }

    /** A switch answers, and takes no more rules. */
    public List<Decision> tableFull(long nowMs, String switchId) {
        return env.at(nowMs, () -> parts.tables.foundFull(switchId));
    }

    /** One of the switches refused a rule, though none is full. */
    public List<Decision> ruleRefused(long nowMs, List<String> switchIds) {
        return env.at(nowMs, () -> parts.tables.refused(switchIds));
    }

    /**
     * Asks a host for more subflows like the one with the given source port.
     *
     * @throws ScmptcpException here and in the next six, if the request cannot be met
     */
    public List<Decision> open(
            long nowMs, String connectionId, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        return env.at(nowMs, () -> parts.actions.open(connectionId, srcPort, count, addressId, backup));
    }

    public List<Decision> close(long nowMs, String connectionId, int srcPort) {
        return env.at(nowMs, () -> parts.actions.close(connectionId, srcPort));
    }

    /** Moves a subflow to the path through the given switches or, if there are none, to the policy's choice. */
    public List<Decision> reroute(long nowMs, String connectionId, int srcPort, List<String> switches) {
        return env.at(nowMs, () -> parts.actions.reroute(connectionId, srcPort, switches));
    }

    /** The same for any steered flow, in any VLAN. The path runs in the tuple's direction. */
    public List<Decision> reroute(long nowMs, Tuple tuple, List<String> switches) {
        return env.at(nowMs, () -> parts.actions.reroute(tuple, switches));
    }

    /**
     * Checks a pin to the path through the given switches or, if there are none, to the subflow's present one. It
     * changes nothing, so that the caller can store the pin first.
     */
    public Pin draftPin(String connectionId, int srcPort, List<String> switches, long madeAtMs) {
        return parts.actions.draftPin(connectionId, srcPort, switches, madeAtMs);
    }

    /** The same for any steered flow, named as for a reroute. */
    public Pin draftPin(Tuple tuple, List<String> switches, long madeAtMs) {
        return parts.actions.draftPin(tuple, switches, madeAtMs);
    }

    /** Checks that a drain may be added, and changes nothing. */
    public void checkDrain(Drain drain) {
        parts.actions.requireActive();
        List<Drain> all = parts.drains.all();
        CONFLICT.unless(all.size() < Drain.LIMIT || all.stream().anyMatch(d -> d.id().equals(drain.id())),
                "target", "there are %s drains already, which is the limit", Drain.LIMIT);
    }

    /** Adds a pin that was drafted or stored. It applies whenever its flow and its path are there. */
    public List<Decision> pin(long nowMs, Pin pin) {
        return env.at(nowMs, () -> parts.pinKeeper.add(pin));
    }

    public List<Decision> unpin(long nowMs, Tuple tuple) {
        return env.at(nowMs, () -> parts.pinKeeper.remove(tuple));
    }

    /** Adds a drain that was checked or stored. It applies whenever its link or switch is there. */
    public List<Decision> drain(long nowMs, Drain drain) {
        return env.at(nowMs, () -> {
            parts.drains.add(drain);
            followPlainRoutes();
        });
    }

    public List<Decision> restore(long nowMs, String drainId) {
        return env.at(nowMs, () -> {
            parts.drains.remove(drainId);
            followPlainRoutes();
        });
    }

    /** Replaces the traffic classes. Running flows get theirs in this call and the next ticks. */
    public List<Decision> classesChanged(long nowMs, List<TrafficClass> classes) {
        return env.at(nowMs, () -> {
            if (!classes.equals(env.classes().all())) {
                env.setClasses(new ClassList(classes));
                parts.classKeeper.classesChanged();
                parts.setups.update();
            }
        });
    }

    /** Replaces or removes the contact plan. */
    public List<Decision> planChanged(long nowMs, Optional<ContactPlan> plan) {
        return env.at(nowMs, () -> {
            parts.handovers.setPlan(plan);
            parts.setups.update();
        });
    }

    /** Gives the time on the contact plan's clock. Until then, that is the engine's own. */
    public List<Decision> clockRead(long nowMs, long epochMs) {
        return env.at(nowMs, () -> parts.schedule.setClock(epochMs));
    }

    private void followPlainRoutes() {
        parts.setups.update();
        parts.plainRules.updateAll();
    }

    void runJobsBy(Consumer<Runnable> runner) {
        env.runJobsBy(runner);
    }

    Effort effort() {
        return parts.rebalancer.effort(parts.planner.routesPlanned(), parts.plainRules.rulesWorkedOut());
    }

    public Reports reports() {
        return parts.reports;
    }

    /** Begins a snapshot of the network and its traffic, which takes too long to be made at once. */
    public SnapshotScan beginSnapshot() {
        return new SnapshotScan(env, parts.network, parts.flows, parts.connections, parts.pins);
    }

    /** The commands that were lately given up, each with its cause. */
    public List<String> undeliveredCommands() {
        return parts.commands.undelivered();
    }

    public List<Warning> pluginWarnings() {
        return parts.plugins.warnings();
    }

    public Settings settings() {
        return env.settings();
    }

    public ClassList classes() {
        return env.classes();
    }

    public Topology topology() {
        return parts.network.topology();
    }

    /** The load on a link of the topology. It is live, so it is for the engine's thread only. */
    public LinkLoad load(Edge edge) {
        return parts.network.load().of(edge, Direction.FORWARD);
    }

    public long counted(Counter counter) {
        return env.counted(counter);
    }

    public Histogram steerTimes() {
        return parts.steering.steerTimes.histogram();
    }

    public Histogram repairTimes() {
        return parts.steering.repairTimes.histogram();
    }

    /** The flows that are steered: subflows, plain TCP and UDP. */
    public int flowCount() {
        return parts.flows.size();
    }

    /** The hosts that are at a host port. */
    public int hostCount() {
        return (int) parts.network.hosts().stream().filter(host -> parts.network.locate(host).isPresent()).count();
    }

    /** False in the mode observe, while the network is found again, and while a limit keeps flows unsteered. */
    public boolean isWatching() {
        return !env.isObserving() && !parts.phase.isDiscovering() && !parts.limits.isOverloaded();
    }
}
