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

class MaxMinSharingTest {
    private final MaxMinSharing sharing = new MaxMinSharing();

    private Share add(Resource... resources) {
        Share share = new Share(sharing.addUser(), List.of(resources));
        sharing.add(share);
        return share;
    }

    private static double load(Resource resource) {
        return resource.shares.stream().mapToDouble(share -> share.bps).sum();
    }

    /** Those two conditions define max-min fairness. Few capacities give many ties. */
    @Test
    void noResourceOverflowsAndEachShareIsTheFastestInAFullOne() {
        Random random = new Random(1);
        List<Resource> resources =
                random.ints(12, 1, 4).mapToObj(units -> new Resource(units * 1e7, 0, 0)).collect(toList());
        List<Share> shares = new ArrayList<>();
        for (int step = 0; step < 2000; step++) {
            if (random.nextInt(30) < shares.size()) {
                sharing.remove(shares.remove(random.nextInt(shares.size())));
            } else {
                Collections.shuffle(resources, random);
                shares.add(add(resources.subList(0, 1 + random.nextInt(4)).toArray(new Resource[0])));
            }
            double utility = sharing.share();

            assertEquals(shares.stream().mapToDouble(share -> Math.log(share.bps)).sum(), utility, 1e-9);
            resources.forEach(resource -> assertTrue(load(resource) <= resource.capacityBps + 1));
            shares.forEach(share -> assertTrue(Arrays.stream(share.resources).anyMatch(resource ->
                    load(resource) >= resource.capacityBps - 1
                            && resource.shares.stream().allMatch(s -> s.bps <= share.bps + 1))));
        }
    }

    @ParameterizedTest
    @CsvSource({"3,21,1", "24,6,0.75"})
    void bystandersGiveWayDownToTheirShareAndTheirLossCounts(double theirBps, double ownBps, double theirShareKept) {
        Share share = add(new Resource(24, 3, theirBps));
        assertEquals(Math.log(ownBps) + 3 * Math.log(theirShareKept), sharing.share(), 1e-9);
        assertEquals(ownBps, share.bps, 1e-9);
    }
}
