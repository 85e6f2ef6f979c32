package org.scmptcp.engine.util;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private long nowMs;
    private final Scheduler scheduler = new Scheduler(() -> nowMs);
    private final List<String> runs = new ArrayList<>();

    @Test
    void laterJobsRunFirstAndAStallIsNotMadeUpFor() {
        scheduler.every(100, () -> runs.add("lower " + nowMs));
        Scheduler.Job upper = scheduler.every(1000, () -> runs.add("upper " + nowMs));
        tickAt(0, 99, 550, 600);
        upper.runNextIn(0);
        tickAt(620, 1000);
        assertEquals(List.of("upper 0", "lower 0", "lower 550", "upper 620", "lower 1000"), runs);
    }

    private void tickAt(long... timesMs) {
        for (long timeMs : timesMs) {
            nowMs = timeMs;
            scheduler.tick();
        }
    }
}
