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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
    void invariantsHoldWithUdpFlows() {
        playAll(RUNS / 2, seed -> {
            Storm storm = new Storm(seed).withUdp();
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

    /** Each has a rare history, which fails without one of the engine's guards. */
    @ParameterizedTest
    @CsvSource({"1502, recovered exits replace those from before a restart and are given up",
        "1908, the same",
        "424, a join is found useless while the other subflows are being closed",
        "2297, a link is newer than the setups after a restart", "4303, the same",
        "2582, old entries come back with their switch after a failover",
        "6790, a recovered flow is given up while an entry from before the restart is there"})
    void rareHistoriesKeepTheInvariants(int seed, String history) {
        Storm storm = new Storm(seed);
        assertEquals(Optional.empty(), storm.weather.failure(storm::play, false), history);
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
