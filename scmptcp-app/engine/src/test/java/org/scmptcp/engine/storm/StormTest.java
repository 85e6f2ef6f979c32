package org.scmptcp.engine.storm;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.core.Counter;

/**
 * No loop, no black hole while there is a path, no frame changed, no filter evaded, no last subflow closed, and nothing
 * left over, whatever happens.
 */
class StormTest {
    /** {@code -Dscmptcp.storms=N} plays more. */
    private static final int RUNS = Integer.getInteger("scmptcp.storms", 48);
    private static final int MIN_FLOOD_RUNS = 100;
    /** {@code -Dscmptcp.storm=SEED} plays one, and a failure then lists its events. */
    private static final Integer ONLY = Integer.getInteger("scmptcp.storm");

    @Test
    void invariantsHold() {
        playAll(RUNS, seed -> {
            Storm storm = new Storm(seed);
            return storm.weather.failure(storm::play, ONLY != null);
        });
    }

    @Test
    void floodsNeverLoopAndInCalmReachEachHostOfTheirVlanOnce() {
        playAll(Math.max(MIN_FLOOD_RUNS, RUNS / 4), seed -> {
            FloodStorm storm = new FloodStorm(seed);
            return storm.weather.failure(storm::play, ONLY != null);
        });
    }

    @Test
    void seedDecidesTheWholeHistory() {
        IntStream.range(0, 4).forEach(seed -> assertEquals(history(seed), history(seed)));
    }

    /** In these a recovered flow's exits replace those from before a restart, and it is given up soon after. */
    @Test
    void entriesFromBeforeARestartKeepAnExit() {
        for (Storm storm : List.of(new Storm(1502), new Storm(1908))) {
            assertEquals(Optional.empty(), storm.weather.failure(storm::play, false));
        }
    }

    /** Here a join is found useless while the other subflows are being closed. */
    @Test
    void closesThatCrossLeaveASubflow() {
        Storm storm = new Storm(424);
        assertEquals(Optional.empty(), storm.weather.failure(storm::play, false));
    }

    static List<Object> history(int seed) {
        Storm storm = new Storm(seed);
        storm.play();
        return List.of(storm.weather.diary(), storm.fabric.installs, storm.fabric.packetIns, storm.fabric.lost,
                Stream.of(Counter.values()).map(storm.fabric::counted).collect(toList()));
    }

    private static void playAll(int runs, IntFunction<Optional<String>> failureOfSeed) {
        List<String> failures = (ONLY == null ? IntStream.range(0, runs) : IntStream.of(ONLY)).parallel()
                .mapToObj(failureOfSeed).flatMap(Optional::stream).collect(toList());
        assertTrue(failures.isEmpty(), () -> failures.size() + " failed. -Dscmptcp.storm=SEED replays one.\n"
                + failures.stream().limit(20).collect(joining("\n")));
    }
}
