package org.scmptcp.engine.flow;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** The operator's pins, by tuple, so that they outlive a flow's rules, its record, and a restart. */
public final class Pins {
    /** A pin without a flow lasts this long, or {@code retentionS} if that is more. */
    public static final long MIN_WAIT_MS = 600_000;

    private final Environment env;
    private final Network network;
    private final Map<Tuple, Pin> byTuple = new LinkedHashMap<>();
    private final Map<Tuple, Long> seenAtMs = new HashMap<>();

    public Pins(Environment env, Network network) {
        this.env = env;
        this.network = network;
    }

    public Optional<Pin> get(Tuple tuple) {
        return byTuple.isEmpty() ? Optional.empty() : Optional.ofNullable(byTuple.get(tuple.canonical()));
    }

    /** No policy may move or close a flow that has one. */
    public boolean has(Flow flow) {
        return get(flow.ends.tuple()).isPresent();
    }

    public List<Pin> all() {
        return List.copyOf(byTuple.values());
    }

    /** Canonical. */
    public Set<Tuple> tuples() {
        return Set.copyOf(byTuple.keySet());
    }

    public void put(Pin pin, String connectionId) {
        byTuple.remove(pin.tuple().canonical());
        byTuple.put(pin.tuple().canonical(), pin);
        seen(pin);
        env.events().ofFlow(Type.PINNED, connectionId, pin.tuple(), null,
                () -> "Pinned " + pin.tuple() + " to " + Words.path(pin.route()) + ".");
    }

    public void remove(Tuple tuple, String connectionId, String cause, String why) {
        get(tuple).ifPresent(pin -> {
            byTuple.remove(tuple.canonical());
            seenAtMs.remove(tuple.canonical());
            env.events().ofFlow(Type.UNPINNED, connectionId, pin.tuple(), cause,
                    () -> "The pin of " + pin.tuple() + " " + why + ".");
        });
    }

    /** Notes that the pin's flow is still there. */
    public void seen(Pin pin) {
        seenAtMs.put(pin.tuple().canonical(), env.nowMs());
    }

    public long expiresInMs(Pin pin) {
        return seenAtMs.get(pin.tuple().canonical()) - env.nowMs()
                + Math.max(MIN_WAIT_MS, env.setting(Settings.RETENTION_S) * 1000L);
    }

    /** The flow's pinned route between two host ports, if it can be taken now. */
    public Optional<Choice> choice(Flow flow, Port source, Port target, Set<Direction> directions) {
        return get(flow.ends.tuple()).flatMap(pin -> pin.between(flow.ends.tuple(), source, target))
                .filter(network.topology()::admits)
                .map(route -> Choice.of(route, new PathBottleneck(network, flow, route, directions).availableBps));
    }
}
