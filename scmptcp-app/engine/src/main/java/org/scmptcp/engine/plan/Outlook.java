package org.scmptcp.engine.plan;

import com.google.auto.value.AutoValue;
import java.util.Map;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;

/** What the plan says, at one moment, of the links that are up. */
@AutoValue
public abstract class Outlook {
    public static final Outlook NONE = of(Map.of(), Map.of(), Map.of(), Map.of(), Map.of());

    /** The links that new routes are to avoid, each from its lower port, with their ends. */
    public abstract Map<Link, Long> waning();

    /** The same for those that flows must leave, since they are about to end or are not planned to be up. */
    public abstract Map<Link, Long> leaving();

    public abstract Map<Port, Double> capacityBps();

    /** What host ports receive. */
    public abstract Map<Port, Double> upBps();

    /** By link, from its lower port. */
    public abstract Map<Link, Double> delayMs();

    public static Outlook of(Map<Link, Long> waning, Map<Link, Long> leaving, Map<Port, Double> capacityBps,
            Map<Port, Double> upBps, Map<Link, Double> delayMs) {
        return new AutoValue_Outlook(waning, leaving, capacityBps, upBps, delayMs);
    }

    public final boolean differsBeyondDelays(Outlook other) {
        return !waning().equals(other.waning()) || !leaving().equals(other.leaving())
                || !capacityBps().equals(other.capacityBps()) || !upBps().equals(other.upBps());
    }
}
