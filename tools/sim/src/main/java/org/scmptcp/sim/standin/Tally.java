package org.scmptcp.sim.standin;

/** A count of frames and bytes, which also grows at the rates of the subflows that pass. */
final class Tally {
    private double frames;
    private double bytes;
    private double framesPerUs;
    private double bytesPerUs;
    private long asOfUs;

    void count(int frameBytes) {
        frames++;
        bytes += frameBytes;
    }

    void changeRate(long nowUs, double framesPerS, int frameBytes) {
        advance(nowUs);
        framesPerUs += framesPerS / 1e6;
        bytesPerUs += framesPerS * frameBytes / 1e6;
    }

    long frames(long nowUs) {
        advance(nowUs);
        return (long) frames;
    }

    long bytes(long nowUs) {
        advance(nowUs);
        return (long) bytes;
    }

    /** Rounding may leave a rate just below zero. */
    private void advance(long nowUs) {
        frames += Math.max(0, framesPerUs) * (nowUs - asOfUs);
        bytes += Math.max(0, bytesPerUs) * (nowUs - asOfUs);
        asOfUs = nowUs;
    }
}
