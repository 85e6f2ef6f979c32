package org.scmptcp.engine;

import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Segment;

/** A copied segment, and the port by which it entered the network. */
final class Arrival {
    final Port inPort;
    final Segment segment;

    Arrival(Port inPort, Segment segment) {
        this.inPort = inPort;
        this.segment = segment.withoutPayload();
    }
}
