package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;

/** Why a connection, or one flow, goes the way it does. */
@AutoValue
public abstract class Explanation {
    public abstract Optional<String> connectionId();

    /** A sentence or two for people. */
    public abstract String summary();

    /** One for each subflow, or the one that was asked about. */
    public abstract List<FlowExplanation> flows();

    public static Explanation of(Optional<String> connectionId, String summary, List<FlowExplanation> flows) {
        return new AutoValue_Explanation(connectionId, summary, List.copyOf(flows));
    }
}
