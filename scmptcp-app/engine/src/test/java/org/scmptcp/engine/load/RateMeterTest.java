package org.scmptcp.engine.load;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RateMeterTest {
    private static final long BYTES_PER_MS = 100;
    private static final double BPS = BYTES_PER_MS * 8000;

    /** The rates of a steady counter that is polled each second, while the controller stalls once. */
    private static List<Double> rates(long stallMs, long resolutionMs) {
        RateMeter meter = new RateMeter();
        List<Double> rates = new ArrayList<>();
        long stallFromMs = 5000;
        for (long atMs = 1234; atMs < 20_000; atMs += 1000) {
            long arrivalMs = atMs < stallFromMs ? atMs : Math.max(atMs, stallFromMs + stallMs);
            if (meter.read(arrivalMs, atMs * BYTES_PER_MS, atMs / resolutionMs * resolutionMs)) {
                rates.add(meter.bps());
            }
        }
        return rates;
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 700, 1500, 2700, 8700})
    void aStallGivesNoRateThatIsTooHigh(long stallMs) {
        assertEquals(Set.of(BPS), Set.copyOf(rates(stallMs, 1)));
        List<Double> coarse = rates(stallMs, 1000);
        assertEquals(List.of(BPS, BPS), List.of(Collections.max(coarse), coarse.get(coarse.size() - 1)));
    }

    @Test
    void punctualPollsAreNotMisledByAClockOfWholeSeconds() {
        RateMeter meter = new RateMeter();
        meter.read(0, 0, 9000);
        long atMs = 0;
        for (long clockMs : List.of(11_000, 11_000, 13_000, 14_000)) {
            atMs += 1000;
            assertTrue(meter.read(atMs, atMs * BYTES_PER_MS, clockMs));
            assertEquals(BPS, meter.bps());
        }
    }

    @Test
    void aClockThatWentBackStartsANewWindow() {
        RateMeter meter = new RateMeter();
        meter.read(0, 0, 9001);
        assertFalse(meter.read(1000, 1_000_000, 501));
        assertTrue(meter.read(2000, 1_000_000 + 1000 * BYTES_PER_MS, 1501));
        assertEquals(BPS, meter.bps());
    }
}
