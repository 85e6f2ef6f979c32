package org.scmptcp.engine.rules;

import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** One flow's sets of rules. Only {@link Steering} writes it. */
final class RuleState {
    final Flow flow;

    /** Each of these is null while there is none. The exits serve every route between the same two host ports. */
    RuleSet exits;
    /** The way whose rules are all in, the one that is to replace it, and the one on its way out. */
    Way current;
    Way next;
    Way left;
    /** The set that is being installed. */
    RuleSet awaited;
    Long failedAtMs;
    boolean broken;
    /** When it was last found broken, unless it was still being repaired then. */
    long brokenAtMs;
    /** Whether it waits for its first rules. A flow that was taken over from an earlier engine has had them. */
    boolean starting;

    /** When the last step of a change began. */
    long sinceMs;
    /** By which the exits know each direction's host. */
    int forwardId;
    int reverseId;

    RuleState(Flow flow) {
        this.flow = flow;
    }

    FlowState state() {
        return broken ? FlowState.BROKEN : failedAtMs != null ? FlowState.FAILED
                : next != null ? FlowState.INSTALLING : left != null ? FlowState.SETTLING
                : current != null ? FlowState.STEERED : FlowState.WAITING;
    }

    int hostId(Direction direction) {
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

    boolean isBeingRepaired() {
        return next != null && next.abrupt;
    }

    boolean isChanging() {
        return next != null || left != null;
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
