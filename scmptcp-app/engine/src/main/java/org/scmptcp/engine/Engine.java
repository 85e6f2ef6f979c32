package org.scmptcp.engine;

import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.balance.Adjuster;
import org.scmptcp.engine.balance.ChangeApplier;
import org.scmptcp.engine.balance.Rebalancer;
import org.scmptcp.engine.balance.StarvationRescue;
import org.scmptcp.engine.balance.SubflowOpener;
import org.scmptcp.engine.balance.TransferDescriber;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.FlowCounters;
import org.scmptcp.engine.flow.FlowHistories;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.handshake.Admission;
import org.scmptcp.engine.handshake.CloseTracker;
import org.scmptcp.engine.handshake.CommandInjector;
import org.scmptcp.engine.handshake.HandshakeTable;
import org.scmptcp.engine.handshake.HandshakeTracker;
import org.scmptcp.engine.handshake.HandshakeVerifier;
import org.scmptcp.engine.handshake.HostSymptoms;
import org.scmptcp.engine.handshake.MidStreamTracker;
import org.scmptcp.engine.handshake.PacketDispatcher;
import org.scmptcp.engine.handshake.SampleReader;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.load.RateMeter;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Effort;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.pipeline.Alphabets;
import org.scmptcp.engine.pipeline.Filters;
import org.scmptcp.engine.pipeline.HostIds;
import org.scmptcp.engine.pipeline.HostTracker;
import org.scmptcp.engine.pipeline.PlainForwarder;
import org.scmptcp.engine.pipeline.PlainRules;
import org.scmptcp.engine.pipeline.RollCalls;
import org.scmptcp.engine.pipeline.SwitchSetups;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.report.Explainer;
import org.scmptcp.engine.report.Monitor;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.report.SampleCollector;
import org.scmptcp.engine.reroute.AccessHandover;
import org.scmptcp.engine.reroute.Drains;
import org.scmptcp.engine.reroute.Handovers;
import org.scmptcp.engine.reroute.OperatorActions;
import org.scmptcp.engine.reroute.PinKeeper;
import org.scmptcp.engine.reroute.Repair;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.steering.FlowLimits;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.steering.Recovery;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.steering.SwitchTables;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.Scheduler;
import org.scmptcp.engine.wire.Tuple;

/**
 * The engine. Each event method takes the time, from any clock that never goes back, and returns what is to be
 * done. It is not thread-safe: one thread makes all the calls.
 */
public final class Engine {
    /** How often {@link #tick} should be called. */
    public static final long TICK_MS = Scheduler.TICK_MS;

    private final EngineEnvironment env = new EngineEnvironment();
    private final PlanSchedule schedule;
    private final RecoveryPhase phase;
    private final Network network;
    private final Alphabets alphabets;
    private final HostIds hostIds;
    private final Filters filters;
    private final SwitchSetups setups;
    private final PlainRules plainRules;
    private final FlowTable flows;
    private final FlowCounters counters;
    private final Steering steering;
    private final RoutePlanner planner;
    private final CommandSender commands;
    private final SwitchTables tables;
    private final FlowLimits limits;
    private final FlowLifecycle lifecycle;
    private final MoveQueue moves;
    private final Recovery recovery;
    private final Rebalancer rebalancer;
    private final Repair repair;
    private final HostTracker hosts;
    private final Drains drains;
    private final PinKeeper pinKeeper;
    private final Handovers handovers;
    private final OperatorActions actions;
    private final SampleReader samples;
    private final PacketDispatcher dispatcher;
    private final SampleCollector collector;
    private final Monitor monitor;
    private final Reports reports;

    /** The node is the name under which it owns its connections. */
    public Engine(String node, ConnectionStore store) {
        this(node, store, true);
    }

    /** Makes the parts, from the lowest layer up. Each gives its recurring work to the scheduler as it is made. */
    Engine(String node, ConnectionStore store, boolean provesJoins) {
        schedule = new PlanSchedule(env);
        PortProbation probation = new PortProbation(env, schedule);
        ControlChannel channel = new ControlChannel(env);
        phase = new RecoveryPhase(env);
        network = new Network(env, probation);

        alphabets = new Alphabets();
        hostIds = new HostIds();
        filters = new Filters();
        setups = new SwitchSetups(env, schedule, probation, network, alphabets);
        plainRules = new PlainRules(env, schedule, probation, phase, network, alphabets, hostIds, filters, setups);
        PlainForwarder forwarder = new PlainForwarder(env, schedule, network, hostIds, setups, plainRules);
        RollCalls rollCalls = new RollCalls(env, network, setups);

        flows = new FlowTable();
        FlowHistories histories = new FlowHistories(env);
        Connections connections = new Connections(env, network, flows, histories, node, store);
        counters = new FlowCounters(env, connections);
        Pins pins = new Pins(env, network);
        PlainCauses plainCauses = new PlainCauses();

        RuleSets ruleSets = new RuleSets(env, channel, phase, network);
        steering = new Steering(env, channel, phase, network, alphabets, hostIds, filters, forwarder, flows,
                ruleSets);

        planner = new RoutePlanner(env, schedule, network, flows, histories, connections, pins);
        commands = new CommandSender(env, schedule, phase, flows, connections, pins, steering);
        tables = new SwitchTables(env, network, flows, steering);
        limits = new FlowLimits(env, flows, tables);
        lifecycle = new FlowLifecycle(env, flows, connections, steering, planner, limits);
        moves = new MoveQueue(env, network, flows, connections, pins, steering, planner, lifecycle);
        recovery = new Recovery(env, probation, phase, network, alphabets, setups, flows, connections, ruleSets,
                steering, planner);

        TransferDescriber describer = new TransferDescriber(env, flows, connections, pins, steering, commands, moves);
        SubflowOpener opener = new SubflowOpener(env, network, connections, planner, commands);
        ChangeApplier applier = new ChangeApplier(network, commands, moves, describer, opener);
        new StarvationRescue(env, network, flows, connections, pins, planner, moves);
        rebalancer = new Rebalancer(env, network, flows, pins, describer, opener, applier);
        new Adjuster(env, network, flows, connections, pins, planner, commands, moves, opener);

        repair = new Repair(network, flows, plainCauses, steering, planner, lifecycle, moves);
        hosts = new HostTracker(env, probation, network, plainRules, repair::hostMoved);
        drains = new Drains(env, network, flows, moves);
        pinKeeper = new PinKeeper(env, network, flows, connections, pins, steering, moves);
        AccessHandover access = new AccessHandover(env, schedule, channel, network, flows, histories, connections,
                commands);
        handovers = new Handovers(env, schedule, channel, network, plainRules, flows, moves, access);
        actions = new OperatorActions(env, network, flows, connections, pins, steering, planner, commands, moves);

        HostSymptoms symptoms = new HostSymptoms(env, flows, connections, plainCauses);
        Admission admission = new Admission(env, flows, connections, plainCauses, steering, planner, commands, tables,
                limits, symptoms);
        CloseTracker closes = new CloseTracker(env, network, flows, connections, pins, commands, lifecycle, symptoms);
        HandshakeTable pending = new HandshakeTable(env, symptoms);
        CommandInjector injector = new CommandInjector(env, channel, network, forwarder, connections, planner, limits,
                access, pending);
        HandshakeVerifier verifier = new HandshakeVerifier(env, network, connections, plainCauses, symptoms, admission,
                closes, pending, provesJoins);
        HandshakeTracker handshakes = new HandshakeTracker(env, network, flows, connections, pins, plainCauses,
                symptoms, closes, pending, injector, verifier);
        MidStreamTracker midStream = new MidStreamTracker(env, network, flows, connections, plainCauses, steering,
                commands, lifecycle, admission, closes);
        samples = new SampleReader(env, network, flows, midStream);
        dispatcher = new PacketDispatcher(env, network, forwarder, rollCalls, hosts, closes, injector, handshakes,
                midStream);

        collector = new SampleCollector(env, network, connections);
        monitor = new Monitor(env, network, flows, connections, collector);
        Explainer explainer = new Explainer(env, network, flows, histories, connections, pins, plainCauses, steering,
                planner);
        reports = new Reports(env, schedule, network, setups, flows, histories, connections, pins, tables, drains,
                pinKeeper, handovers, actions, symptoms, collector, monitor, explainer);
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
            alphabets.inherit(earlier);
            recovery.begin(records, oldRules, restarted);
        });
    }

    /**
     * Comes before the network. It gives the hosts whose last plain rules named them by another id than
     * {@link org.scmptcp.engine.label.Label#usualHostId}. One that stays away is later given no rules.
     */
    public List<Decision> recoverHostIds(long nowMs, Map<HostKey, Integer> ids) {
        return env.at(nowMs, () -> hostIds.inherit(nowMs, ids));
    }

    public boolean isRecovering() {
        return recovery.isUnderWay();
    }

    public List<Decision> packet(long nowMs, Packet packet) {
        return env.at(nowMs, () -> dispatcher.dispatch(packet));
    }

    public List<Decision> tick(long nowMs) {
        return env.at(nowMs, env::tick);
    }

    /** New settings apply to decisions from now on. */
    public List<Decision> settingsChanged(long nowMs, Settings settings) {
        return env.at(nowMs, () -> {
            boolean observed = env.isObserving();
            monitor.settingsChanged(env.settings(), settings);
            env.setSettings(settings);
            network.load().setThresholds(settings.thresholds());
            if (env.isObserving() != observed) {
                // Entering the mode observe, this removes every rule. Leaving it, there are no flows.
                flows.all().forEach(lifecycle::unsteer);
            }
            followPlainRoutes();
        });
    }

    public List<Decision> topologyChanged(long nowMs, Topology topology) {
        return env.at(nowMs, () -> {
            Topology before = network.topology();
            monitor.topologyChanged(before, topology);
            handovers.setTopology(topology);
            repair.topologyChanged(before);
            drains.topologyChanged();
            followPlainRoutes();
        });
    }

    /** Replaces a switch's filters. They are kept while the switch is away, until it is given none. */
    public List<Decision> filtersChanged(long nowMs, String switchId, List<Filter> given) {
        return env.at(nowMs, () -> {
            Set<Filter> changed = filters.set(switchId, given);
            if (!changed.isEmpty()) {
                repair.filtersChanged(switchId);
                plainRules.filtersChanged(changed);
            }
        });
    }

    /** A host appeared or moved. */
    public List<Decision> hostSeen(long nowMs, HostKey host, Port port) {
        return env.at(nowMs, () -> hosts.seen(host, port));
    }

    public List<Decision> hostGone(long nowMs, HostKey host) {
        return env.at(nowMs, () -> hosts.gone(host));
    }

    /** A switch has the setup that is given, which must be the very object that the engine sent. */
    public List<Decision> switchSetUp(long nowMs, SwitchSetup setup) {
        return env.at(nowMs, () -> setups.confirm(setup));
    }

    public List<Decision> portCounters(long nowMs, PortReading reading) {
        return env.at(nowMs, () -> {
            network.load().read(reading);
            collector.read(reading);
        });
    }

    public List<Decision> flowSample(long nowMs, FlowSample sample) {
        return env.at(nowMs, () -> {
            samples.add(sample);
            collector.add(sample);
        });
    }

    /**
     * An entry's byte counter, as a total. It must be reported even when it has not changed.
     *
     * @param ageMs the rule's age as the switch gave it, since a reading may come late, or {@link RateMeter#NO_CLOCK}
     */
    public List<Decision> ruleCounter(long nowMs, long ruleSetId, Rule rule, long bytes, long ageMs) {
        return env.at(nowMs,
                () -> steering.measuredBy(ruleSetId)
                        .ifPresent(flow -> counters.read(flow, rule.tuple(), bytes, ageMs)));
    }

    public List<Decision> rulesInstalled(long nowMs, long ruleSetId) {
        return env.at(nowMs, () -> moves.installed(ruleSetId));
    }

    public List<Decision> rulesFailed(long nowMs, long ruleSetId) {
        return env.at(nowMs, () -> moves.failed(ruleSetId));
    }

    public List<Decision> rulesRemoved(long nowMs, long ruleSetId) {
        return env.at(nowMs, () -> moves.removed(ruleSetId));
    }

    /** A switch answers, and takes no more rules. */
    public List<Decision> tableFull(long nowMs, String switchId) {
        return env.at(nowMs, () -> tables.foundFull(switchId));
    }

    /** One of the switches refused a rule, though none is full. */
    public List<Decision> ruleRefused(long nowMs, List<String> switchIds) {
        return env.at(nowMs, () -> tables.refused(switchIds));
    }

    /**
     * Asks a host for more subflows like the one with the given source port.
     *
     * @throws ScmptcpException here and in the next four, if the request cannot be met
     */
    public List<Decision> open(
            long nowMs, String connectionId, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        return env.at(nowMs, () -> actions.open(connectionId, srcPort, count, addressId, backup));
    }

    public List<Decision> close(long nowMs, String connectionId, int srcPort) {
        return env.at(nowMs, () -> actions.close(connectionId, srcPort));
    }

    /** Moves a subflow to the path through the given switches or, if there are none, to the policy's choice. */
    public List<Decision> reroute(long nowMs, String connectionId, int srcPort, List<String> switches) {
        return env.at(nowMs, () -> actions.reroute(connectionId, srcPort, switches));
    }

    /**
     * Checks a pin to the path through the given switches or, if there are none, to the subflow's present one. It
     * changes nothing, so that the caller can store the pin first.
     */
    public Pin draftPin(String connectionId, int srcPort, List<String> switches, long madeAtMs) {
        return actions.draftPin(connectionId, srcPort, switches, madeAtMs);
    }

    /** Checks that a drain may be added, and changes nothing. */
    public void checkDrain(Drain drain) {
        actions.requireActive();
        List<Drain> all = drains.all();
        CONFLICT.unless(all.size() < Drain.LIMIT || all.stream().anyMatch(d -> d.id().equals(drain.id())),
                "target", "there are %s drains already, which is the limit", Drain.LIMIT);
    }

    /** Adds a pin that was drafted or stored. It applies whenever its flow and its path are there. */
    public List<Decision> pin(long nowMs, Pin pin) {
        return env.at(nowMs, () -> pinKeeper.add(pin));
    }

    public List<Decision> unpin(long nowMs, Tuple tuple) {
        return env.at(nowMs, () -> pinKeeper.remove(tuple));
    }

    /** Adds a drain that was checked or stored. It applies whenever its link or switch is there. */
    public List<Decision> drain(long nowMs, Drain drain) {
        return env.at(nowMs, () -> {
            drains.add(drain);
            followPlainRoutes();
        });
    }

    public List<Decision> restore(long nowMs, String drainId) {
        return env.at(nowMs, () -> {
            drains.remove(drainId);
            followPlainRoutes();
        });
    }

    /** Replaces or removes the contact plan. */
    public List<Decision> planChanged(long nowMs, Optional<ContactPlan> plan) {
        return env.at(nowMs, () -> {
            handovers.setPlan(plan);
            setups.update();
        });
    }

    /** Gives the time on the contact plan's clock. Until then, that is the engine's own. */
    public List<Decision> clockRead(long nowMs, long epochMs) {
        return env.at(nowMs, () -> schedule.setClock(epochMs));
    }

    private void followPlainRoutes() {
        setups.update();
        plainRules.updateAll();
    }

    Effort effort() {
        return rebalancer.effort(planner.routesPlanned(), plainRules.rulesWorkedOut());
    }

    public Reports reports() {
        return reports;
    }

    /** The commands that were lately given up, each with its cause. */
    public List<String> undeliveredCommands() {
        return commands.undelivered();
    }

    public Settings settings() {
        return env.settings();
    }

    public Topology topology() {
        return network.topology();
    }

    /** The load on a link of the topology. It is live, so it is for the engine's thread only. */
    public LinkLoad load(Edge edge) {
        return network.load().of(edge, Direction.FORWARD);
    }

    public long counted(Counter counter) {
        return env.counted(counter);
    }

    /** The TCP flows that are steered, subflows or not. */
    public int flowCount() {
        return flows.size();
    }

    /** The hosts that are at a host port. */
    public int hostCount() {
        return (int) network.hosts().stream().filter(host -> network.locate(host).isPresent()).count();
    }

    /** False in the mode observe, while the network is found again, and while a limit keeps flows unsteered. */
    public boolean isWatching() {
        return !env.isObserving() && !phase.isDiscovering() && !limits.isOverloaded();
    }
}
