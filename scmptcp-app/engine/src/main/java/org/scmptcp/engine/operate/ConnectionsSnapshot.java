package org.scmptcp.engine.operate;

import java.util.List;
import java.util.Set;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Tuple;

/** The connections on record. Making it only copies references and numbers; the reader filters and sorts. */
public final class ConnectionsSnapshot {
    public final Topology topology;
    public final List<Connection> connections;
    /** Those of all the connections, in their order. */
    public final List<SubflowSnapshot> subflows;
    /** Canonical. */
    public final Set<Tuple> pinned;
    public final ClassList classes;

    public ConnectionsSnapshot(Topology topology, List<Connection> connections, List<SubflowSnapshot> subflows,
            Set<Tuple> pinned, ClassList classes) {
        this.topology = topology;
        this.connections = connections;
        this.subflows = subflows;
        this.pinned = pinned;
        this.classes = classes;
    }
}
