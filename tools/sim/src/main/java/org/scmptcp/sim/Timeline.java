package org.scmptcp.sim;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.TreeMap;

/** Simulated time, in microseconds from the scenario's start. Events of one moment keep the order of their planning. */
public final class Timeline {
    private final long startUs;
    private final TreeMap<Long, Queue<Runnable>> events = new TreeMap<>();
    private long nowUs;

    public Timeline(long startUs) {
        this.startUs = startUs;
        nowUs = startUs;
    }

    public static long ms(double milliseconds) {
        return Math.round(milliseconds * 1e3);
    }

    public static long seconds(double seconds) {
        return Math.round(seconds * 1e6);
    }

    public long nowUs() {
        return nowUs;
    }

    /** The engine's clock, which starts at 0. */
    long clockMs() {
        return clockMs(nowUs);
    }

    long clockMs(long timeUs) {
        return (timeUs - startUs) / 1000;
    }

    /** Plans an event. If its time has passed, it is the last of the present moment. */
    public void at(long timeUs, Runnable event) {
        events.computeIfAbsent(Math.max(nowUs, timeUs), key -> new ArrayDeque<>(2)).add(event);
    }

    public void after(long delayUs, Runnable event) {
        at(nowUs + delayUs, event);
    }

    void every(long firstDelayUs, long periodUs, Runnable event) {
        after(firstDelayUs, () -> {
            event.run();
            every(periodUs, periodUs, event);
        });
    }

    /** Runs the events before the given time. Those at that very time are left, so a transfer is seen as it ends. */
    public void runUntil(long endUs) {
        while (!events.isEmpty() && events.firstKey() < endUs) {
            nowUs = events.firstKey();
            events.pollFirstEntry().getValue().forEach(Runnable::run);
        }
        nowUs = endUs;
    }
}
