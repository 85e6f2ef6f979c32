package org.scmptcp.engine;

import static org.scmptcp.api.ScmptcpEvent.Type.PINNED;
import static org.scmptcp.api.ScmptcpEvent.Type.UNPINNED;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** The operator's pins, by tuple, so that they outlive a flow's rules, its record, and a restart. */
final class PathPins {
    /** A pin without a flow lasts this long, or {@code retentionS} if that is more. */
    static final long MIN_WAIT_MS = 600_000;

    private final Context context;
    private final Map<Tuple, Pin> pins = new LinkedHashMap<>();
    private final Map<Tuple, Long> seenAtMs = new HashMap<>();

    PathPins(Context context) {
        this.context = context;
    }

    Optional<Pin> get(Tuple tuple) {
        return pins.isEmpty() ? Optional.empty() : Optional.ofNullable(pins.get(tuple.canonical()));
    }

    List<Pin> all() {
        return List.copyOf(pins.values());
    }

    /** Canonical. */
    Set<Tuple> tuples() {
        return Set.copyOf(pins.keySet());
    }

    void put(Pin pin, String connectionId) {
        pins.remove(pin.tuple().canonical());
        pins.put(pin.tuple().canonical(), pin);
        seen(pin);
        context.events.ofFlow(PINNED, connectionId, pin.tuple(), null,
                () -> "Pinned " + pin.tuple() + " to " + Words.path(pin.route()) + ".");
    }

    void remove(Tuple tuple, String connectionId, String cause, String why) {
        get(tuple).ifPresent(pin -> {
            pins.remove(tuple.canonical());
            seenAtMs.remove(tuple.canonical());
            context.events.ofFlow(UNPINNED, connectionId, pin.tuple(), cause,
                    () -> "The pin of " + pin.tuple() + " " + why + ".");
        });
    }

    /** Notes that the pin's flow is still there. */
    void seen(Pin pin) {
        seenAtMs.put(pin.tuple().canonical(), context.nowMs());
    }

    long expiresInMs(Pin pin) {
        return seenAtMs.get(pin.tuple().canonical()) - context.nowMs()
                + Math.max(MIN_WAIT_MS, context.setting(Settings.RETENTION_S) * 1000L);
    }

    /** The flow's pinned route between two host ports, if it can be taken now. */
    Optional<Choice> choice(Flow flow, Port source, Port target, Set<Direction> directions) {
        return get(flow.ends.tuple()).flatMap(pin -> pin.between(flow.ends.tuple(), source, target))
                .filter(context.topology()::admits)
                .map(route -> Choice.of(route, new Narrows(context, flow, route, directions).availableBps));
    }
}
