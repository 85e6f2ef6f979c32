package org.scmptcp.engine.fake;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** Simulated time. Events at the same moment happen in the order in which they were planned. */
public final class Timeline {
    private final TreeMap<Long, Deque<Runnable>> events = new TreeMap<>();
    private long nowMs;

    public long nowMs() {
        return nowMs;
    }

    public void after(long delayMs, Runnable event) {
        events.computeIfAbsent(nowMs + delayMs, time -> new ArrayDeque<>()).add(event);
    }

    public void every(long periodMs, Runnable event) {
        every(() -> periodMs, event);
    }

    public void every(LongSupplier periodMs, Runnable event) {
        after(periodMs.getAsLong(), () -> {
            event.run();
            every(periodMs, event);
        });
    }

    public void run(long durationMs) {
        long endMs = nowMs + durationMs;
        while (!events.isEmpty() && events.firstKey() <= endMs) {
            nowMs = events.firstKey();
            events.pollFirstEntry().getValue().forEach(Runnable::run);
        }
        nowMs = endMs;
    }
}
