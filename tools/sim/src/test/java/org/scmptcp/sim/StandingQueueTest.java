package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.DoubleSummaryStatistics;
import org.junit.jupiter.api.Test;

/** The link takes 1 ms for a frame and buffers 200, and a round trip takes 100 ms when it is empty. */
class StandingQueueTest {
    private final Timeline time = new Timeline(0);
    private final SimLink link = new SimLink(time, 0, SimLink.FRAME_BYTES * 8e3, 50);

    private DoubleSummaryStatistics lengthsMs(int subflows) {
        link.queue.follow(subflows, 100);
        DoubleSummaryStatistics lengthsMs = new DoubleSummaryStatistics();
        for (int second = 1; second < 2000; second++) {
            time.runUntil(time.nowUs() + Timeline.seconds(1));
            lengthsMs.accept(link.queue.ms());
        }
        return lengthsMs;
    }

    @Test
    void oneWindowHalvesAtAFullBufferAndManyKeepItFuller() {
        DoubleSummaryStatistics one = lengthsMs(1);
        assertEquals(50, one.getMin(), 5);
        assertEquals(200, one.getMax(), 5);
        assertEquals(StandingQueue.meanMs(link, 1, 100), one.getAverage(), 5);
        assertEquals(170, lengthsMs(25).getMin(), 5);
        assertEquals(0, lengthsMs(0).getMax());
    }

    @Test
    void onlyABurstThatOverflowsTheBufferMakesTheOthersBackOff() {
        link.queue.follow(1, 100);
        time.runUntil(Timeline.seconds(22.5));
        link.queue.takeBurst(40 * SimLink.FRAME_BYTES);
        assertEquals(150, link.queue.ms(), 1e-6);
        link.queue.takeBurst(60 * SimLink.FRAME_BYTES);
        assertEquals(25, link.queue.ms(), 1e-6);
    }
}
