package org.scmptcp.engine.util;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimiterTest {
    private long nowMs;
    private final RateLimiter<Integer> limiter = new RateLimiter<>(2, () -> nowMs);

    @Test
    void eachKeyGetsItsBurstAndThenItsRateHoweverOftenItAsks() {
        Random random = new Random(1);
        int[] taken = new int[3];
        for (; nowMs < 60_000; nowMs += random.nextInt(10)) {
            int key = random.nextInt(taken.length);
            taken[key] += limiter.take(key, 10) ? 1 : 0;
            assertTrue(taken[key] <= 20 + nowMs / 100);
        }
        IntStream.of(taken).forEach(count -> assertEquals(620, count, 2));
    }

    @Test
    void tokenThatIsGivenBackCanBeTakenOnce() {
        assertEquals(20, IntStream.range(0, 30).filter(i -> limiter.take(1, 10)).count());
        limiter.giveBack(1, 10);
        assertEquals(List.of(true, false), List.of(limiter.take(1, 10), limiter.take(1, 10)));
    }
}
