package org.scmptcp.engine.decision;

import org.scmptcp.engine.topology.Port;

/** A frame that reached the controller. */
public final class Packet {
    /** Why it came, which says what is left to be done with it. */
    public enum Kind {
        /**
         * It came from a host, and has been forwarded. It is a SYN, a SYN/ACK, a third ACK, a FIN or a RST; a flow's
         * answer to a roll call; a segment that a tap took; one of the {@link UdpCopies}; address resolution; or from
         * an unknown host.
         */
        COPY,
        /** It was to be flooded, and came by a port on probation or has yet to go out by those. */
        FLOOD,
        /** A {@link Hold} took it, so it has not been forwarded. */
        HELD,
        /** Another application's rule sent it to the controller, and no application has dealt with it. */
        UNCLAIMED,
        /** The same, but an application has. */
        BYPASSED
    }

    private final Kind kind;
    private final Port inPort;
    private final byte[] frame;

    private Packet(Kind kind, Port inPort, byte[] frame) {
        this.kind = kind;
        this.inPort = inPort;
        this.frame = frame;
    }

    public static Packet of(Kind kind, Port inPort, byte[] frame) {
        return new Packet(kind, inPort, frame);
    }

    public static Packet copy(Port inPort, byte[] frame) {
        return of(Kind.COPY, inPort, frame);
    }

    public Kind kind() {
        return kind;
    }

    public Port inPort() {
        return inPort;
    }

    public byte[] frame() {
        return frame;
    }
}
