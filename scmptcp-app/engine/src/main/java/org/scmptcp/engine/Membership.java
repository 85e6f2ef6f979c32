package org.scmptcp.engine;

import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;

/** The place of a flow in a connection that is already known. */
final class Membership {
    final Connection connection;
    final Ends ends;
    final boolean openedByServer;

    Membership(Connection connection, Ends ends, boolean openedByServer) {
        this.connection = connection;
        this.ends = ends;
        this.openedByServer = openedByServer;
    }

    /** The way in which the flow's forward direction runs along a sibling, which the other host may have opened. */
    Direction along(boolean siblingOpenedByServer) {
        return siblingOpenedByServer == openedByServer ? Direction.FORWARD : Direction.REVERSE;
    }

    /** Its record, if it has one in that state of the connection. */
    Subflow subflow() {
        return connection.subflow(ends).orElseThrow();
    }
}
