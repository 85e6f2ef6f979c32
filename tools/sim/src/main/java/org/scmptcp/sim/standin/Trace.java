package org.scmptcp.sim.standin;

import java.util.ArrayList;
import java.util.List;

/** The way that one frame of a subflow took, which its data is taken to follow until the next. */
final class Trace {
    /** Those of all the rules and ports that it passed. */
    final List<Tally> tallies = new ArrayList<>();
    /** Tells whether it reached its host as it was sent. */
    boolean arrived;
    /** Tells whether its first switch had a rule for its flow alone. */
    boolean steered;
    /** It goes no further than the first switch, and only makes that one's copies. */
    boolean local;
    int hops;
    private double framesPerS;

    void setRate(long nowUs, double newFramesPerS, int frameBytes) {
        if (newFramesPerS != framesPerS) {
            tallies.forEach(tally -> tally.changeRate(nowUs, newFramesPerS - framesPerS, frameBytes));
            framesPerS = newFramesPerS;
        }
    }

    /** Returns the trace that holds from now on, which is this one if nothing has changed. */
    Trace replaceBy(Trace next, long nowUs, int frameBytes) {
        if (next.arrived == arrived && next.tallies.equals(tallies)) {
            return this;
        }
        setRate(nowUs, 0, frameBytes);
        return next;
    }
}
