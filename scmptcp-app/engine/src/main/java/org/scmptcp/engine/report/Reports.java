package org.scmptcp.engine.report;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterators;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.FlowHistories;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.handshake.HostSymptoms;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.EventLog;
import org.scmptcp.engine.operate.FlowReport;
import org.scmptcp.engine.operate.LinkSnapshot;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.PinSnapshot;
import org.scmptcp.engine.operate.SampleWindow;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.pipeline.SwitchSetups;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.plan.Handover;
import org.scmptcp.engine.reroute.Drains;
import org.scmptcp.engine.reroute.Handovers;
import org.scmptcp.engine.reroute.OperatorActions;
import org.scmptcp.engine.reroute.PinKeeper;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.SwitchTables;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Tuple;

/**
 * Answers an operator's questions, as of the engine's last event. No call changes anything. Like the engine, it is
 * for one thread, but what it returns is immutable.
 */
public final class Reports {
    private static final int MAX_PIN_WARNINGS = 8;

    private final Environment env;
    private final PlanSchedule schedule;
    private final Network network;
    private final SwitchSetups setups;
    private final FlowTable flows;
    private final FlowHistories histories;
    private final Connections connections;
    private final Pins pins;
    private final SwitchTables tables;
    private final Drains drains;
    private final PinKeeper pinKeeper;
    private final Handovers handovers;
    private final OperatorActions actions;
    private final CommandSender commands;
    private final HostSymptoms symptoms;
    private final SampleCollector collector;
    private final Monitor monitor;
    private final Outages outages;
    private final Explainer explainer;

    public Reports(Environment env, PlanSchedule schedule, Network network, SwitchSetups setups, FlowTable flows,
            FlowHistories histories, Connections connections, Pins pins, SwitchTables tables, Drains drains,
            PinKeeper pinKeeper, Handovers handovers, OperatorActions actions, CommandSender commands,
            HostSymptoms symptoms, SampleCollector collector, Monitor monitor, Outages outages, Explainer explainer) {
        this.env = env;
        this.schedule = schedule;
        this.network = network;
        this.setups = setups;
        this.flows = flows;
        this.histories = histories;
        this.connections = connections;
        this.pins = pins;
        this.tables = tables;
        this.drains = drains;
        this.pinKeeper = pinKeeper;
        this.handovers = handovers;
        this.actions = actions;
        this.commands = commands;
        this.symptoms = symptoms;
        this.collector = collector;
        this.monitor = monitor;
        this.outages = outages;
        this.explainer = explainer;
    }

    /** Begins a snapshot of all connections, which takes too long to be made at once. */
    public ConnectionScan beginScan() {
        return scan(Iterators.filter(connections.all().iterator(), each -> !connections.hasEnded(each.id())));
    }

    /** The same for the steered flows that are no subflows. */
    public PlainFlowScan beginPlainScan() {
        return new PlainFlowScan(env, network.topology(), pins.tuples(), flows.round());
    }

    /** The snapshot of one connection, named as for {@link #connection}, even if it has ended. */
    public ConnectionsSnapshot snapshot(String name) {
        return scan(List.of(connection(name)).iterator()).finish();
    }

    private ConnectionScan scan(Iterator<Connection> wanted) {
        return new ConnectionScan(env, network, pins, flows, histories, connections, commands, wanted);
    }

    /**
     * Finds a connection by its id, or by a token in eight hexadecimal digits.
     *
     * @throws ScmptcpException if there is not exactly one
     */
    public Connection connection(String name) {
        return actions.connection(name);
    }

    public Subflow subflow(String connection, int srcPort) {
        return OperatorActions.subflow(connection(connection), srcPort);
    }

    /** Those that have not been seen to end. */
    public int connectionCount() {
        return connections.all().size() - connections.endedCount();
    }

    /** The connections that have a subflow with rules. */
    public int activeConnectionCount() {
        return connections.totals().running();
    }

    /** The subflows that have rules. */
    public int subflowCount() {
        return connections.totals().subflows();
    }

    /** The links that have failed, or whose switch is down, each from its lower port. */
    public List<Link> downLinks() {
        return outages.downLinks();
    }

    /** Each direction of each link, access links included. */
    public List<LinkSnapshot> links() {
        List<LinkSnapshot> links = new ArrayList<>();
        monitor.forEachLink((name, load) -> links.add(new LinkSnapshot(name, load, env.nowMs(),
                network.topology().edge(Link.of(name.src(), name.dst())).map(Edge::delayMs).orElse(0.0),
                drains.covers(name))));
        return links;
    }

    /** The host ports whose floods still pass through the controller, since they may be undiscovered links. */
    public int portsOnProbation() {
        return setups.portsOnProbation();
    }

    /** Their times are by the engine's clock. */
    public List<Sample> history() {
        return monitor.history();
    }

    public long lastEvent() {
        return env.events().last();
    }

    public EventLog.Excerpt eventsAfter(long number) {
        return env.events().after(number);
    }

    public SampleWindow samples() {
        return collector.window(monitor.countedBps());
    }

    /** Explains the flow with a tuple, either way round. An untagged tuple also finds a flow on any VLAN. */
    public FlowReport explain(Tuple tuple) {
        return explainer.explain(tuple);
    }

    public FlowReport explain(Connection connection, Ends subflow) {
        return explainer.explain(connection, subflow);
    }

    public List<Pin> pins() {
        return pins.all();
    }

    public List<PinSnapshot> pinStates() {
        return pins().stream().map(pinKeeper::state).collect(toList());
    }

    public List<Drain> drains() {
        return drains.all();
    }

    /** The engine does not hear when the switches have taken the plain rules that go round a drain, so it is told. */
    public List<DrainInfo> drainStates(boolean plainRulesPending) {
        return drains.states(plainRulesPending);
    }

    public Optional<ContactPlan> plan() {
        return schedule.loaded();
    }

    /** The next handovers, the earliest first. */
    public List<Handover> handovers(int limit) {
        return handovers.coming(limit);
    }

    /** What the operator should attend to, as far as the engine can tell. */
    public List<Warning> warnings() {
        List<Warning> warnings = new ArrayList<>(symptoms.warnings());
        warnings.addAll(tables.warnings());
        collector.warning().ifPresent(warnings::add);
        handovers.warning().ifPresent(warnings::add);
        pinStates().stream().filter(state -> state.state() == PinInfo.State.SUSPENDED).limit(MAX_PIN_WARNINGS)
                .forEach(state -> warnings.add(WarningKind.PIN_SUSPENDED.warning(
                        "The pin of " + state.pin().tuple() + " cannot be honoured. " + state.detail())));
        drainStates(false).stream().filter(state -> state.dependentHosts() > 0)
                .forEach(state -> warnings.add(WarningKind.DRAIN_BLOCKED.warning("Switching off the drained "
                        + state.id() + " would cut off " + Words.count(state.dependentHosts(), "host")
                        + ", so it stays in use for them.")));
        return warnings;
    }
}
