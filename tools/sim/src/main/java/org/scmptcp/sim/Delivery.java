package org.scmptcp.sim;

import java.util.Optional;

/** Counts a connection's bytes, and finds the moment at which the last of a given size is sent. */
final class Delivery {
    /** A rate so low that the end lies further off plans no event. */
    private static final double MAX_WAIT_US = 1e12;

    /** In whole frames. */
    final ByteCounter bytes;

    private final Timeline time;
    private final double sizeBytes;
    private final Runnable onSent;
    private long checkUs = Long.MAX_VALUE;
    private boolean sent;
    private Long arrivalUs;

    /** The size counts whole frames, and may be infinite. */
    Delivery(Timeline time, double sizeBytes, Runnable onSent) {
        this.time = time;
        this.sizeBytes = sizeBytes;
        this.onSent = onSent;
        bytes = new ByteCounter(time);
    }

    double unsentBytes() {
        return sizeBytes - bytes.bytes();
    }

    boolean isSent() {
        return sent;
    }

    void changeBps(double byBps) {
        bytes.setBps(Math.max(0, bytes.bps() + byBps));
        planCheck();
    }

    /** Only an earlier end needs a new event. One that comes too early plans the next. */
    private void planCheck() {
        double waitUs = Math.ceil(unsentBytes() * 8e6 / bytes.bps());
        if (!sent && waitUs < MAX_WAIT_US && time.nowUs() + waitUs < checkUs) {
            checkUs = time.nowUs() + (long) Math.max(0, waitUs);
            time.at(checkUs, this::check);
        }
    }

    private void check() {
        if (sent || time.nowUs() != checkUs) {
            return;
        }
        checkUs = Long.MAX_VALUE;
        if (unsentBytes() < 1) {
            sent = true;
            onSent.run();
        } else {
            planCheck();
        }
    }

    void arrived() {
        arrivalUs = time.nowUs();
    }

    /** When the receiver had the last byte. */
    Optional<Long> arrivalUs() {
        return Optional.ofNullable(arrivalUs);
    }
}
