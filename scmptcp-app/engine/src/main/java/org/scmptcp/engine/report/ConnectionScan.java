package org.scmptcp.engine.report;

import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Activity;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.FlowHistories;
import org.scmptcp.engine.flow.FlowHistory;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;

/**
 * Takes a snapshot of the connections in slices, between which the engine may handle other events. A connection that
 * is there throughout is listed once, as it was at its turn. Like the engine, it is for one thread.
 */
public final class ConnectionScan {
    /** Under a millisecond of work. */
    public static final int SUBFLOWS_PER_SLICE = 1024;

    private final Environment env;
    private final Network network;
    private final Pins pins;
    private final FlowTable flows;
    private final FlowHistories histories;
    private final Connections connections;
    private final CommandSender commands;
    private final ListMultimap<String, Subflow> justClosed;
    private final Iterator<Connection> rest;
    private final List<Connection> listed = new ArrayList<>();
    private final List<SubflowSnapshot> subflows = new ArrayList<>();

    ConnectionScan(Environment env, Network network, Pins pins, FlowTable flows, FlowHistories histories,
            Connections connections, CommandSender commands, Iterator<Connection> wanted) {
        this.env = env;
        this.network = network;
        this.pins = pins;
        this.flows = flows;
        this.histories = histories;
        this.connections = connections;
        this.commands = commands;
        justClosed = commands.justClosed();
        rest = wanted;
    }

    /** Does one slice, and gives the snapshot if that was the last. */
    public Optional<ConnectionsSnapshot> proceed() {
        for (int left = SUBFLOWS_PER_SLICE; rest.hasNext();) {
            Connection connection = rest.next();
            listed.add(connection);
            connection.subflows().forEach(subflow -> subflows.add(snapshot(connection, shown(connection, subflow))));
            justClosed.get(connection.id()).stream().filter(gone -> connection.subflow(gone.ends()).isEmpty())
                    .forEach(gone -> subflows.add(snapshot(connection, gone.with(SubflowInfo.State.CLOSED))));
            left -= connection.subflows().size();
            if (left <= 0) {
                return Optional.empty();
            }
        }
        return Optional.of(new ConnectionsSnapshot(network.topology(), listed, subflows, pins.tuples(), env.classes()));
    }

    ConnectionsSnapshot finish() {
        return Stream.generate(this::proceed).flatMap(Optional::stream).findFirst().orElseThrow();
    }

    /** A record's state says what the engine may still rely on, which is not all that is known of the subflow. */
    private Subflow shown(Connection connection, Subflow subflow) {
        if (subflow.state() == SubflowInfo.State.IDLE && connections.wasReset(subflow.ends())) {
            return subflow.with(SubflowInfo.State.CLOSED);
        }
        return commands.isBusy(connection.id()) && commands.isClosing(connection.id(), subflow)
                ? subflow.with(SubflowInfo.State.CLOSING) : subflow;
    }

    private SubflowSnapshot snapshot(Connection connection, Subflow subflow) {
        Optional<FlowHistory> history = histories.of(subflow.ends());
        Optional<Activity> activity =
                flows.get(subflow.ends()).filter(flow -> flow.connectionId() != null).map(flow -> flow.activity);
        return new SubflowSnapshot(connection, subflow,
                history.map(found -> env.nowMs() - found.firstSeenMs).orElse(0L),
                history.map(found -> env.nowMs() - found.connectionSeenMs()).orElse(0L),
                activity.map(found -> found.lastDataBps(Direction.FORWARD)).orElse(Double.NaN),
                activity.map(found -> found.lastDataBps(Direction.REVERSE)).orElse(Double.NaN));
    }
}
