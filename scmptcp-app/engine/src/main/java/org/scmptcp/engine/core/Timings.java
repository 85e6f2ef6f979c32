package org.scmptcp.engine.core;

import com.google.common.primitives.Longs;
import java.util.Collections;
import org.scmptcp.api.Histogram;

/** Counts the times that something takes, in the buckets of a {@link Histogram}. */
public final class Timings {
    private final long[] counts = new long[Histogram.BOUNDS_MS.size() + 1];
    private long sumMs;

    public void add(long ms) {
        int found = Collections.binarySearch(Histogram.BOUNDS_MS, ms);
        counts[found < 0 ? -found - 1 : found]++;
        sumMs += ms;
    }

    public Histogram histogram() {
        return Histogram.of(Longs.asList(counts), sumMs);
    }
}
