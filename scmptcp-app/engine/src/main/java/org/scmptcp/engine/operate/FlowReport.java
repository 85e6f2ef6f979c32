package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** Why a flow goes the way it does. */
@AutoValue
public abstract class FlowReport {
    public abstract Tuple tuple();

    public abstract Optional<String> connectionId();

    public abstract String summary();

    public abstract Optional<PlainCause> plainCause();

    /** As recorded at their time, oldest first. */
    public abstract List<RouteChange> changes();

    /** Empty while the flow has no rules. */
    public abstract Optional<Candidate> current();

    public abstract List<Candidate> alternatives();

    public static FlowReport of(Tuple tuple, Optional<String> connectionId, String summary,
            Optional<PlainCause> plainCause, List<RouteChange> changes, Optional<Candidate> current,
            List<Candidate> alternatives) {
        return new AutoValue_FlowReport(tuple, connectionId, summary, plainCause, List.copyOf(changes), current,
                List.copyOf(alternatives));
    }

    /** A route as it looks to the flow now. */
    @AutoValue
    public abstract static class Candidate {
        public abstract Route route();

        public abstract double delayMs();

        public abstract double availableBps();

        public abstract LinkName limitingLink();

        /** Tells whether it is the route of the plain rules. */
        public abstract boolean shortest();

        public abstract String reason();

        public static Candidate of(Route route, double delayMs, double availableBps, LinkName limitingLink,
                boolean shortest, String reason) {
            return new AutoValue_FlowReport_Candidate(route, delayMs, availableBps, limitingLink, shortest, reason);
        }
    }
}
