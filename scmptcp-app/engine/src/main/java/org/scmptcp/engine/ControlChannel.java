package org.scmptcp.engine;

import com.google.common.collect.EvictingQueue;
import java.util.Collections;
import java.util.Queue;

/** How long it takes to change a rule and hear of it. One rule set at a time is timed. */
final class ControlChannel {
    private static final int SAMPLES = 32;
    private static final int MIN_SAMPLES = 4;

    private final Context context;
    private final Queue<Long> samplesMs = EvictingQueue.create(SAMPLES);
    private long timedId = -1;
    private long timedSinceMs = Long.MIN_VALUE / 2;

    ControlChannel(Context context) {
        this.context = context;
    }

    void asked(long ruleSetId) {
        if (timedId < 0 || context.nowMs() - timedSinceMs >= Steering.MAX_INSTALL_MS) {
            timedId = ruleSetId;
            timedSinceMs = context.nowMs();
        }
    }

    void confirmed(long ruleSetId) {
        if (ruleSetId == timedId) {
            samplesMs.add(context.nowMs() - timedSinceMs);
            timedId = -1;
        }
    }

    /** A cautious figure: the longest that was lately seen. */
    long roundTripMs() {
        return samplesMs.stream().mapToLong(Long::longValue).max().orElse(0);
    }

    /** What the distance alone may cost. A few slow sets say only that the controller was busy. */
    long leastMs() {
        return samplesMs.size() < MIN_SAMPLES ? 0 : Collections.min(samplesMs);
    }
}
