package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.operate.Account;
import org.scmptcp.engine.operate.Census;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.DrainState;
import org.scmptcp.engine.operate.Effort;
import org.scmptcp.engine.operate.Journal;
import org.scmptcp.engine.operate.LinkState;
import org.scmptcp.engine.operate.Notice;
import org.scmptcp.engine.operate.PathPin;
import org.scmptcp.engine.operate.PinState;
import org.scmptcp.engine.operate.Refusal;
import org.scmptcp.engine.operate.Sightings;
import org.scmptcp.engine.operate.Totals;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.plan.Handover;
import org.scmptcp.engine.plan.PlanState;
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
    private static final int MAX_PIN_NOTICES = 8;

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
    public Census census() {
        return beginCensus().finish();
    }

    public CensusTaker beginCensus() {
        return new CensusTaker(context, flows, connections.biographer(), connections.all().iterator());
    }

    /** The census of one connection, named as for {@link #connection}. */
    public Census census(String name) {
        return new CensusTaker(context, flows, connections.biographer(), List.of(connection(name)).iterator()).finish();
    }

    /**
     * Finds a connection by its id, or by a token in eight hexadecimal digits.
     *
     * @throws Refusal if there is not exactly one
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
    public List<LinkState> links() {
        List<LinkState> links = new ArrayList<>();
        monitor.forEachLink((name, load) -> links.add(LinkState.builder().name(name).capacityBps(load.capacityBps())
                .delayMs(context.topology().edge(Link.of(name.src(), name.dst())).map(Edge::delayMs).orElse(0.0))
                .rateBps(load.measuredBps()).loss(load.loss()).flows(load.activeFlows())
                .congestedForMs(load.congestedForMs()).source(load.source())
                .ageMs(Math.max(0, load.ageMs(context.nowMs()))).drained(drains.covers(name)).build()));
        return links;
    }

    /** The host ports whose floods still pass through the controller, since they may be undiscovered links. */
    public int portsOnProbation() {
        return setups.portsOnProbation();
    }

    public Effort effort() {
        return context.work.effort(flows);
    }

    public List<Totals> history() {
        return monitor.history();
    }

    public long lastEvent() {
        return context.journal.last();
    }

    public Journal.Excerpt eventsAfter(long number) {
        return context.journal.after(number);
    }

    public Sightings sightings() {
        return observer.sightings(monitor.countedBps());
    }

    /** Explains the flow with a tuple, either way round. An untagged tuple also finds a flow on any VLAN. */
    public Account explain(Tuple tuple) {
        return explainer.explain(tuple);
    }

    public Account explain(Connection connection, Ends subflow) {
        return explainer.explain(connection, subflow);
    }

    public List<PathPin> pins() {
        return context.pins.all();
    }

    public List<PinState> pinStates() {
        return pins().stream().map(pins::state).collect(toList());
    }

    public List<Drain> drains() {
        return drains.all();
    }

    public List<DrainState> drainStates() {
        return drains.states();
    }

    public Optional<PlanState> plan() {
        return context.schedule.state();
    }

    /** The next handovers, the earliest first. */
    public List<Handover> handovers(int limit) {
        return handovers.coming(limit);
    }

    /** What the operator should attend to, as far as the engine can tell. */
    public List<Notice> notices() {
        List<Notice> notices = new ArrayList<>(context.symptoms.notices());
        notices.addAll(limits.tables.notices());
        observer.notice().ifPresent(notices::add);
        handovers.notice().ifPresent(notices::add);
        pinStates().stream().filter(state -> state.stage() == PinState.Stage.SUSPENDED).limit(MAX_PIN_NOTICES)
                .forEach(state -> notices.add(Notice.of("pinSuspended",
                        "The pin of " + state.pin().tuple() + " cannot be honoured. " + state.detail(),
                        "The flow goes back when it can. Restore the path, pin it to another, or unpin it.")));
        drainStates().stream().filter(state -> state.dependentHosts() > 0)
                .forEach(state -> notices.add(Notice.of("drainBlocked", "Switching off the drained "
                        + state.drain().id() + " would cut off " + Words.count(state.dependentHosts(), "host")
                        + ", so it stays in use for them.",
                        "Move those hosts or give them another link first, or restore it.")));
        return notices;
    }
}
