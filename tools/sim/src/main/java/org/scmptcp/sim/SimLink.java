package org.scmptcp.sim;

import com.google.common.primitives.Doubles;
import java.util.Set;

/** One direction of a link, access links included. */
final class SimLink {
    static final int FRAME_BYTES = 1514;

    /** The buffer is that of the lab's links. */
    private static final double BUFFER_MS = 200;
    private static final int MIN_BUFFER_FRAMES = 24;
    private static final int MAX_BUFFER_FRAMES = 2000;

    /** Its place among the network's channels. */
    final int index;
    /** The figures that the controller is configured with. A contact may give the channel others. */
    final double ratedBps;
    final double ratedDelayMs;
    final ByteCounter sent;
    final ByteCounter dropped;
    final StandingQueue queue;
    double capacityBps;
    double delayMs;
    boolean failed;
    /** Tells whether it is between two contacts. */
    boolean resting;
    /** The working subflows whose data or acknowledgements take it. Null unless a contact of its link ends. */
    Set<Subflow> users;
    double udpBps;

    private final Timeline time;
    private double tcpBps;
    private int senders;
    private long lastArrivalUs = Long.MIN_VALUE;

    SimLink(Timeline time, int index, double capacityBps, double delayMs) {
        this.time = time;
        this.index = index;
        this.capacityBps = capacityBps;
        this.delayMs = delayMs;
        ratedBps = capacityBps;
        ratedDelayMs = delayMs;
        sent = new ByteCounter(time);
        dropped = new ByteCounter(time);
        queue = new StandingQueue(time, this);
    }

    boolean isUp() {
        return !failed && !resting;
    }

    /** A subflow's data has gone from one rate to another here. */
    void load(double oldBps, double newBps) {
        senders += (newBps > 0 ? 1 : 0) - (oldBps > 0 ? 1 : 0);
        tcpBps = senders == 0 ? 0 : tcpBps + newBps - oldBps;
    }

    double tcpBps() {
        return tcpBps;
    }

    /** What one more subflow may expect: all that is spare, or else an equal share. */
    double offerBps() {
        double leftBps = Math.max(0, capacityBps - udpBps);
        return Math.max(leftBps - tcpBps, leftBps / (senders + 1));
    }

    double frameMs() {
        return FRAME_BYTES * 8e3 / capacityBps;
    }

    double bufferMs() {
        return Doubles.constrainToRange(BUFFER_MS, MIN_BUFFER_FRAMES * frameMs(), MAX_BUFFER_FRAMES * frameMs());
    }

    /** When a frame that is sent now arrives. It overtakes none. */
    long nextArrivalUs() {
        // A hop takes some time even on a link without delay, or a loop in the rules would stop the clock.
        lastArrivalUs = Math.max(lastArrivalUs, time.nowUs() + Math.max(1, Timeline.ms(delayMs + queue.ms())));
        return lastArrivalUs;
    }
}
