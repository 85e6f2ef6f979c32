package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharingTest {
    private final Sharing sharing = new Sharing();

    private Strand add(Pipe... pipes) {
        Strand strand = new Strand(sharing.addUser(), List.of(pipes));
        sharing.add(strand);
        return strand;
    }

    private static double load(Pipe pipe) {
        return pipe.strands.stream().mapToDouble(strand -> strand.bps).sum();
    }

    /** Those two conditions define max-min fairness. Few capacities give many ties. */
    @Test
    void noPipeOverflowsAndEachStrandIsTheFastestInAFullOne() {
        Random random = new Random(1);
        List<Pipe> pipes = random.ints(12, 1, 4).mapToObj(units -> new Pipe(units * 1e7, 0, 0)).collect(toList());
        List<Strand> strands = new ArrayList<>();
        for (int step = 0; step < 2000; step++) {
            if (random.nextInt(30) < strands.size()) {
                sharing.remove(strands.remove(random.nextInt(strands.size())));
            } else {
                Collections.shuffle(pipes, random);
                strands.add(add(pipes.subList(0, 1 + random.nextInt(4)).toArray(new Pipe[0])));
            }
            double utility = sharing.share();

            assertEquals(strands.stream().mapToDouble(strand -> Math.log(strand.bps)).sum(), utility, 1e-9);
            pipes.forEach(pipe -> assertTrue(load(pipe) <= pipe.capacityBps + 1));
            strands.forEach(strand -> assertTrue(Arrays.stream(strand.pipes).anyMatch(pipe ->
                    load(pipe) >= pipe.capacityBps - 1
                            && pipe.strands.stream().allMatch(s -> s.bps <= strand.bps + 1))));
        }
    }

    @ParameterizedTest
    @CsvSource({"3,21,1", "24,6,0.75"})
    void bystandersGiveWayDownToTheirShareAndTheirLossCounts(double theirBps, double ownBps, double theirShareKept) {
        Strand strand = add(new Pipe(24, 3, theirBps));
        assertEquals(Math.log(ownBps) + 3 * Math.log(theirShareKept), sharing.share(), 1e-9);
        assertEquals(ownBps, strand.bps, 1e-9);
    }
}
