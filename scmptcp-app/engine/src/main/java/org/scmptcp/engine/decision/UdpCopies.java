package org.scmptcp.engine.decision;

import java.util.List;
import org.scmptcp.engine.wire.Tuple;

/**
 * Which UDP an edge switch copies: the unicast that its hosts send within the scope and that no flow's rules take,
 * through one meter. That makes a sample in which the largest flows show first, and leave it once they are steered.
 * It takes no connection tracking, so a flood of tuples costs the switch no state.
 */
public final class UdpCopies {
    /** The meter's rate, in packets. */
    public static final int PER_S = 100;
    public static final int SFLOW_PORT = 6343;
    /** The destination ports that are never steered: 0, which is all that a switch sees of a fragment, and sFlow's. */
    public static final List<Integer> UNSTEERED_PORTS = List.of(0, SFLOW_PORT);
    /**
     * DHCP, RIP and VXLAN, at either end. ONOS parses their payload, and disconnects the switch if that fails. So only
     * sFlow finds such flows.
     */
    public static final List<Integer> PARSED_PORTS = List.of(67, 68, 520, 521, 546, 547, 4789);

    private UdpCopies() {
    }

    /** Tells whether the ports are among those that are copied. */
    public static boolean include(Tuple tuple) {
        return !UNSTEERED_PORTS.contains(tuple.dstPort()) && !PARSED_PORTS.contains(tuple.dstPort())
                && !PARSED_PORTS.contains(tuple.srcPort());
    }
}
