package org.scmptcp.engine.load;

/** The rate and loss of one direction of a link, from one source of counters. */
final class Gauge {
    final RateMeter bytes = new RateMeter();
    private final RateMeter packets = new RateMeter();
    private final RateMeter drops = new RateMeter();

    /** Tells whether the reading gave a new measurement. */
    boolean read(long atMs, long clockMs, long totalBytes, long totalPackets, long totalDrops) {
        packets.read(atMs, totalPackets, clockMs);
        drops.read(atMs, totalDrops, clockMs);
        return bytes.read(atMs, totalBytes, clockMs);
    }

    /** The share of the offered packets that were dropped. */
    double loss() {
        return drops.bps() == 0 ? 0 : drops.bps() / (drops.bps() + packets.bps());
    }
}
