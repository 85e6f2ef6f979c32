package org.scmptcp.engine.routing;

import com.google.auto.value.AutoValue;
import java.util.Set;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** A route, and the rate that a flow is expected to reach on it. */
@AutoValue
public abstract class Choice {
    public abstract Route route();

    public abstract double expectedBps();

    public static Choice of(Route route, double expectedBps) {
        return new AutoValue_Choice(route, expectedBps);
    }

    /** Expects the available bandwidth of the route's narrowest link, access links included. */
    public static Choice narrowest(Route route, Set<Direction> directions, LoadModel load) {
        return of(route, directions.stream().flatMap(direction -> load.along(route, direction).stream())
                .mapToDouble(LinkLoad::availableBps).min().orElseThrow());
    }
}
