package org.scmptcp.engine.decision;

import org.scmptcp.engine.topology.Port;

/** A frame that reached the controller. */
public final class Packet {
    /** How far a packet has come on its way to the node that handles its flow. */
    public enum Stage { FROM_SWITCH, AT_HOME, AT_OWNER }

    private final Port inPort;
    private final byte[] frame;
    private final Stage stage;

    public Packet(Port inPort, byte[] frame, Stage stage) {
        this.inPort = inPort;
        this.frame = frame;
        this.stage = stage;
    }

    public static Packet fromSwitch(Port inPort, byte[] frame) {
        return new Packet(inPort, frame, Stage.FROM_SWITCH);
    }

    public Port inPort() {
        return inPort;
    }

    public byte[] frame() {
        return frame;
    }

    public Stage stage() {
        return stage;
    }
}
