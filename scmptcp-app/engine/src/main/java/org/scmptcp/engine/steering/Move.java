package org.scmptcp.engine.steering;

import com.google.common.collect.Ordering;
import java.util.Comparator;
import java.util.Set;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.operate.RouteChange.Cause;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;

/** One change of a flow's route, from its request until the old rules are gone. {@link MoveQueue} drives it. */
final class Move {
    /** The causes, the most urgent first. */
    private static final Ordering<Cause> URGENCY = Ordering.explicit(Cause.REPAIR, Cause.OPERATOR,
            Cause.HANDOVER, Cause.DRAIN, Cause.PIN, Cause.CLASS, Cause.POLICY);

    static final Comparator<Move> ORDER = Comparator.<Move, Cause>comparing(move -> move.cause, URGENCY)
            .thenComparingLong(move -> move.deadlineMs).thenComparingLong(move -> move.number);

    final Flow flow;
    final Cause cause;
    final long deadlineMs;
    /** The host ports that the new route is to join. */
    Port source;
    Port target;
    /** The route to take, or null if it is to be chosen at the move's turn. */
    Choice to;
    /** Once it has begun: the route that the flow had, and the directions that carry its data. */
    Choice from;
    Set<Direction> directions;

    private final long number;

    Move(Flow flow, Cause cause, long deadlineMs, long number) {
        this.flow = flow;
        this.cause = cause;
        this.deadlineMs = deadlineMs;
        this.number = number;
        source = flow.route().source();
        target = flow.route().target();
    }

    /** For an earlier request of its flow that still waits. Of an operator's orders, the last holds. */
    boolean replaces(Move earlier) {
        return ORDER.compare(this, earlier) < 0 || cause == Cause.OPERATOR && earlier.cause == cause;
    }

    boolean joinsEndsOf(Route route) {
        return route.source().equals(source) && route.target().equals(target);
    }
}
