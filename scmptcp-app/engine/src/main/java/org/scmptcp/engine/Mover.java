package org.scmptcp.engine;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.Step;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Tuple;

/**
 * Changes the routes of pinned flows, making before breaking. Submitting an intent anew would not do that, so each
 * step is a rule set of its own, at a higher level than the old rules, which go after a drain. If a step fails, the
 * steps are taken back in reverse order, through the same safe states.
 *
 * <p>Moves are paced by how many of them await the dataplane, so that a new flow's rules never queue behind
 * thousands of others. Each kind leaves room for the more urgent: repairs, then moves with a deadline, then the rest.
 */
final class Mover {
    /** For the queues on the old route, on top of its delay. */
    private static final long DRAIN_MS = 1000;
    /** A move of each kind starts only while fewer than so many, of all kinds, await a rule set. */
    static final int MAX_FOR_REPAIR = 256;
    static final int MAX_FOR_URGENT = 128;
    static final int MAX_FOR_OPTIONAL = 32;

    private final Context context;
    private final FlowTable flows;
    private final RuleBook ruleBook;
    private final Pinner pinner;
    private final Taps taps;
    private final Connections connections;
    private final Set<Flow> moving = new LinkedHashSet<>();
    private final Set<Flow> unconfirmed = new LinkedHashSet<>();
    private boolean repairsWait;

    Mover(Context context, FlowTable flows, RuleBook ruleBook, Pinner pinner, Taps taps, Connections connections) {
        this.context = context;
        this.flows = flows;
        this.ruleBook = ruleBook;
        this.pinner = pinner;
        this.taps = taps;
        this.connections = connections;
    }

    /** Tells whether a move that has a deadline may start now. It is to be asked before each. */
    boolean hasRoom() {
        return !repairsWait && unconfirmed.size() < MAX_FOR_URGENT;
    }

    /** The same for a move that can wait, such as one for a gain. */
    boolean hasSpareRoom() {
        return !repairsWait && unconfirmed.size() < MAX_FOR_OPTIONAL;
    }

    boolean hasRoomToRepair() {
        return unconfirmed.size() < MAX_FOR_REPAIR;
    }

    /** The flow's new route is broken too, so its rules may never be confirmed, and must hold up no others. */
    void stopAwaiting(Flow flow) {
        unconfirmed.remove(flow);
    }

    /** While repairs wait for their turn, no other move has room. */
    void setRepairsWait(boolean wait) {
        repairsWait = wait;
    }

    /** The flows that may still have packets on an earlier route. */
    Stream<Flow> moving() {
        return moving.stream().filter(flow -> flow.pin.move != null);
    }

    /** The packets on a route that is still draining could meet half of a further one. */
    boolean canMove(Flow flow) {
        return flow.pin.isComplete() && flow.pin.move == null && !flow.broken
                && ruleBook.nextLevel(flow.ends.tuple()) <= Rule.MAX_LEVEL;
    }

    /** Starts a move of the policy's. */
    void move(Flow flow, Choice to, Set<Direction> directions) {
        move(flow, to, directions, Step.Cause.POLICY);
    }

    /** Starts a move that loses no packet. The flow must be one that {@link #canMove}. */
    void move(Flow flow, Choice to, Set<Direction> directions, Step.Cause cause) {
        begin(flow, to, directions, cause);
        step(flow);
    }

    /** Replaces a broken route as fast as possible, whatever state the flow's rules are in. */
    void repair(Flow flow, Choice to, Set<Direction> directions) {
        if (flow.pin.isComplete() && ruleBook.nextLevel(flow.ends.tuple()) <= Rule.MAX_LEVEL) {
            begin(flow, to, directions, Step.Cause.REPAIR).hurry();
            step(flow);
        } else {
            pinner.remove(flow);
            assign(flow, to, directions, Step.Cause.REPAIR);
            pinner.install(flow);
            review(flow);
        }
    }

    private Move begin(Flow flow, Choice to, Set<Direction> directions, Step.Cause cause) {
        taps.remove(flow);
        Move move = new Move(Choice.of(flow.route, flow.activity.dataBps()), directions, flow.pin.level);
        List<Rule> oldRules = flow.rules();
        assign(flow, to, directions, cause);
        flow.pin.level = ruleBook.nextLevel(flow.ends.tuple());
        move.steps.addAll(Turns.order(oldRules, flow.rules()));
        flow.pin.move = move;
        moving.add(flow);
        return move;
    }

    private void assign(Flow flow, Choice choice, Set<Direction> directions, Step.Cause cause) {
        Step step = Narrows.record(context, flow, choice, directions, cause);
        Tuple tuple = flow.ends.tuple();
        context.journal.ofFlow(Event.Kind.MOVED, flow.connectionId, tuple, step.label(),
                () -> tuple + " now takes " + Words.path(step.route()) + ". " + step.reason());
        flow.placement.release();
        flows.setRoute(flow, choice.route());
        unconfirmed.add(flow);
        flow.placement = context.load().place(context.nowMs(), flow.route, directions, choice.expectedBps());
        flow.activity.forgetReadings();
        connections.rerouted(flow);
    }

    private void step(Flow flow) {
        Move move = flow.pin.move;
        move.sinceMs = context.nowMs();
        if (move.steps.isEmpty()) {
            drain(flow);
            context.count(context.topology().carries(move.from.route()) ? Counter.MOVED : Counter.REPAIRED);
        } else {
            move.awaited = ruleBook.install(flow, move.steps.remove());
            move.done.push(move.awaited);
        }
    }

    void installed(Flow flow, long ruleSetId) {
        if (awaits(flow, Move.Stage.SWITCHING, ruleSetId)) {
            step(flow);
        }
        review(flow);
    }

    private void review(Flow flow) {
        if (isConfirmed(flow)) {
            unconfirmed.remove(flow);
        }
    }

    private static boolean isConfirmed(Flow flow) {
        return !flow.pin.isSwitching() && flow.pin.awaited == null;
    }

    /** Deals with a failed rule set if it belongs to a move, and tells whether it did. */
    boolean failed(Flow flow, long ruleSetId) {
        Move move = flow.pin.move;
        if (move != null && move.stage == Move.Stage.SWITCHING && move.done.contains(ruleSetId)) {
            revert(flow);
            return true;
        }
        // Rules that are on their way out do not matter.
        return move != null && ruleBook.levelOf(ruleSetId) != flow.pin.level;
    }

    void removed(Flow flow, long ruleSetId) {
        if (awaits(flow, Move.Stage.REVERTING, ruleSetId)) {
            stepBack(flow);
        }
    }

    /** Takes back a move that is under way if its old route still works, and tells whether it did. */
    boolean retreat(Flow flow) {
        Move move = flow.pin.move;
        // The port that a host has left may still be up, but the route to it leads nowhere.
        boolean possible = move != null && move.stage == Move.Stage.SWITCHING
                && context.topology().carries(move.from.route())
                && move.from.route().source().equals(flow.route.source())
                && move.from.route().target().equals(flow.route.target());
        if (possible) {
            context.count(Counter.MOVE_FAILED);
            move.left = flow.route;
            assign(flow, move.from, move.directions, Step.Cause.UNDONE);
            flow.pin.level = move.fromLevel;
            move.stage = Move.Stage.REVERTING;
            stepBack(flow);
        }
        return possible;
    }

    private void revert(Flow flow) {
        if (!retreat(flow)) {
            pinner.fail(flow);
        }
    }

    private void stepBack(Flow flow) {
        Move move = flow.pin.move;
        move.sinceMs = context.nowMs();
        // A first step that turns no packet stays, to serve those that the others turned.
        if (move.done.size() > (move.hurried ? 0 : 1)) {
            move.awaited = move.done.pop();
            ruleBook.remove(move.awaited);
        } else {
            drain(flow);
        }
    }

    void tick() {
        unconfirmed.removeIf(Mover::isConfirmed);
        for (Flow flow : List.copyOf(moving)) {
            Move move = flow.pin.move;
            if (move == null) {
                moving.remove(flow);
            } else if (move.stage != Move.Stage.DRAINING) {
                if (context.nowMs() - move.sinceMs >= Pinner.MAX_INSTALL_MS) {
                    revert(flow);
                }
            } else if (context.nowMs() - move.sinceMs >= move.drainMs) {
                flow.pin.move = null;
                flow.pin.ruleSets().stream().filter(set -> set.level != flow.pin.level && !set.copies)
                        .forEach(set -> ruleBook.remove(set.id));
            }
        }
    }

    private void drain(Flow flow) {
        Move move = flow.pin.move;
        move.stage = Move.Stage.DRAINING;
        move.drainMs =
                DRAIN_MS + context.topology().delayMs(move.from.route()) + context.topology().delayMs(flow.route);
    }

    private static boolean awaits(Flow flow, Move.Stage stage, long ruleSetId) {
        return flow.pin.move != null && flow.pin.move.stage == stage && flow.pin.move.awaited == ruleSetId;
    }
}
