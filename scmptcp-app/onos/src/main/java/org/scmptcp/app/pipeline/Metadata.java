package org.scmptcp.app.pipeline;

/**
 * The bits of OpenFlow's metadata, by which the tables tell each other about a frame. ONOS matches it only as a whole,
 * so each table clears what later ones do not need.
 */
final class Metadata {
    static final long ALL = -1L;

    /** TCP's flags, each in the place that it has there. */
    static final long FIN = 0x01;
    static final long SYN = 0x02;
    static final long RST = 0x04;
    static final long ACK = 0x10;

    /** The frame comes from a host of this switch, or goes to one. */
    static final long AT_EDGE = 1 << 8;
    static final long FROM_HOST = 1 << 9 | AT_EDGE;
    static final long MAY_FLOOD = 1 << 10;
    static final long STEERED = 1 << 11;

    /** What {@link Table#PORT} says of each kind of port. */
    static final long HOST_PORT = FROM_HOST | MAY_FLOOD;
    static final long PROBATION_PORT = FROM_HOST;
    static final long TREE_PORT = MAY_FLOOD;
    static final long BLOCKED_PORT = 0;

    /** A tracked connection's mark. It has none if it was met in mid-stream. */
    static final int MARK_SHIFT = 12;
    static final int MARK_BITS = 3;
    static final long MARK = (1 << MARK_BITS) - 1 << MARK_SHIFT;
    /** A host of this switch has sent the SYN, and the third ACK is yet to come. */
    static final long OPENING = 1 << MARK_SHIFT;
    /** A host of this switch has been sent the SYN. */
    static final long ANSWERING = 2 << MARK_SHIFT;
    /** The connection last sent between roll calls. */
    static final long SEEN_BETWEEN = 3 << MARK_SHIFT;
    /** The connection last sent during a roll call. */
    static final long SEEN_DURING = 4 << MARK_SHIFT;

    /** Connection tracking does not accept the segment. */
    static final long INVALID = 1 << 16;
    static final long ROLL_CALL = 1 << 17;

    /** From here on is the reason for a {@link Copy}. */
    static final int COPY_SHIFT = 20;

    private Metadata() {
    }
}
