package org.scmptcp.engine;

import static org.scmptcp.api.ScmptcpEvent.Type.CONNECTION_ENDED;
import static org.scmptcp.api.ScmptcpEvent.Type.CONNECTION_OPENED;
import static org.scmptcp.api.ScmptcpEvent.Type.SUBFLOW_ENDED;
import static org.scmptcp.api.ScmptcpEvent.Type.SUBFLOW_OPENED;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** Keeps a dossier for each subflow that this node has on record, and notes their comings and goings as events. */
final class Biographer {
    private final Context context;
    private final Map<Ends, Dossier> dossiers = new HashMap<>();

    Biographer(Context context) {
        this.context = context;
    }

    /** The connection is as it was before the flow got its rules. */
    void opened(Connection connection, Flow flow, boolean byHandshake) {
        Dossier earlier = dossiers.putIfAbsent(flow.ends, flow.dossier);
        if (earlier != null) {
            flow.dossier.steps().forEach(step -> context.archive.add(earlier, step));
            flow.dossier = earlier;
        } else if (!connection.subflows().isEmpty()) {
            of(connection.subflows().get(0).ends())
                    .ifPresent(sibling -> flow.dossier.connectionSeenMs = sibling.connectionSeenMs);
        }
        String id = connection.id();
        Tuple tuple = flow.ends.tuple();
        Route route = flow.route;
        if (isAlone(connection, flow)) {
            String cause = connection.subflows().isEmpty() ? "opened" : "resumed";
            context.events.ofFlow(
                    CONNECTION_OPENED, id, tuple, cause, () -> "Connection " + id + " " + cause + ".");
        }
        String cause = byHandshake ? "opened" : "resumed";
        context.events.ofFlow(SUBFLOW_OPENED, id, tuple, cause,
                () -> "Subflow " + tuple + " " + cause + " on " + Words.path(route) + ".");
    }

    /** {@code retained} tells whether the subflow stays on record. */
    void ended(Connection connection, Flow flow, boolean retained) {
        String id = connection.id();
        Tuple tuple = flow.ends.tuple();
        String cause = retained ? "idle" : "closed";
        String how = retained ? " lost its rules: it is idle, reset or cut off." : " ended.";
        context.events.ofFlow(SUBFLOW_ENDED, id, tuple, cause, () -> "Subflow " + tuple + how);
        if (isAlone(connection, flow)) {
            context.events.ofFlow(CONNECTION_ENDED, id, tuple, cause, () -> "Connection " + id + how);
        }
    }

    void forget(Ends ends) {
        dossiers.remove(ends);
    }

    Optional<Dossier> of(Ends ends) {
        return Optional.ofNullable(dossiers.get(ends));
    }

    private static boolean isAlone(Connection connection, Flow flow) {
        for (Subflow other : connection.subflows()) {
            if (other.state() != SubflowInfo.State.IDLE && !other.ends().equals(flow.ends)) {
                return false;
            }
        }
        return true;
    }
}
