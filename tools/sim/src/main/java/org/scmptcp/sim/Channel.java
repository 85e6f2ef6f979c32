package org.scmptcp.sim;

/** One direction of a link, access links included. */
final class Channel {
    /** Its place among the network's channels. */
    final int index;
    final double capacityBps;
    final double delayMs;
    final Meter sent;
    final Meter dropped;
    boolean up = true;

    Channel(Timeline time, int index, double capacityBps, double delayMs) {
        this.index = index;
        this.capacityBps = capacityBps;
        this.delayMs = delayMs;
        sent = new Meter(time);
        dropped = new Meter(time);
    }
}
