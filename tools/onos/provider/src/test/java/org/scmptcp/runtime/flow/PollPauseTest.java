package org.scmptcp.runtime.flow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class PollPauseTest {
    private static final int PERIOD_S = 5;

    private final PollPause pause = new PollPause();

    @Test
    void fiftyMessagesASecondNeverPause() {
        run(60, 0);
        assertEquals(0, run(120, 50));
    }

    @Test
    void burstStopsThePollOfItsOwnSecond() {
        run(60, 0);
        pause.sent(100);
        assertTrue(pause.allowsPoll(PERIOD_S));
        pause.sent(1);
        assertFalse(pause.allowsPoll(PERIOD_S));
    }

    @Test
    void oneBurstCostsFifteenSecondsAndAPeriod() {
        run(60, 0);
        run(1, 200);
        assertEquals(15 + PERIOD_S - 1, run(60, 0));
    }

    @Test
    void churnAfterCalmPausesForAsLongAsItLasts() {
        run(60, 0);
        assertEquals(120, run(120, 120));
        run(PERIOD_S + 1, 0);
        assertTrue(pause.allowsPoll(PERIOD_S));
    }

    @Test
    void loadThatWasAlwaysThereIsNoBurstUpToFiveHundred() {
        assertEquals(0, run(120, 500));
        assertEquals(10, run(10, 502));
    }

    /** Returns the number of seconds after which no poll was allowed. */
    private int run(int seconds, int messagesEach) {
        int withoutPoll = 0;
        for (int i = 0; i < seconds; i++) {
            pause.sent(messagesEach);
            pause.tick();
            withoutPoll += pause.allowsPoll(PERIOD_S) ? 0 : 1;
        }
        return withoutPoll;
    }
}
