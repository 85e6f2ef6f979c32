package org.scmptcp.sim;

/** A new subflow's window, which doubles in each round trip until it would fill the narrowest link of its path. */
final class SlowStart {
    /** Ten full frames, as in Linux. */
    private static final double FIRST_WINDOW_BYTES = 10 * SimLink.FRAME_BYTES;

    /** The most that the window lets the subflow send, which may be infinite. */
    double limitBps;

    private final Timeline time;
    private final Subflow subflow;

    SlowStart(Timeline time, Subflow subflow) {
        this.time = time;
        this.subflow = subflow;
    }

    void begin() {
        playRound(FIRST_WINDOW_BYTES);
    }

    private void playRound(double windowBytes) {
        if (!subflow.isEstablished()) {
            return;
        }
        double roundTripMs = subflow.roundTripMs();
        // After the first window, each acknowledgement frees twice its bytes, so half of a window piles up.
        double burstBytes = Math.min(windowBytes, subflow.transfer.delivery.unsentBytes())
                / (windowBytes > FIRST_WINDOW_BYTES ? 2 : 1);
        subflow.forth.channels.forEach(channel -> channel.queue.takeBurst(burstBytes));
        limitBps = windowBytes * 8e3 / roundTripMs;
        // The last window is not spread over its round trip, since nothing has to wait for its acknowledgements.
        if (limitBps >= subflow.forth.narrowestBps() || windowBytes >= subflow.transfer.delivery.unsentBytes()) {
            limitBps = Double.POSITIVE_INFINITY;
        } else {
            time.after(Timeline.ms(roundTripMs), () -> playRound(2 * windowBytes));
        }
        subflow.windowChanged();
    }
}
