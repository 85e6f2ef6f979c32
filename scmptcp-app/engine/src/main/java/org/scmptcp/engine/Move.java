package org.scmptcp.engine;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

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

    /**
     * Orders the new rules so that a packet reaches its destination whichever of them are in.
     *
     * <p>A rule matches its input port, so a new one changes nothing unless the old route enters by that port too and
     * leaves by another. All the others go first. Those turns follow one by one, from the destination backwards: a
     * packet that takes a turn then finds the rest of the new route complete, even where the two routes cross.
     */
    void plan(List<Rule> oldRules, List<Rule> newRules) {
        List<List<Rule>> planned = new ArrayList<>(List.of(new ArrayList<>()));
        Map<Tuple, Integer> turns = new HashMap<>();
        ListMultimap<Port, Rule> oldByInPort = Multimaps.index(oldRules, Rule::inPort);
        for (Rule rule : Lists.reverse(newRules)) {
            boolean turn = oldByInPort.get(rule.inPort()).stream()
                    .anyMatch(old -> old.tuple().equals(rule.tuple()) && !old.outPort().equals(rule.outPort()));
            int step = turn ? turns.merge(rule.tuple(), 1, Integer::sum) : 0;
            if (step == planned.size()) {
                planned.add(new ArrayList<>());
            }
            planned.get(step).add(rule);
        }
        planned.stream().filter(step -> !step.isEmpty()).forEach(steps::add);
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
