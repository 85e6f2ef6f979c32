package org.scmptcp.engine.handshake;

import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Segment;

/** A copied segment, and the port by which it entered the network. */
final class SegmentCopy {
    final Port inPort;
    final Segment segment;

    SegmentCopy(Port inPort, Segment segment) {
        this.inPort = inPort;
        this.segment = segment.withoutPayload();
    }
}
