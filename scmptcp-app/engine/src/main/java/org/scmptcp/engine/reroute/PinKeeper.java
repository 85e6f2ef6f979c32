package org.scmptcp.engine.reroute;

import java.util.List;
import java.util.Optional;
import org.scmptcp.api.PinInfo;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.PinSnapshot;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.pipeline.Filters;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** Brings pinned flows to their paths whenever those can be taken, and expires the pins of flows that are gone. */
public final class PinKeeper {
    private static final long SWEEP_MS = 250;
    /** A switch that refused the path's rules is not asked again at once. */
    private static final long RETRY_MS = 5000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final Steering steering;
    private final MoveQueue moves;

    public PinKeeper(Environment env, Network network, FlowTable flows, Connections connections, Pins pins,
            Steering steering, MoveQueue moves) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.steering = steering;
        this.moves = moves;
        env.every(SWEEP_MS, () -> pins.all().forEach(this::keep));
    }

    public void add(Pin pin) {
        pins.put(pin, connectionId(pin.tuple()).orElse(null));
        keep(pin);
    }

    public void remove(Tuple tuple) {
        pins.remove(tuple, connectionId(tuple).orElse(null), "operator", "was removed");
    }

    private void keep(Pin pin) {
        List<Flow> found = flows.withTuple(pin.tuple());
        if (!found.isEmpty()) {
            pins.seen(pin);
        } else if (pins.expiresInMs(pin) <= 0) {
            pins.remove(pin.tuple(), null, "expired", "expired, since its flow is gone");
        }
        for (Flow flow : found) {
            if (wanted(pin, flow).filter(route -> !route.equals(flow.route())).isPresent() && !hasJustFailed(flow)) {
                moves.ask(flow, RouteChange.Cause.PIN, env.nowMs());
            }
        }
    }

    private boolean hasJustFailed(Flow flow) {
        RouteChange last = flow.history().last();
        return last.cause() == RouteChange.Cause.UNDONE && env.nowMs() - last.atMs() < RETRY_MS;
    }

    public PinSnapshot state(Pin pin) {
        Optional<String> connectionId = connectionId(pin.tuple());
        List<Flow> found = flows.withTuple(pin.tuple());
        if (found.isEmpty()) {
            String cause = connectionId.flatMap(connections::get).filter(its -> its.classIn(env.classes()).exclude())
                    .map(its -> "Its traffic class is excluded from steering. The pin applies once that ends")
                    .orElse("The flow has no rules. The pin applies at its return");
            return PinSnapshot.of(pin, connectionId, PinInfo.State.WAITING,
                    cause + ", or expires in " + pins.expiresInMs(pin) / 1000 + " s.");
        }
        // A flow that a router sends back into the network crosses it twice, and the pin fits one crossing.
        Flow flow = found.stream().filter(each -> wanted(pin, each).isPresent()).findAny().orElse(found.get(0));
        Optional<Route> route = wanted(pin, flow);
        if (route.equals(Optional.of(flow.route()))) {
            return steering.state(flow).isChanging() ? moving(pin)
                    : PinSnapshot.of(pin, connectionId, PinInfo.State.HELD, "The flow is on its path.");
        }
        String obstacle = route.isEmpty() ? "A host has moved to another switch."
                : !network.topology().carries(route.get()) ? "A link of the path is down."
                : !network.topology().admits(route.get()) ? "The path is drained, or about to end."
                : steering.isBarred(flow, route.get()) ? "It cannot be taken: " + Filters.OBSTACLE + "."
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
        return pin.between(flow.ends.tuple(), flow.route().source(), flow.route().target());
    }
}
