package org.scmptcp.inspect;

import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Tuple;

/** Which findings are wanted. Every packet is read all the same, so that a connection keeps its other subflows. */
final class Filter {
    static final Filter ALL = new Filter(null, null);

    private final Address host;
    private final Integer port;

    /** Either may be null, for any. */
    Filter(Address host, Integer port) {
        this.host = host;
        this.port = port;
    }

    boolean takes(Tuple tuple) {
        return (host == null || host.equals(tuple.src()) || host.equals(tuple.dst()))
                && (port == null || port == tuple.srcPort() || port == tuple.dstPort());
    }

    boolean takesAgent(Address agent) {
        return port == null && (host == null || host.equals(agent));
    }
}
