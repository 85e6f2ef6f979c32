package org.scmptcp.sim;

import java.util.LinkedHashSet;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;

/** A switch's port, with what is plugged into it: another switch or a host. */
final class SimPort {
    final Switch owner;
    final Port port;
    final SimLink out;
    final SimLink in;
    /** The far end. One of the two is null. */
    SimPort peer;
    Nic nic;

    SimPort(Switch owner, Port port, SimLink out, SimLink in) {
        this.owner = owner;
        this.port = port;
        this.out = out;
        this.in = in;
    }

    /** Tells whether floods pass it. */
    boolean floods() {
        SwitchSetup setup = owner.setup;
        return setup != null && (setup.treePorts().contains(port) || setup.hostPorts().contains(port));
    }

    boolean isOnProbation() {
        return owner.setup != null && !floods() && !owner.setup.blockedPorts().contains(port);
    }

    /** This and the next three apply to both directions of its link. */
    void setFailed(boolean failed) {
        out.failed = failed;
        in.failed = failed;
    }

    void setResting(boolean resting) {
        out.resting = resting;
        in.resting = resting;
    }

    void setFigures(Rates rates, double delayMs) {
        out.capacityBps = rates.outMbps * 1e6;
        in.capacityBps = rates.inMbps * 1e6;
        out.delayMs = delayMs;
        in.delayMs = delayMs;
    }

    /** To be called before there is traffic. */
    void trackUsers() {
        out.users = new LinkedHashSet<>();
        in.users = new LinkedHashSet<>();
    }
}
