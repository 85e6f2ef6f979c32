package org.scmptcp.app.pipeline;

import java.util.Optional;
import org.scmptcp.engine.decision.Packet;

/** Why {@link Table#COPY} sends a frame to the controller. The rule's cookie carries it there. */
public enum Copy {
    /** A SYN, SYN/ACK, third ACK, FIN or RST. */
    HANDSHAKE(Packet.Kind.COPY),
    ROLL(Packet.Kind.COPY),
    TAP(Packet.Kind.COPY),
    /** ARP or neighbour discovery. */
    RESOLUTION(Packet.Kind.COPY),
    /** From a host that is not known at its port. */
    STRANGER(Packet.Kind.COPY),
    HELD(Packet.Kind.HELD),
    FLOOD(Packet.Kind.FLOOD),
    /** In a roll call, any segment that connection tracking rejects. Its meter makes a sample of them. */
    REJECTED(Packet.Kind.COPY),
    /** UDP that is not steered. Its meter makes a sample of it. */
    UDP(Packet.Kind.COPY),
    /** A ping, while a class may ask for low delay for some. Its meter makes a sample of them. */
    PING(Packet.Kind.COPY);

    /** In the 16 bits between the application's id and the hash, which ONOS leaves empty. The last four are free. */
    private static final long SIGNATURE = 0x5c70;
    private static final long FIELD = 0xffff;

    private final Packet.Kind kind;

    Copy(Packet.Kind kind) {
        this.kind = kind;
    }

    public Packet.Kind kind() {
        return kind;
    }

    /** The application's id plays no part, since an ONOS that restarts with empty stores may give it another. */
    public static Optional<Copy> ofCookie(long cookie) {
        long index = (cookie >>> Integer.SIZE & FIELD) - SIGNATURE;
        return index >= 0 && index < values().length ? Optional.of(values()[(int) index]) : Optional.empty();
    }

    public long cookie(long plain) {
        return plain | SIGNATURE + ordinal() << Integer.SIZE;
    }

    long metadata() {
        return ordinal() + 1L << Metadata.COPY_SHIFT;
    }
}
