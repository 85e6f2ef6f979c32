package org.scmptcp.engine;

import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.ScmptcpException;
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
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Tuple;

/**
 * The engine. Each event method takes the time, from any clock that never goes back, and returns what is to be
 * done. It is not thread-safe: one thread makes all the calls.
 */
public final class Engine {
    /** How often {@link #tick} should be called. */
    public static final long TICK_MS = 20;

    private final Context context = new Context();
    private final FlowTable flows = new FlowTable();
    private final Setups setups = new Setups(context);
    private final PlainForwarder plain = new PlainForwarder(context, setups);
    private final PlainRules plainRules = new PlainRules(context, setups);
    private final Limits limits = new Limits(context, flows);
    private final RuleBook ruleBook = new RuleBook(context);
    private final Steering steering = new Steering(context, flows, ruleBook, plain);
    private final Taps taps = new Taps(context, ruleBook);
    private final Admission admission;
    private final Completions completions;
    private final Residents residents;
    private final Sampling sampling;
    private final Lifecycle lifecycle;
    private final Moves moves;
    private final Commander commander;
    private final Repair repair;
    private final Recovery recovery;
    private final Adjuster adjuster;
    private final Rebalancer rebalancer;
    private final Operations operations;
    private final Dispatcher dispatcher;
    private final PinKeeper pins;
    private final Drains drains;
    private final Handovers handovers;
    private final Observer observer;
    private final Monitor monitor;
    private final Reports reports;

    /** The node is the name under which it owns its connections. */
    public Engine(String node, ConnectionStore store) {
        Connections connections = new Connections(context, node, store);
        Planner planner = new Planner(context, flows, connections);
        lifecycle = new Lifecycle(context, flows, connections, planner, steering, limits);
        moves = new Moves(context, flows, connections, planner, steering, taps, lifecycle);
        commander = new Commander(context, flows, connections, steering, taps);
        repair = new Repair(context, flows, planner, moves, lifecycle);
        recovery = new Recovery(context, flows, connections, planner, steering, ruleBook, setups);
        adjuster = new Adjuster(context, flows, connections, planner, moves, commander);
        Survey survey = new Survey(context, flows, connections, moves, commander);
        rebalancer = new Rebalancer(context, flows, survey, connections, planner, moves, commander);
        operations = new Operations(context, flows, connections, planner, moves, commander);
        admission = new Admission(context, flows, connections, planner, steering, commander, limits);
        Endings endings = new Endings(context, flows, connections, lifecycle, commander);
        Openings openings = new Openings(context);
        Switchover switchover = new Switchover(context, flows, connections, commander);
        Injector injector = new Injector(context, connections, openings, planner, switchover, limits, plain);
        completions = new Completions(context, connections, openings, admission, endings);
        Latecomers latecomers =
                new Latecomers(context, flows, connections, admission, lifecycle, endings, steering, commander);
        sampling = new Sampling(context, flows, latecomers);
        residents = new Residents(context, plainRules, repair);
        dispatcher = new Dispatcher(context,
                new Handshakes(context, flows, connections, openings, injector, completions, endings),
                injector, latecomers, endings, plain, residents, new RollCalls(context, setups));
        pins = new PinKeeper(context, flows, connections, moves);
        drains = new Drains(context, flows, moves);
        handovers = new Handovers(context, flows, drains, plainRules, moves, switchover);
        observer = new Observer(context, connections);
        monitor = new Monitor(context, flows, connections, observer);
        reports = new Reports(context, flows, connections, operations, monitor, observer, pins, drains, handovers,
                new Explainer(context, flows, connections, planner, drains), limits, setups);
    }

    /**
     * Takes over from an earlier engine. It is called once, after the settings and before any packet.
     *
     * @param records its connections, which may be a moment out of date
     * @param oldRules those of its rule sets that the dataplane still knows
     * @param alphabets those of the last setups that it gave, by switch
     * @param restarted whether the dataplane has forgotten the network and its rules. It then leaves the rules that it
     *     finds in the switches alone for as long as the engine {@link #isRecovering}.
     */
    public List<Decision> recover(long nowMs, Collection<Connection> records, Collection<OldRules> oldRules,
            Map<String, Alphabet> alphabets, boolean restarted) {
        return context.at(nowMs, () -> {
            context.alphabets.inherit(alphabets);
            recovery.begin(records, oldRules, restarted);
        });
    }

    /**
     * Comes before the network. It gives the stations whose last plain rules named them by another id than
     * {@link org.scmptcp.engine.label.Label#usualStationId}. One that stays away is later given no rules.
     */
    public List<Decision> recoverStationIds(long nowMs, Map<Station, Integer> ids) {
        return context.at(nowMs, () -> context.stationIds.inherit(nowMs, ids));
    }

    public boolean isRecovering() {
        return recovery.isUnderWay();
    }

    /**
     * From now on a join is grouped by its token alone. This is for reading a capture, which may lack one direction or
     * the ends of its options. It is never for an engine that steers traffic.
     */
    public void trustJoins() {
        completions.trustJoins();
    }

    public List<Decision> packet(long nowMs, Packet packet) {
        return context.at(nowMs, () -> dispatcher.dispatch(packet));
    }

    public List<Decision> tick(long nowMs) {
        return context.at(nowMs, () -> {
            dispatcher.tick();
            admission.tick();
            taps.tick();
            recovery.tick();
            lifecycle.tick();
            handovers.tick();
            pins.tick();
            drains.tick();
            moves.tick();
            adjuster.tick();
            rebalancer.tick();
            // A join that a command causes could go unseen, and stay plain TCP.
            if (!recovery.isDiscovering()) {
                commander.tick();
            }
            setups.tick();
            plainRules.tick();
            limits.tick();
            monitor.tick();
        });
    }

    /** New settings apply to decisions from now on. */
    public List<Decision> settingsChanged(long nowMs, Settings settings) {
        return context.at(nowMs, () -> {
            boolean observed = context.isObserving();
            monitor.settingsChanged(context.settings(), settings);
            context.setSettings(settings);
            if (context.isObserving() != observed) {
                // Entering the mode observe, this removes every rule. Leaving it, there are no flows.
                flows.all().forEach(lifecycle::unpin);
            }
            followPlainRoutes();
        });
    }

    public List<Decision> topologyChanged(long nowMs, Topology topology) {
        return context.at(nowMs, () -> {
            Topology before = context.topology();
            monitor.topologyChanged(before, topology);
            handovers.setTopology(topology);
            repair.topologyChanged(before);
            followPlainRoutes();
        });
    }

    /** Replaces a switch's filters. They are kept while the switch is away, until it is given none. */
    public List<Decision> filtersChanged(long nowMs, String switchId, List<Filter> filters) {
        return context.at(nowMs, () -> {
            Set<Filter> changed = context.filters.set(switchId, filters);
            if (!changed.isEmpty()) {
                repair.filtersChanged(switchId);
                plainRules.filtersChanged(changed);
            }
        });
    }

    /** A station appeared or moved. */
    public List<Decision> stationSeen(long nowMs, Station station, Port port) {
        return context.at(nowMs, () -> residents.seen(station, port));
    }

    public List<Decision> stationGone(long nowMs, Station station) {
        return context.at(nowMs, () -> residents.gone(station));
    }

    /** A switch has the setup that is given, which must be the very object that the engine sent. */
    public List<Decision> switchSetUp(long nowMs, SwitchSetup setup) {
        return context.at(nowMs, () -> setups.confirm(setup));
    }

    public List<Decision> portCounters(long nowMs, PortReading reading) {
        return context.at(nowMs, () -> {
            context.load().read(reading);
            observer.read(reading);
        });
    }

    public List<Decision> flowSample(long nowMs, FlowSample sample) {
        return context.at(nowMs, () -> {
            sampling.add(sample);
            observer.add(sample);
        });
    }

    /**
     * An entry's byte counter, as a total. It must be reported even when it has not changed.
     *
     * @param ageMs the rule's age as the switch gave it, since a reading may come late, or {@link RateMeter#NO_CLOCK}
     */
    public List<Decision> ruleCounter(long nowMs, long ruleSetId, Rule rule, long bytes, long ageMs) {
        return context.at(nowMs,
                () -> ruleBook.held(ruleSetId).ifPresent(set -> lifecycle.read(set, rule, bytes, ageMs)));
    }

    public List<Decision> rulesInstalled(long nowMs, long ruleSetId) {
        return context.at(nowMs, () -> {
            context.channel.confirmed(ruleSetId);
            ruleBook.held(ruleSetId).ifPresent(moves::installed);
        });
    }

    public List<Decision> rulesFailed(long nowMs, long ruleSetId) {
        return context.at(nowMs, () -> ruleBook.held(ruleSetId).ifPresent(moves::failed));
    }

    public List<Decision> rulesRemoved(long nowMs, long ruleSetId) {
        return context.at(nowMs, () -> ruleBook.removed(ruleSetId).ifPresent(moves::removed));
    }

    /** A switch answers, and takes no more rules. */
    public List<Decision> tableFull(long nowMs, String switchId) {
        return context.at(nowMs, () -> limits.tables.foundFull(switchId));
    }

    /** One of the switches refused a rule, though none is full. */
    public List<Decision> ruleRefused(long nowMs, List<String> switchIds) {
        return context.at(nowMs, () -> limits.tables.refused(switchIds));
    }

    /**
     * Asks a host for more subflows like the one with the given source port.
     *
     * @throws ScmptcpException here and in the next four, if the request cannot be met
     */
    public List<Decision> open(
            long nowMs, String connectionId, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        return context.at(nowMs, () -> operations.open(connectionId, srcPort, count, addressId, backup));
    }

    public List<Decision> close(long nowMs, String connectionId, int srcPort) {
        return context.at(nowMs, () -> operations.close(connectionId, srcPort));
    }

    /** Moves a subflow to the path through the given switches or, if there are none, to the policy's choice. */
    public List<Decision> reroute(long nowMs, String connectionId, int srcPort, List<String> switches) {
        return context.at(nowMs, () -> operations.reroute(connectionId, srcPort, switches));
    }

    /**
     * Checks a pin to the path through the given switches or, if there are none, to the subflow's present one. It
     * changes nothing, so that the caller can store the pin first.
     */
    public Pin draftPin(String connectionId, int srcPort, List<String> switches, long madeAtMs) {
        return operations.draftPin(connectionId, srcPort, switches, madeAtMs);
    }

    /** Checks that a drain may be added, and changes nothing. */
    public void checkDrain(Drain drain) {
        operations.requireActive();
        List<Drain> all = drains.all();
        CONFLICT.unless(all.size() < Drain.LIMIT || all.stream().anyMatch(d -> d.id().equals(drain.id())),
                "target", "there are %s drains already, which is the limit", Drain.LIMIT);
    }

    /** Adds a pin that was drafted or stored. It applies whenever its flow and its path are there. */
    public List<Decision> pin(long nowMs, Pin pin) {
        return context.at(nowMs, () -> pins.add(pin));
    }

    public List<Decision> unpin(long nowMs, Tuple tuple) {
        return context.at(nowMs, () -> pins.remove(tuple));
    }

    /** Adds a drain that was checked or stored. It applies whenever its link or switch is there. */
    public List<Decision> drain(long nowMs, Drain drain) {
        return context.at(nowMs, () -> {
            drains.add(drain);
            followPlainRoutes();
        });
    }

    public List<Decision> restore(long nowMs, String drainId) {
        return context.at(nowMs, () -> {
            drains.remove(drainId);
            followPlainRoutes();
        });
    }

    /** Replaces or removes the contact plan. */
    public List<Decision> planChanged(long nowMs, Optional<ContactPlan> plan) {
        return context.at(nowMs, () -> {
            handovers.setPlan(plan);
            setups.update();
        });
    }

    /** Gives the time on the contact plan's clock. Until then, that is the engine's own. */
    public List<Decision> clockRead(long nowMs, long epochMs) {
        return context.at(nowMs, () -> context.schedule.setClock(epochMs));
    }

    private void followPlainRoutes() {
        setups.update();
        plainRules.updateAll();
    }

    public Reports reports() {
        return reports;
    }

    /** The commands that were lately given up, each with its cause. */
    public List<String> undeliveredCommands() {
        return commander.undelivered();
    }

    public Settings settings() {
        return context.settings();
    }

    public Topology topology() {
        return context.topology();
    }

    /** The load on a link of the topology. It is live, so it is for the engine's thread only. */
    public LinkLoad load(Edge edge) {
        return context.load().of(edge, Direction.FORWARD);
    }

    public long counted(Counter counter) {
        return context.counted(counter);
    }

    /** The TCP flows that this node steers, subflows or not. */
    public int flowCount() {
        return flows.size();
    }

    /** The stations that are at a host port. */
    public int stationCount() {
        return (int) context.stations.all().stream().filter(station -> context.locate(station).isPresent()).count();
    }

    /** False in the mode observe, while the network is found again, and while a limit keeps flows unsteered. */
    public boolean isWatching() {
        return !context.isObserving() && !recovery.isDiscovering() && !limits.isOverloaded();
    }
}
