package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** An operator's order that the flow with a tuple keep to a route. */
@AutoValue
public abstract class Pin {
    public static final int LIMIT = 1024;

    public abstract Tuple tuple();

    /** In the tuple's direction. */
    public abstract Route route();

    /** By the caller's calendar. The engine only keeps it. */
    public abstract long madeAtMs();

    /** The pinned links for a flow with this tuple, either way round, if they join its host ports' switches. */
    public Optional<Route> between(Tuple flow, Port source, Port target) {
        Route way = route().toward(flow.equals(tuple()) ? Direction.FORWARD : Direction.REVERSE);
        boolean fits = way.source().switchId().equals(source.switchId())
                && way.target().switchId().equals(target.switchId());
        return fits ? Optional.of(Route.of(source, way.links(), target)) : Optional.empty();
    }

    public static Pin of(Tuple tuple, Route route, long madeAtMs) {
        return new AutoValue_Pin(tuple, route, madeAtMs);
    }
}
