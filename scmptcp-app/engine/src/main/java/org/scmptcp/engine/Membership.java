package org.scmptcp.engine;

import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;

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
}
