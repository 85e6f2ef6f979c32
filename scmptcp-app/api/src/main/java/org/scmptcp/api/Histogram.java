package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Collections;
import java.util.List;

/** How long something has taken, each time since the application started or the leader changed. */
@AutoValue
public abstract class Histogram {
    /** The longest time of each bucket. One more bucket holds the rest. */
    public static final List<Long> BOUNDS_MS =
            List.of(10L, 25L, 50L, 75L, 100L, 150L, 250L, 500L, 1000L, 2500L, 5000L, 10_000L, 30_000L);
    public static final Histogram EMPTY = of(Collections.nCopies(BOUNDS_MS.size() + 1, 0L), 0);

    /** By bucket. Each time is in only one. */
    public abstract List<Long> counts();

    public abstract long sumMs();

    public static Histogram of(List<Long> counts, long sumMs) {
        return new AutoValue_Histogram(List.copyOf(counts), sumMs);
    }
}
