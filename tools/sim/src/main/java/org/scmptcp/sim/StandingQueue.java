package org.scmptcp.sim;

/**
 * The queue that TCP keeps at a link which holds it back. The windows grow until the buffer overflows, and are then
 * halved. The teeth of that saw are smaller for many subflows, which do not back off together: by the square root of
 * their number, after Appenzeller, Keslassy and McKeown (2004).
 */
final class StandingQueue {
    private final Timeline time;
    private final SimLink link;
    private int subflows;
    /** Their mean, on empty links. */
    private double roundTripMs;
    /** What their windows held beyond the path at the last change. Below 0 there is no queue. */
    private double surplusMs;
    private long changedUs;
    /** A new queue grows as under slow start, which offers twice the link's rate. It is as long as it is old. */
    private long emptyAtUs;

    StandingQueue(Timeline time, SimLink link) {
        this.time = time;
        this.link = link;
    }

    /** Over a whole tooth. */
    static double meanMs(SimLink link, int subflows, double roundTripMs) {
        return subflows == 0 ? 0 : Math.max(0, link.bufferMs() - fallMs(link.bufferMs(), subflows, roundTripMs) / 2);
    }

    private static double fallMs(double fromMs, int subflows, double roundTripMs) {
        return (fromMs + roundTripMs) / 2 / Math.sqrt(subflows);
    }

    /** The link now holds back so many subflows. */
    void follow(int newSubflows, double newRoundTripMs) {
        emptyAtUs = time.nowUs() - Timeline.ms(ms());
        surplusMs = subflows == 0 ? link.bufferMs() : surplusNowMs();
        changedUs = time.nowUs();
        subflows = newSubflows;
        roundTripMs = newRoundTripMs;
    }

    /** A newcomer sends so much at once. If that overflows the buffer, the others back off early. */
    void takeBurst(double bytes) {
        if (subflows > 0 && ms() + bytes * 8e3 / link.capacityBps > link.bufferMs()) {
            surplusMs = surplusNowMs() - fallMs(surplusNowMs(), subflows, roundTripMs);
            changedUs = time.nowUs();
        }
    }

    double ms() {
        return subflows == 0 ? 0 : Math.max(0, Math.min(surplusNowMs(), (time.nowUs() - emptyAtUs) / 1e3));
    }

    /** Each window gains a frame in a round trip. */
    private double surplusNowMs() {
        double rounds = (time.nowUs() - changedUs) / 1e3 / (roundTripMs + meanMs(link, subflows, roundTripMs));
        double grownMs = surplusMs + rounds * subflows * link.frameMs();
        double fullMs = link.bufferMs();
        double toothMs = fallMs(fullMs, subflows, roundTripMs);
        return grownMs < fullMs ? grownMs : fullMs - toothMs + (grownMs - fullMs) % toothMs;
    }
}
