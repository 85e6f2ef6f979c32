package org.scmptcp.engine;

import java.util.Set;
import org.scmptcp.engine.operate.Step;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;

/** Moves flows off a link between switches before it ends, without loss. */
final class Evacuator {
    /** Bounds the route searches between two handshakes. */
    private static final int MAX_MOVES_PER_TICK = 32;

    private final Context context;
    private final FlowTable flows;
    private final Planner planner;
    private final Mover mover;
    private long tickMs;
    private int movesLeft;

    Evacuator(Context context, FlowTable flows, Planner planner, Mover mover) {
        this.context = context;
        this.flows = flows;
        this.planner = planner;
        this.mover = mover;
    }

    /** Starts the moves for which there is room now. A link that is the only way has not been closed. */
    Departure.Progress clear(Link link) {
        if (tickMs != context.nowMs()) {
            tickMs = context.nowMs();
            movesLeft = MAX_MOVES_PER_TICK;
        }
        Departure.Progress progress = new Departure.Progress();
        boolean closed = context.topology().isClosed(link);
        for (Flow flow : flows.on(link)) {
            if (closed && movesLeft > 0 && mover.hasRoom() && mover.canMove(flow)) {
                movesLeft--;
                move(flow);
            }
            progress.left++;
        }
        progress.stuck = closed ? 0 : progress.left;
        return progress;
    }

    private void move(Flow flow) {
        Set<Direction> directions = planner.dataDirections(flow);
        planner.replan(flow).ifPresent(plan -> {
            context.count(Counter.HANDED_OVER);
            mover.move(flow, plan.choice(), directions, Step.Cause.HANDOVER);
        });
    }
}
