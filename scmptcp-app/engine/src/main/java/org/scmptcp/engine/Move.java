package org.scmptcp.engine;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** One change of a flow's route, from its first rule until the old ones are gone. {@link Mover} drives it. */
final class Move {
    enum Stage { SWITCHING, REVERTING, DRAINING }

    final Choice from;
    final Set<Direction> directions;
    final int fromLevel;
    /** The rule sets still to be installed, each only after the one before. */
    final Deque<List<Rule>> steps = new ArrayDeque<>();
    /** The rule sets asked for so far. */
    final Deque<Long> done = new ArrayDeque<>();
    Stage stage = Stage.SWITCHING;
    /** The route whose rules go when the move is over: the old one or, if it is taken back, the new. */
    Route left;
    /** The rule set whose installation or removal is awaited. */
    long awaited;
    long sinceMs;
    /** Tells whether its first rule set turns packets too. */
    boolean hurried;
    /** How long the old rules stay once the new ones are in. */
    double drainMs;

    Move(Choice from, Set<Direction> directions, int fromLevel) {
        this.from = from;
        left = from.route();
        this.directions = directions;
        this.fromLevel = fromLevel;
    }

    /** Saves a step when the old route is broken, and there is nothing to lose by turning early. */
    void hurry() {
        if (steps.size() > 1) {
            List<Rule> first = steps.remove();
            steps.element().addAll(first);
            hurried = true;
        }
    }
}
