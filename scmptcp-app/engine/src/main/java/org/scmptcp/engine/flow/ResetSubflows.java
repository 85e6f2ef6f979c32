package org.scmptcp.engine.flow;

import java.util.HashSet;
import java.util.Set;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;

/**
 * The subflows that were reset as their connections' last, and stay on record since a join may yet follow. To an
 * operator they are closed, and a connection that has no other has ended. The limits on the records bound them.
 */
final class ResetSubflows {
    private final Set<Ends> subflows = new HashSet<>();
    private final Set<String> endedConnections = new HashSet<>();

    void add(Connection connection, Ends subflow) {
        subflows.add(subflow);
        follow(connection);
    }

    /** Its connection's record is then written or removed. */
    void remove(Ends subflow) {
        subflows.remove(subflow);
    }

    /** Takes each new version of a record. */
    void follow(Connection connection) {
        if (connection.subflows().size() == 1 && contains(connection.subflows().get(0).ends())) {
            endedConnections.add(connection.id());
        } else {
            forget(connection.id());
        }
    }

    void forget(String connectionId) {
        endedConnections.remove(connectionId);
    }

    boolean contains(Ends subflow) {
        return !subflows.isEmpty() && subflows.contains(subflow);
    }

    boolean hasEnded(String connectionId) {
        return endedConnections.contains(connectionId);
    }

    int endedCount() {
        return endedConnections.size();
    }
}
