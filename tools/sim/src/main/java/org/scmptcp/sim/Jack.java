package org.scmptcp.sim;

import org.scmptcp.engine.topology.Port;

/** A switch's port, with what is plugged into it: another switch or a host. */
final class Jack {
    final Switch owner;
    final Port port;
    final Channel out;
    final Channel in;
    /** The far end. One of the two is null. */
    Jack peer;
    Nic nic;

    Jack(Switch owner, Port port, Channel out, Channel in) {
        this.owner = owner;
        this.port = port;
        this.out = out;
        this.in = in;
    }
}
