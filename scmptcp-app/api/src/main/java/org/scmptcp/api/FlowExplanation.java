package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;

/**
 * Why one flow goes the way it does.
 *
 * <p>The decision and the moves were recorded at their time. The present path and the alternatives are computed now,
 * since keeping what each handshake rejected would slow it.
 */
@AutoValue
public abstract class FlowExplanation {
    public abstract FlowId flow();

    /** Empty for plain TCP and UDP. */
    public abstract Optional<String> connectionId();

    /** A sentence or two for people. */
    public abstract String summary();

    /** One word for why it is no subflow, if so. {@code docs/reference.md} lists them. */
    public abstract Optional<String> plainCause();

    /** The name of its {@link TrafficClass}, unless none matches. */
    public abstract Optional<String> trafficClass();

    /** The choice of its present path. Empty while it has no rules of its own. */
    public abstract Optional<PathDecision> decision();

    /** Its last few paths, oldest first, ending in the present one. */
    public abstract List<PathDecision> history();

    public abstract Optional<PathOption> current();

    /** The plain shortest path, unless it is the present one, and a few others. */
    public abstract List<PathOption> alternatives();

    public static Builder builder() {
        return new AutoValue_FlowExplanation.Builder().history(List.of()).alternatives(List.of());
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder flow(FlowId flow);

        public abstract Builder connectionId(Optional<String> connectionId);

        public abstract Builder summary(String summary);

        public abstract Builder plainCause(Optional<String> plainCause);

        public abstract Builder trafficClass(Optional<String> name);

        public abstract Builder decision(Optional<PathDecision> decision);

        public abstract Builder history(List<PathDecision> history);

        public abstract Builder current(Optional<PathOption> current);

        public abstract Builder alternatives(List<PathOption> alternatives);

        public abstract FlowExplanation build();
    }
}
