package org.scmptcp.engine.flow;

import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;

/** The place of a flow in a connection that is already known. */
public final class Membership {
    public final Connection connection;
    public final Ends ends;
    public final boolean openedByServer;

    public Membership(Connection connection, Ends ends, boolean openedByServer) {
        this.connection = connection;
        this.ends = ends;
        this.openedByServer = openedByServer;
    }

    /** The way in which the flow's forward direction runs along a sibling, which the other host may have opened. */
    public Direction along(boolean siblingOpenedByServer) {
        return siblingOpenedByServer == openedByServer ? Direction.FORWARD : Direction.REVERSE;
    }

    /** Its record, if it has one in that state of the connection. */
    public Subflow subflow() {
        return connection.subflow(ends).orElseThrow();
    }
}
