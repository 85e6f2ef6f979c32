package org.scmptcp.engine;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.PinInfo;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.PinSnapshot;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** Brings pinned flows to their paths whenever those can be taken, and expires the pins of flows that are gone. */
final class PinKeeper {
    private static final long SWEEP_MS = 250;
    /** A switch that refused the path's rules is not asked again at once. */
    private static final long RETRY_MS = 5000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Moves moves;
    private long nextSweepMs = Long.MIN_VALUE;

    PinKeeper(Context context, FlowTable flows, Connections connections, Moves moves) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.moves = moves;
    }

    void add(Pin pin) {
        context.pins.put(pin, connectionId(pin.tuple()).orElse(null));
        flows.withTuple(pin.tuple()).forEach(flow -> flow.fixed = true);
        keep(pin);
    }

    void remove(Tuple tuple) {
        context.pins.remove(tuple, connectionId(tuple).orElse(null), "operator", "was removed");
        flows.withTuple(tuple).forEach(flow -> flow.fixed = false);
    }

    void tick() {
        if (context.nowMs() >= nextSweepMs) {
            nextSweepMs = context.nowMs() + SWEEP_MS;
            context.pins.all().forEach(this::keep);
        }
    }

    private void keep(Pin pin) {
        List<Flow> found = flows.withTuple(pin.tuple());
        if (!found.isEmpty()) {
            context.pins.seen(pin);
        } else if (context.pins.expiresInMs(pin) <= 0) {
            context.pins.remove(pin.tuple(), null, "expired", "expired, since its flow is gone");
        }
        for (Flow flow : found) {
            if (wanted(pin, flow).filter(route -> !route.equals(flow.route)).isPresent() && !hasJustFailed(flow)) {
                moves.ask(flow, RouteChange.Cause.PIN, context.nowMs());
            }
        }
    }

    private boolean hasJustFailed(Flow flow) {
        RouteChange last = Iterables.getLast(flow.dossier.steps());
        return last.cause() == RouteChange.Cause.UNDONE && context.nowMs() - last.atMs() < RETRY_MS;
    }

    PinSnapshot state(Pin pin) {
        Optional<String> connectionId = connectionId(pin.tuple());
        List<Flow> found = flows.withTuple(pin.tuple());
        if (found.isEmpty()) {
            return PinSnapshot.of(pin, connectionId, PinInfo.State.WAITING, "The flow has no rules. The pin applies at "
                    + "its return, or expires in " + context.pins.expiresInMs(pin) / 1000 + " s.");
        }
        // A flow that a router sends back into the network crosses it twice, and the pin fits one crossing.
        Flow flow = found.stream().filter(each -> wanted(pin, each).isPresent()).findAny().orElse(found.get(0));
        Optional<Route> route = wanted(pin, flow);
        if (route.equals(Optional.of(flow.route))) {
            return flow.course.isChanging() ? moving(pin)
                    : PinSnapshot.of(pin, connectionId, PinInfo.State.HELD, "The flow is on its path.");
        }
        String obstacle = route.isEmpty() ? "A host has moved to another switch."
                : !context.topology().carries(route.get()) ? "A link of the path is down."
                : !context.topology().admits(route.get()) ? "The path is drained, or about to end."
                : context.filters.bar(flow, route.get()) ? "It cannot be taken: " + Filters.OBSTACLE + "."
                : hasJustFailed(flow) ? "A switch did not take the path's rules." : null;
        return obstacle == null ? moving(pin) : PinSnapshot.of(pin, connectionId, PinInfo.State.SUSPENDED, obstacle);
    }

    private PinSnapshot moving(Pin pin) {
        return PinSnapshot.of(pin, connectionId(pin.tuple()), PinInfo.State.MOVING, "The flow is moving to its path.");
    }

    private Optional<String> connectionId(Tuple tuple) {
        return connections.withTuple(tuple).stream().map(Connection::id).findFirst();
    }

    private static Optional<Route> wanted(Pin pin, Flow flow) {
        return pin.between(flow.ends.tuple(), flow.route.source(), flow.route.target());
    }
}
