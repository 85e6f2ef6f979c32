package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** Why a flow goes the way it does. */
@AutoValue
public abstract class FlowReport {
    public abstract Tuple tuple();

    public abstract Optional<String> connectionId();

    public abstract String summary();

    public abstract Optional<PlainCause> plainCause();

    public abstract TrafficClass trafficClass();

    /** As recorded at their time, oldest first. */
    public abstract List<RouteChange> changes();

    /** Empty while the flow has no rules. */
    public abstract Optional<Candidate> current();

    public abstract List<Candidate> alternatives();

    public static FlowReport of(Tuple tuple, Optional<String> connectionId, String summary,
            Optional<PlainCause> plainCause, List<RouteChange> changes, Optional<Candidate> current,
            List<Candidate> alternatives) {
        return new AutoValue_FlowReport(tuple, connectionId, summary, plainCause, TrafficClass.DEFAULT,
                List.copyOf(changes), current, List.copyOf(alternatives));
    }

    /** The same for a flow of a class, which its summary then names. */
    public FlowReport in(TrafficClass given) {
        String words = given.label().map(name -> " Its class is " + name + " (" + given.treatment() + ").").orElse("");
        return new AutoValue_FlowReport(
                tuple(), connectionId(), summary() + words, plainCause(), given, changes(), current(), alternatives());
    }

    /** A route as it looks to the flow now. */
    @AutoValue
    public abstract static class Candidate {
        public abstract Route route();

        public abstract double delayMs();

        public abstract double availableBps();

        public abstract LinkName limitingLink();

        /** In utility for each Mbit/s. Only {@code utility} sets prices. */
        public abstract Optional<Double> price();

        /** Tells whether it is the route of the plain rules. */
        public abstract boolean shortest();

        public abstract String reason();

        public static Candidate of(Route route, double delayMs, double availableBps, LinkName limitingLink,
                Optional<Double> price, boolean shortest, String reason) {
            return new AutoValue_FlowReport_Candidate(route, delayMs, availableBps, limitingLink, price, shortest,
                    reason);
        }
    }
}
