package org.scmptcp.engine.operate;

import java.util.List;
import java.util.Set;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Tuple;

/** The connections at one moment. Making it only copies references; matching the lists up is left to the reader. */
public final class Census {
    public final long atMs;
    public final Topology topology;
    public final List<Connection> connections;
    public final List<Birth> births;
    public final List<Running> running;
    /** Canonical. */
    public final Set<Tuple> pinned;

    public Census(long atMs, Topology topology, List<Connection> connections, List<Birth> births, List<Running> running,
            Set<Tuple> pinned) {
        this.atMs = atMs;
        this.topology = topology;
        this.connections = connections;
        this.births = births;
        this.running = running;
        this.pinned = pinned;
    }
}
