package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Effort;
import org.scmptcp.engine.operate.EventLog;
import org.scmptcp.engine.operate.FlowReport;
import org.scmptcp.engine.operate.LinkSnapshot;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.PinSnapshot;
import org.scmptcp.engine.operate.SampleWindow;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.plan.Handover;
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

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Operations operations;
    private final Monitor monitor;
    private final Observer observer;
    private final PinKeeper pins;
    private final Drains drains;
    private final Handovers handovers;
    private final Explainer explainer;
    private final Limits limits;
    private final Setups setups;

    Reports(Context context, FlowTable flows, Connections connections, Operations operations, Monitor monitor,
            Observer observer, PinKeeper pins, Drains drains, Handovers handovers, Explainer explainer,
            Limits limits, Setups setups) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.operations = operations;
        this.monitor = monitor;
        this.observer = observer;
        this.pins = pins;
        this.drains = drains;
        this.handovers = handovers;
        this.explainer = explainer;
        this.limits = limits;
        this.setups = setups;
    }

    /** Takes time in proportion to all connections. Where handshakes may be waiting, use {@link #beginCensus}. */
    public ConnectionsSnapshot census() {
        return beginCensus().finish();
    }

    public CensusTaker beginCensus() {
        return new CensusTaker(context, flows, connections.biographer(), connections.all().iterator());
    }

    /** The census of one connection, named as for {@link #connection}. */
    public ConnectionsSnapshot census(String name) {
        return new CensusTaker(context, flows, connections.biographer(), List.of(connection(name)).iterator()).finish();
    }

    /**
     * Finds a connection by its id, or by a token in eight hexadecimal digits.
     *
     * @throws ScmptcpException if there is not exactly one
     */
    public Connection connection(String name) {
        return operations.connection(name);
    }

    public Subflow subflow(String connection, int srcPort) {
        return Operations.subflow(connection(connection), srcPort);
    }

    public int connectionCount() {
        return connections.all().size();
    }

    /** Each direction of each link, access links included. */
    public List<LinkSnapshot> links() {
        List<LinkSnapshot> links = new ArrayList<>();
        monitor.forEachLink((name, load) -> links.add(new LinkSnapshot(name, load, context.nowMs(),
                context.topology().edge(Link.of(name.src(), name.dst())).map(Edge::delayMs).orElse(0.0),
                drains.covers(name))));
        return links;
    }

    /** The host ports whose floods still pass through the controller, since they may be undiscovered links. */
    public int portsOnProbation() {
        return setups.portsOnProbation();
    }

    public Effort effort() {
        return context.work.effort(flows);
    }

    /** Their times are by the engine's clock. */
    public List<Sample> history() {
        return monitor.history();
    }

    public long lastEvent() {
        return context.events.last();
    }

    public EventLog.Excerpt eventsAfter(long number) {
        return context.events.after(number);
    }

    public SampleWindow sightings() {
        return observer.sightings(monitor.countedBps());
    }

    /** Explains the flow with a tuple, either way round. An untagged tuple also finds a flow on any VLAN. */
    public FlowReport explain(Tuple tuple) {
        return explainer.explain(tuple);
    }

    public FlowReport explain(Connection connection, Ends subflow) {
        return explainer.explain(connection, subflow);
    }

    public List<Pin> pins() {
        return context.pins.all();
    }

    public List<PinSnapshot> pinStates() {
        return pins().stream().map(pins::state).collect(toList());
    }

    public List<Drain> drains() {
        return drains.all();
    }

    /** The engine does not hear when the switches have taken the plain rules that go round a drain, so it is told. */
    public List<DrainInfo> drainStates(boolean plainRulesPending) {
        return drains.states(plainRulesPending);
    }

    public Optional<ContactPlan> plan() {
        return context.schedule.loaded();
    }

    /** The next handovers, the earliest first. */
    public List<Handover> handovers(int limit) {
        return handovers.coming(limit);
    }

    /** What the operator should attend to, as far as the engine can tell. */
    public List<Warning> warnings() {
        List<Warning> warnings = new ArrayList<>(context.symptoms.warnings());
        warnings.addAll(limits.tables.warnings());
        observer.warning().ifPresent(warnings::add);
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
