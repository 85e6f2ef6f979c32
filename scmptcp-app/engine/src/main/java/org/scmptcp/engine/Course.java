package org.scmptcp.engine;

import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** The state of one flow's rules. {@link Steering} drives it, and {@link Taps} the tap. */
final class Course {
    /** After a failure, the flow is left on its plain route for this long. */
    static final long RETRY_MS = 5000;

    /** Each of these is null while there is none. The exits serve every route between the same two host ports. */
    RuleSet exits;
    /** The way whose rules are all in, the one that is to replace it, and the one on its way out. */
    Way current;
    Way next;
    Way left;
    /** The set that is being installed. */
    RuleSet awaited;
    RuleSet tap;
    Long failedAtMs;

    /** When the last step of a change began. */
    long sinceMs;
    long tapFailedAtMs = Long.MIN_VALUE;
    /** By which the exits know each direction's station. */
    int forwardId;
    int reverseId;

    int stationId(Direction direction) {
        return direction == Direction.FORWARD ? forwardId : reverseId;
    }

    /** Tells whether it has no rules, and none are coming. */
    boolean isEmpty() {
        return current == null && next == null;
    }

    /** Tells whether the flow's route has all its rules. Those of an earlier one may not have gone yet. */
    boolean isComplete() {
        return current != null && next == null;
    }

    boolean isChanging() {
        return next != null || left != null;
    }

    /** Tells whether a set's counters are those of the flow's route. */
    boolean isCounting(RuleSet set) {
        return isComplete() && current.entries == set;
    }

    boolean mayRetry(long nowMs) {
        return failedAtMs != null && nowMs - failedAtMs >= RETRY_MS;
    }

    /** The rules that put a flow on one route. */
    static final class Way {
        final Route route;
        /** Whether the way before it goes without waiting for this one. */
        final boolean abrupt;
        /** Null unless the route is too long for one label. */
        RuleSet relays;
        RuleSet entries;

        Way(Route route, boolean abrupt) {
            this.route = route;
            this.abrupt = abrupt;
        }
    }
}
