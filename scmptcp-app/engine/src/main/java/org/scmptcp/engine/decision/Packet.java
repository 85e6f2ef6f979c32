package org.scmptcp.engine.decision;

import org.scmptcp.engine.topology.Port;

/** A frame that reached the controller. */
public final class Packet {
    private final Port inPort;
    private final byte[] frame;

    private Packet(Port inPort, byte[] frame) {
        this.inPort = inPort;
        this.frame = frame;
    }

    public static Packet fromSwitch(Port inPort, byte[] frame) {
        return new Packet(inPort, frame);
    }

    public Port inPort() {
        return inPort;
    }

    public byte[] frame() {
        return frame;
    }
}
