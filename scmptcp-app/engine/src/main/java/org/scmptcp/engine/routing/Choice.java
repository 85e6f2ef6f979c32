package org.scmptcp.engine.routing;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.topology.Route;

/** A route, and the rate that a flow is expected to reach on it. */
@AutoValue
public abstract class Choice {
    public abstract Route route();

    public abstract double expectedBps();

    public static Choice of(Route route, double expectedBps) {
        return new AutoValue_Choice(route, expectedBps);
    }
}
