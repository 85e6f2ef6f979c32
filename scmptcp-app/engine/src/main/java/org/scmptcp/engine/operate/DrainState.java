package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** Where a drain stands. */
@AutoValue
public abstract class DrainState {
    /** Flows are leaving, nothing needs it, or what is left has no other way. */
    public enum Stage { DRAINING, EMPTY, BLOCKED }

    public abstract Drain drain();

    /** Those that still have rules there. */
    public abstract int flows();

    /** Those of them that have no other way. */
    public abstract int stuckFlows();

    /** The stations that would be cut off without it. */
    public abstract int dependentHosts();

    public abstract double rateBps();

    /** Why traffic that has no rules of its own may still be there. */
    abstract Optional<String> holdUp();

    /** The same, but {@code DRAINING} for the given reason where it would be {@code EMPTY}. */
    public DrainState heldUp(String reason) {
        return stage() != Stage.EMPTY ? this : new AutoValue_DrainState(
                drain(), flows(), stuckFlows(), dependentHosts(), rateBps(), Optional.of(reason));
    }

    public Stage stage() {
        return flows() > stuckFlows() || holdUp().isPresent() ? Stage.DRAINING
                : flows() + dependentHosts() > 0 ? Stage.BLOCKED : Stage.EMPTY;
    }

    public String detail() {
        if (stage() == Stage.BLOCKED) {
            return "It is the only way for " + Words.count(dependentHosts(), "host") + " and "
                    + Words.count(stuckFlows(), "flow") + ", so it stays in use for them.";
        }
        return stage() == Stage.EMPTY ? "It is empty, and may be switched off."
                : holdUp().orElse("Waiting for " + Words.count(flows() - stuckFlows(), "flow") + " to leave.");
    }

    public static DrainState of(Drain drain, int flows, int stuckFlows, int dependentHosts, double rateBps) {
        return new AutoValue_DrainState(drain, flows, stuckFlows, dependentHosts, rateBps, Optional.empty());
    }
}
