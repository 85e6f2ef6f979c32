package org.scmptcp.engine;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;

/**
 * Takes a snapshot of the connections in slices, between which the engine may handle other events. A connection that
 * is there throughout is listed once, as it was at its turn. Like the engine, it is for one thread.
 */
public final class CensusTaker {
    /** Under a millisecond of work. */
    static final int SUBFLOWS_PER_SLICE = 1024;

    private final Context context;
    private final FlowTable flows;
    private final Biographer biographer;
    private final Iterator<Connection> rest;
    private final List<Connection> listed = new ArrayList<>();
    private final List<SubflowSnapshot> subflows = new ArrayList<>();

    CensusTaker(Context context, FlowTable flows, Biographer biographer, Iterator<Connection> connections) {
        this.context = context;
        this.flows = flows;
        this.biographer = biographer;
        rest = connections;
    }

    /** Does one slice, and gives the snapshot if that was the last. */
    public Optional<ConnectionsSnapshot> proceed() {
        for (int left = SUBFLOWS_PER_SLICE; rest.hasNext();) {
            Connection connection = rest.next();
            listed.add(connection);
            connection.subflows().forEach(subflow -> subflows.add(snapshot(connection, subflow)));
            left -= connection.subflows().size();
            if (left <= 0) {
                return Optional.empty();
            }
        }
        return Optional.of(new ConnectionsSnapshot(context.topology(), listed, subflows, context.pins.tuples()));
    }

    ConnectionsSnapshot finish() {
        return Stream.generate(this::proceed).flatMap(Optional::stream).findFirst().orElseThrow();
    }

    private SubflowSnapshot snapshot(Connection connection, Subflow subflow) {
        Optional<Dossier> dossier = biographer.of(subflow.ends());
        Optional<Activity> activity =
                flows.get(subflow.ends()).filter(flow -> flow.connectionId != null).map(flow -> flow.activity);
        return new SubflowSnapshot(connection, subflow,
                dossier.map(found -> context.nowMs() - found.firstSeenMs).orElse(0L),
                dossier.map(found -> context.nowMs() - found.connectionSeenMs).orElse(0L),
                activity.map(found -> found.lastDataBps(Direction.FORWARD)).orElse(Double.NaN),
                activity.map(found -> found.lastDataBps(Direction.REVERSE)).orElse(Double.NaN));
    }
}
