package org.scmptcp.engine.routing;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.topology.Route;

/** A route, and the rate that a flow is expected to reach on it. */
@AutoValue
public abstract class Choice {
    public abstract Route route();

    public abstract double expectedBps();

    /** Tells whether a built-in policy chose it in place of the plug-in that the setting names. */
    public abstract boolean byStandIn();

    Choice asStandIns() {
        return new AutoValue_Choice(route(), expectedBps(), true);
    }

    public static Choice of(Route route, double expectedBps) {
        return new AutoValue_Choice(route, expectedBps, false);
    }
}
