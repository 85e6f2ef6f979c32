package org.scmptcp.engine.utility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

/** Cases whose optimum is known. The launcher's tests compare random ones with a linear program. */
class UtilityBoundTest {
    private static final double ANY = Double.POSITIVE_INFINITY;

    private final UtilityBound bound = new UtilityBound(3);

    private void demand(int from, int to, double weight, double limit) {
        bound.addDemand(new int[] {bound.addAccess(from, 100)}, new int[] {bound.addAccess(to, 100)}, weight, limit);
    }

    private void assertJustAbove(double optimum) {
        double found = bound.geometricMean();
        assertTrue(found >= optimum && found < 1.005 * optimum, found + " against " + optimum);
    }

    @Test
    void aFlowOverTwoLinksGetsHalfAsMuchAsOneOnEach() {
        bound.addLink(0, 1, 3);
        bound.addLink(1, 2, 3);
        demand(0, 2, 1, ANY);
        demand(0, 1, 1, ANY);
        demand(1, 2, 1, ANY);
        assertJustAbove(Math.cbrt(1 * 2 * 2));
    }

    @Test
    void weightsShareWhatALimitLeavesOfTwoPaths() {
        bound.addLink(0, 1, 5);
        bound.addLink(0, 2, 4);
        bound.addLink(2, 1, 9);
        demand(0, 1, 3, ANY);
        demand(0, 1, 1, ANY);
        demand(0, 1, 1, 1);
        assertJustAbove(Math.pow(6 * 6 * 6 * 2 * 1, 1.0 / 5));
    }

    @Test
    void aDemandWithNoPathMakesItZero() {
        bound.addLink(0, 1, 5);
        demand(0, 1, 1, ANY);
        demand(1, 0, 1, ANY);
        assertEquals(0, bound.geometricMean());
    }
}
