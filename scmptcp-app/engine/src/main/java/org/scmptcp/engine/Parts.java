package org.scmptcp.engine;

import org.scmptcp.engine.balance.Adjuster;
import org.scmptcp.engine.balance.ChangeApplier;
import org.scmptcp.engine.balance.Rebalancer;
import org.scmptcp.engine.balance.StarvationRescue;
import org.scmptcp.engine.balance.SubflowOpener;
import org.scmptcp.engine.balance.TransferDescriber;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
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
import org.scmptcp.engine.handshake.UdpTracker;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.pipeline.Alphabets;
import org.scmptcp.engine.pipeline.Filters;
import org.scmptcp.engine.pipeline.HostIds;
import org.scmptcp.engine.pipeline.HostTracker;
import org.scmptcp.engine.pipeline.PlainForwarder;
import org.scmptcp.engine.pipeline.PlainRules;
import org.scmptcp.engine.pipeline.RollCalls;
import org.scmptcp.engine.pipeline.SwitchSetups;
import org.scmptcp.engine.plugin.Plugins;
import org.scmptcp.engine.report.Explainer;
import org.scmptcp.engine.report.Monitor;
import org.scmptcp.engine.report.Outages;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.report.SampleCollector;
import org.scmptcp.engine.reroute.AccessHandover;
import org.scmptcp.engine.reroute.ClassKeeper;
import org.scmptcp.engine.reroute.Drains;
import org.scmptcp.engine.reroute.Handovers;
import org.scmptcp.engine.reroute.OperatorActions;
import org.scmptcp.engine.reroute.PinKeeper;
import org.scmptcp.engine.reroute.Repair;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.steering.FlowLimits;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.steering.Recovery;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.steering.SwitchTables;
import org.scmptcp.engine.store.ConnectionStore;

/**
 * Makes an engine's parts, from the lowest layer up, and holds those that {@link Engine} calls. Each part gives its
 * recurring work to the scheduler as it is made.
 */
final class Parts {
    final PlanSchedule schedule;
    final RecoveryPhase phase;
    final Network network;
    final Alphabets alphabets = new Alphabets();
    final HostIds hostIds = new HostIds();
    final Filters filters = new Filters();
    final SwitchSetups setups;
    final PlainRules plainRules;
    final FlowTable flows = new FlowTable();
    final Connections connections;
    final FlowCounters counters;
    final Pins pins;
    final Steering steering;
    final Plugins plugins;
    final RoutePlanner planner;
    final CommandSender commands;
    final SwitchTables tables;
    final FlowLimits limits;
    final FlowLifecycle lifecycle;
    final MoveQueue moves;
    final Recovery recovery;
    final Rebalancer rebalancer;
    final Repair repair;
    final HostTracker hosts;
    final Drains drains;
    final PinKeeper pinKeeper;
    final ClassKeeper classKeeper;
    final Handovers handovers;
    final OperatorActions actions;
    final SampleReader samples;
    final PacketDispatcher dispatcher;
    final SampleCollector collector;
    final Monitor monitor;
    final Outages outages;
    final Reports reports;

    Parts(Environment env, String node, ConnectionStore store, boolean provesJoins) {
        schedule = new PlanSchedule(env);
        PortProbation probation = new PortProbation(env, schedule);
        ControlChannel channel = new ControlChannel(env);
        phase = new RecoveryPhase(env);
        network = new Network(env, probation);

        setups = new SwitchSetups(env, schedule, probation, network, alphabets);
        plainRules = new PlainRules(env, schedule, probation, phase, network, alphabets, hostIds, filters, setups);
        PlainForwarder forwarder = new PlainForwarder(env, schedule, network, hostIds, setups, plainRules);
        RollCalls rollCalls = new RollCalls(env, network, setups);

        FlowHistories histories = new FlowHistories(env);
        connections = new Connections(env, network, flows, histories, node, store);
        counters = new FlowCounters(env, network, flows, connections);
        pins = new Pins(env, network);
        PlainCauses plainCauses = new PlainCauses();
        Classifier classifier = new Classifier(env, network, flows, connections);

        RuleSets ruleSets = new RuleSets(env, channel, phase, network);
        steering = new Steering(env, channel, phase, network, alphabets, hostIds, filters, forwarder, flows,
                ruleSets);

        plugins = new Plugins(env);
        planner = new RoutePlanner(env, schedule, network, flows, histories, connections, classifier, pins, plugins);
        commands = new CommandSender(env, schedule, phase, flows, connections, pins, steering);
        tables = new SwitchTables(env, network, flows, steering);
        limits = new FlowLimits(env, flows, tables);
        lifecycle = new FlowLifecycle(env, flows, connections, steering, planner, limits);
        moves = new MoveQueue(env, network, flows, connections, pins, steering, planner, lifecycle);
        recovery = new Recovery(env, probation, phase, network, alphabets, setups, flows, connections, classifier,
                ruleSets, steering, planner);
        rebalancer = startBalancing(env, connections, pins);

        repair = new Repair(network, flows, plainCauses, steering, planner, lifecycle, moves);
        hosts = new HostTracker(env, probation, network, plainRules, repair::hostMoved);
        drains = new Drains(env, network, flows, moves);
        pinKeeper = new PinKeeper(env, network, flows, connections, pins, steering, moves);
        classKeeper = new ClassKeeper(env, network, flows, classifier, pins, planner, lifecycle, moves);
        AccessHandover access = new AccessHandover(env, schedule, channel, network, flows, histories, connections,
                commands);
        handovers = new Handovers(env, schedule, channel, network, plainRules, flows, moves, access);
        actions = new OperatorActions(env, network, flows, connections, pins, steering, planner, commands, moves);

        HostSymptoms symptoms = new HostSymptoms(env, flows, connections, plainCauses);
        Admission admission = new Admission(env, flows, connections, classifier, plainCauses, steering, planner,
                commands, tables, limits, symptoms);
        CloseTracker closes = new CloseTracker(env, network, flows, connections, pins, commands, lifecycle, symptoms);
        HandshakeTable pending = new HandshakeTable(env, symptoms);
        CommandInjector injector = new CommandInjector(env, channel, network, forwarder, connections, classifier,
                planner, limits, access, pending);
        HandshakeVerifier verifier = new HandshakeVerifier(env, network, connections, plainCauses, symptoms, admission,
                closes, pending, provesJoins);
        HandshakeTracker handshakes = new HandshakeTracker(env, network, flows, connections, pins, plainCauses,
                symptoms, closes, pending, injector, verifier);
        MidStreamTracker midStream = new MidStreamTracker(env, network, flows, connections, classifier, plainCauses,
                steering, commands, lifecycle, recovery, admission, closes);
        UdpTracker udp = new UdpTracker(env, network, flows, classifier, pins, steering, lifecycle, admission);
        samples = new SampleReader(env, network, flows, classifier, midStream, udp);
        dispatcher = new PacketDispatcher(env, network, forwarder, rollCalls, hosts, classifier, closes, injector,
                handshakes, midStream, udp);

        collector = new SampleCollector(env, network, connections);
        monitor = new Monitor(env, phase, network, flows, connections, collector);
        outages = new Outages(env, schedule, network);
        reports = startReports(env, histories, classifier, plainCauses, symptoms);
    }

    private Reports startReports(Environment env, FlowHistories histories, Classifier classifier,
            PlainCauses plainCauses, HostSymptoms symptoms) {
        Explainer explainer = new Explainer(env, network, flows, histories, connections, classifier, pins, plainCauses,
                steering, planner);
        return new Reports(env, schedule, network, setups, flows, histories, connections, pins, tables, drains,
                pinKeeper, handovers, actions, commands, symptoms, collector, monitor, outages, explainer);
    }

    private Rebalancer startBalancing(Environment env, Connections connections, Pins pins) {
        TransferDescriber describer = new TransferDescriber(env, flows, connections, pins, steering, commands, moves);
        SubflowOpener opener = new SubflowOpener(env, network, connections, planner, commands);
        ChangeApplier applier = new ChangeApplier(network, commands, moves, describer, opener);
        new StarvationRescue(env, network, flows, connections, pins, planner, moves);
        new Adjuster(env, network, flows, connections, pins, planner, commands, moves, opener);
        return new Rebalancer(env, network, flows, pins, describer, opener, applier);
    }
}
