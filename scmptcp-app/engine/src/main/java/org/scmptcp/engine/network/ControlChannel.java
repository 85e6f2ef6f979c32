package org.scmptcp.engine.network;

import com.google.common.collect.EvictingQueue;
import java.util.Collections;
import java.util.Queue;
import org.scmptcp.engine.core.Environment;

/** How long it takes to change a rule and hear of it. One rule set at a time is timed. */
public final class ControlChannel {
    /** A change of rules that takes longer is given up. */
    public static final long TIMEOUT_MS = 10_000;

    private static final int SAMPLES = 32;
    private static final int MIN_SAMPLES = 4;

    private final Environment env;
    private final Queue<Long> samplesMs = EvictingQueue.create(SAMPLES);
    private long timedId = -1;
    private long timedSinceMs = Long.MIN_VALUE / 2;

    public ControlChannel(Environment env) {
        this.env = env;
    }

    public void asked(long ruleSetId) {
        if (timedId < 0 || env.nowMs() - timedSinceMs >= TIMEOUT_MS) {
            timedId = ruleSetId;
            timedSinceMs = env.nowMs();
        }
    }

    public void confirmed(long ruleSetId) {
        if (ruleSetId == timedId) {
            samplesMs.add(env.nowMs() - timedSinceMs);
            timedId = -1;
        }
    }

    /** A cautious figure: the longest that was lately seen. */
    public long roundTripMs() {
        return samplesMs.stream().mapToLong(Long::longValue).max().orElse(0);
    }

    /** What the distance alone may cost. A few slow sets say only that the controller was busy. */
    public long leastMs() {
        return samplesMs.size() < MIN_SAMPLES ? 0 : Collections.min(samplesMs);
    }
}
