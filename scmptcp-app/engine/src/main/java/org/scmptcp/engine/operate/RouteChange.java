package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.settings.PolicyName;
import org.scmptcp.engine.topology.Route;

/** One choice of a route for a flow, with what was known then. */
@AutoValue
public abstract class RouteChange {
    /** Who chose, or why. */
    public enum Cause {
        OPENED("Chosen by %s when the flow opened"),
        RESUMED("Chosen by %s when the flow was met in mid-stream"),
        MET("Left on the plain route, where it was met, since a move may reorder it"),
        POLICY("Moved by %s for a predicted gain"),
        OPERATOR("Moved by an operator"),
        REPAIR("Chosen by %s after the path broke or a host moved"),
        DRAIN("Chosen by %s to leave a drained link or switch"),
        HANDOVER("Chosen by %s to leave a link that the contact plan ends"),
        PIN("Placed on the path that an operator pinned"),
        CLASS("Moved to a quicker path, since its class asks for low delay"),
        UNDONE("Put back, since the rules of a move failed"),
        RECOVERED("Kept from before the controller's restart or failover");

        private final String wording;

        Cause(String wording) {
            this.wording = wording;
        }
    }

    public abstract long atMs();

    public abstract Cause cause();

    /** The one in force, whether or not it chose, unless a built-in one stood in for it. */
    public abstract PolicyName policy();

    /** Tells whether the flow's class overruled that, and had it take the quickest path. */
    public abstract boolean lowDelay();

    public abstract Route route();

    public abstract double expectedBps();

    public abstract LinkName limitingLink();

    /** The cause in one word. For a policy's move, that is its name. */
    public String label() {
        return cause() == Cause.POLICY ? policy().toString() : Words.label(cause());
    }

    public String reason() {
        String chooser = lowDelay() ? "its class's wish for low delay" : "the policy " + policy();
        return String.format(cause().wording, chooser) + ". It was expected to get "
                + Words.rate(expectedBps()) + ", limited by " + limitingLink() + ".";
    }

    public static RouteChange of(long atMs, Cause cause, PolicyName policy, boolean lowDelay, Route route,
            double expectedBps, LinkName limitingLink) {
        return new AutoValue_RouteChange(atMs, cause, policy, lowDelay, route, expectedBps, limitingLink);
    }
}
