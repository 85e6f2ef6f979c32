package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.rules.FlowState;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.utility.ObservedSubflow;
import org.scmptcp.engine.utility.Transfer;
import org.scmptcp.engine.wire.PathControl;

/** Describes the connections and plain flows that carry data. */
public final class TransferDescriber {
    /** A move may reorder a few packets, which TCP puts right and a user of UDP may not. */
    private static final double UDP_CHANGE_COSTS = 5;

    private final Environment env;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final Steering steering;
    private final CommandSender commands;
    private final MoveQueue moves;
    private final ChangeHistory records;

    public TransferDescriber(Environment env, FlowTable flows, Connections connections, Pins pins, Steering steering,
            CommandSender commands, MoveQueue moves) {
        this.env = env;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.steering = steering;
        this.commands = commands;
        this.moves = moves;
        records = new ChangeHistory(env);
    }

    /** The flow that stands for another's connection: its first live subflow. Plain TCP stands for itself. */
    Optional<Flow> leader(Flow any) {
        return live(any).stream().findFirst();
    }

    /** Gives nothing unless the flow is a leader, so a walk through all flows meets each connection once. */
    Optional<Subject> describeIfLeader(Flow flow) {
        List<Flow> live = live(flow);
        return live.indexOf(flow) == 0 ? describe(flow, live) : Optional.empty();
    }

    Optional<Subject> describe(Flow any) {
        return flows.contains(any) ? describe(any, live(any)) : Optional.empty();
    }

    /** Tells whether what was described can still be acted on. */
    boolean isUnchanged(Subject subject) {
        List<Flow> live = live(subject.flows.get(0));
        return live.containsAll(subject.flows) && isSettled(live)
                && Lists.transform(subject.flows, Flow::route).equals(subject.routes())
                && Lists.transform(subject.flows, this::isFixed).equals(Lists.transform(subject.transfer.subflows(),
                        subflow -> subflow.freedom() == ObservedSubflow.Freedom.NONE));
    }

    private Optional<Subject> describe(Flow any, List<Flow> live) {
        // Until its counters come, a new flow is counted both ways. Most such flows are over by then.
        List<Flow> busy = live.stream().filter(flow -> flow.placement().ratesBps().size() == 1
                || flow.demand.bps() > 0 && !flow.placement().ratesBps().isEmpty()).collect(toList());
        if (busy.isEmpty() || live.stream().anyMatch(flow -> steering.state(flow) == FlowState.BROKEN)) {
            return Optional.empty();
        }
        ChangeHistory.Record record = records.of(any.connectionId() == null ? any.ends : any.connectionId());
        Optional<Connection> connection = connections.of(any);
        // How many subflows a connection should have depends on whether windows hold them back.
        boolean known = busy.stream().noneMatch(flow -> flow.demand.isInDoubt());
        List<ObservedSubflow> subflows = busy.stream().map(flow -> subflow(flow, connection, known)).collect(toList());
        // A change starts the counters and the proof of a demand anew. One too soon could keep both from ever ending.
        boolean settled = isSettled(live) && record.sinceChangeMs() >= Rebalancer.SETTLE_MS
                && live.stream().allMatch(flow -> busy.contains(flow) || flow.placement().ratesBps().isEmpty())
                && live.stream().allMatch(flow -> flow.activity.dataRates().isPresent())
                && busy.stream().noneMatch(flow -> flow.demand.isShort());
        double weight = any.trafficClass().weight();
        if (!settled) {
            return Optional.of(new Subject(busy, Transfer.of(subflows, weight, 0, Double.POSITIVE_INFINITY), record,
                    false));
        }
        int spare = Math.min(record.maxSubflows(busy.size()) - busy.size(),
                connection.flatMap(Connection::maxSubflows).orElse(0) - live.size());
        return Optional.of(
                new Subject(busy, Transfer.of(subflows, weight, Math.max(0, Math.min(spare, PathControl.MAX_COUNT)),
                env.setting(Settings.MIN_UTILITY_GAIN) * (any.isUdp() ? UDP_CHANGE_COSTS : 1)), record, known));
    }

    private ObservedSubflow subflow(Flow flow, Optional<Connection> connection, boolean known) {
        boolean commandable = known && connection.flatMap(found -> found.subflow(flow.ends))
                .filter(found -> !found.deniesJoins() && commands.obstacle(connection.get(), found).isEmpty())
                .isPresent();
        boolean held = flow.demand.isShort() || flow.isUdp() && flow.demand.keepsItsRate();
        return ObservedSubflow.of(flow.route(), flow.placement().ratesBps(),
                held ? flow.demand.bps() : flow.demand.limitBps(), flow.isUdp(),
                isFixed(flow) ? ObservedSubflow.Freedom.NONE
                        : commandable ? ObservedSubflow.Freedom.COMMAND : ObservedSubflow.Freedom.MOVE);
    }

    private boolean isFixed(Flow flow) {
        return pins.has(flow) || flow.trafficClass().lowDelay();
    }

    /** Tells whether a subflow's route starts at the server. */
    boolean isReversed(Flow flow) {
        return connections.subflowOf(flow).filter(Subflow::openedByServer).isPresent();
    }

    private List<Flow> live(Flow any) {
        return connections.of(any).map(flows::live).orElse(flows.contains(any) ? List.of(any) : List.of());
    }

    private boolean isSettled(List<Flow> live) {
        return live.stream().allMatch(flow -> moves.canMove(flow) && !commands.isBusy(flow.connectionId()));
    }

    /** A transfer, with the flow of each of its subflows. */
    static final class Subject {
        final List<Flow> flows;
        final Transfer transfer;
        final ChangeHistory.Record record;
        /** Tells whether a search may both move its subflows and change their number. */
        final boolean free;

        Subject(List<Flow> flows, Transfer transfer, ChangeHistory.Record record, boolean free) {
            this.flows = flows;
            this.transfer = transfer;
            this.record = record;
            this.free = free;
        }

        /** The routes when it was described. */
        List<Route> routes() {
            return transfer.subflows().stream().map(ObservedSubflow::route).collect(toList());
        }
    }
}
