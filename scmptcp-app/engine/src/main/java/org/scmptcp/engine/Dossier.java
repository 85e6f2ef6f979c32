package org.scmptcp.engine;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.scmptcp.engine.operate.RouteChange;

/** What is remembered of a flow for the operator. A subflow's lasts as long as its record, through idle spells. */
final class Dossier {
    static final int MAX_STEPS = 6;

    final long firstSeenMs;
    /** When its connection was first seen. */
    long connectionSeenMs;
    /** The id of its source address, by its SYN. */
    byte addressId;
    /** Tells whether this engine saw its handshake end. One that it took over may have been closed just before. */
    boolean established;

    private List<RouteChange> steps = List.of();

    Dossier(long firstSeenMs) {
        this.firstSeenMs = firstSeenMs;
        connectionSeenMs = firstSeenMs;
    }

    /** For the {@link Archive}. */
    void add(RouteChange step) {
        if (steps.size() == MAX_STEPS) {
            forgetOldest();
        }
        steps = Stream.concat(steps.stream(), Stream.of(step)).collect(Collectors.toUnmodifiableList());
    }

    /** The latest step always stays. */
    void forgetOldest() {
        steps = steps.size() > 1 ? List.copyOf(steps.subList(1, steps.size())) : steps;
    }

    /** The last few choices of a route, oldest first. */
    List<RouteChange> steps() {
        return steps;
    }
}
