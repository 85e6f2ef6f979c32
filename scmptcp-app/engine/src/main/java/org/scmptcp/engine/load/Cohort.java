package org.scmptcp.engine.load;

/**
 * The flows that were placed at one instant, with no reading and no new topology in between. A link keeps one allowance
 * for them all, where a repair of thousands would otherwise leave one for each flow on each of its links.
 */
final class Cohort {
    final long placedAtMs;

    Cohort(long placedAtMs) {
        this.placedAtMs = placedAtMs;
    }
}
