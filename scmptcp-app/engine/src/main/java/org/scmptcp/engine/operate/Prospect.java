package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.topology.Route;

/** A route as it looks to one flow now. */
@AutoValue
public abstract class Prospect {
    public abstract Route route();

    public abstract double delayMs();

    public abstract double availableBps();

    public abstract LinkName limitingLink();

    /** Tells whether it is the route of the plain rules. */
    public abstract boolean shortest();

    public abstract String reason();

    public static Prospect of(Route route, double delayMs, double availableBps, LinkName limitingLink, boolean shortest,
            String reason) {
        return new AutoValue_Prospect(route, delayMs, availableBps, limitingLink, shortest, reason);
    }
}
