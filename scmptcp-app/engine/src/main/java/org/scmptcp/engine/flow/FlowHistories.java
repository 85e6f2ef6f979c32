package org.scmptcp.engine.flow;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** Keeps the history of each subflow that is on record, and notes their comings and goings as events. */
public final class FlowHistories {
    /** Of the changes that all histories hold together, besides their latest. Each has a route of its own. */
    public static final int MAX_EARLIER_CHANGES = 8192;

    private final Environment env;
    private final Map<Ends, FlowHistory> bySubflow = new HashMap<>();
    private final Deque<FlowHistory> withEarlier = new ArrayDeque<>();

    public FlowHistories(Environment env) {
        this.env = env;
    }

    public void add(FlowHistory history, RouteChange change) {
        history.add(change);
        if (history.changes().size() > 1) {
            withEarlier.add(history);
        }
        if (withEarlier.size() > MAX_EARLIER_CHANGES) {
            withEarlier.remove().forgetOldest();
        }
    }

    /** The connection is as it was before the flow got its rules. */
    void opened(Connection connection, Flow flow, boolean byHandshake) {
        FlowHistory earlier = bySubflow.putIfAbsent(flow.ends, flow.history());
        if (earlier != null) {
            flow.history().changes().forEach(change -> add(earlier, change));
            flow.history = earlier;
        } else if (!connection.subflows().isEmpty()) {
            of(connection.subflows().get(0).ends())
                    .ifPresent(sibling -> flow.history().connectionSeenMs = sibling.connectionSeenMs);
        }
        String id = connection.id();
        Tuple tuple = flow.ends.tuple();
        Route route = flow.route();
        if (isAlone(connection, flow)) {
            String cause = connection.subflows().isEmpty() ? "opened" : "resumed";
            env.events().ofFlow(
                    Type.CONNECTION_OPENED, id, tuple, cause, () -> "Connection " + id + " " + cause + ".");
        }
        String cause = byHandshake ? "opened" : "resumed";
        env.events().ofFlow(Type.SUBFLOW_OPENED, id, tuple, cause,
                () -> "Subflow " + tuple + " " + cause + " on " + Words.path(route) + ".");
    }

    /** {@code retained} tells whether the subflow stays on record. */
    void ended(Connection connection, Flow flow, boolean retained) {
        String id = connection.id();
        Tuple tuple = flow.ends.tuple();
        String cause = retained ? "idle" : "closed";
        String how = retained ? " lost its rules: it is idle, reset, cut off or excluded." : " ended.";
        env.events().ofFlow(Type.SUBFLOW_ENDED, id, tuple, cause, () -> "Subflow " + tuple + how);
        if (isAlone(connection, flow)) {
            env.events().ofFlow(Type.CONNECTION_ENDED, id, tuple, cause, () -> "Connection " + id + how);
        }
    }

    void forget(Ends ends) {
        bySubflow.remove(ends);
    }

    public Optional<FlowHistory> of(Ends ends) {
        return Optional.ofNullable(bySubflow.get(ends));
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
