package org.scmptcp.sim;

import java.util.Set;

/** One direction of a link, access links included. */
final class SimLink {
    /** Its place among the network's channels. */
    final int index;
    /** The figures that the controller is configured with. A contact may give the channel others. */
    final double ratedBps;
    final double ratedDelayMs;
    final ByteCounter sent;
    final ByteCounter dropped;
    double capacityBps;
    double delayMs;
    boolean failed;
    /** Tells whether it is between two contacts. */
    boolean resting;
    /** The working subflows whose data or acknowledgements take it. Null unless a contact of its link ends. */
    Set<Subflow> users;

    SimLink(Timeline time, int index, double capacityBps, double delayMs) {
        this.index = index;
        this.capacityBps = capacityBps;
        this.delayMs = delayMs;
        ratedBps = capacityBps;
        ratedDelayMs = delayMs;
        sent = new ByteCounter(time);
        dropped = new ByteCounter(time);
    }

    boolean isUp() {
        return !failed && !resting;
    }
}
