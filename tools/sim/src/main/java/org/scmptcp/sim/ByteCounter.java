package org.scmptcp.sim;

/** A byte counter under a rate that changes now and then. It costs nothing in between. */
final class ByteCounter {
    private final Timeline time;
    private double bytes;
    private long sinceUs;
    private double bps;

    ByteCounter(Timeline time) {
        this.time = time;
    }

    double bytes() {
        return bytes + bps * (time.nowUs() - sinceUs) / 8e6;
    }

    double bps() {
        return bps;
    }

    void setBps(double newBps) {
        bytes = bytes();
        sinceUs = time.nowUs();
        bps = newBps;
    }

    void add(int frameBytes) {
        bytes += frameBytes;
    }
}
