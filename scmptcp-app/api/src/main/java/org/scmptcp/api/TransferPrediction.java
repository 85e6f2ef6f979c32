package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onosproject.net.DeviceId;

/** What would become of one transfer: an MPTCP connection, or a steered flow that belongs to none. */
@AutoValue
public abstract class TransferPrediction {
    /** From the worst. */
    public enum Effect {
        /** No path would join its hosts. */
        CUT_OFF,
        /** It has no other way, so a subflow would stay on what is drained. */
        STUCK,
        /** Its subflows would take other paths, or it would have more or fewer of them. */
        MOVED,
        /** It would keep its paths. */
        STAYS
    }

    public abstract Optional<String> connectionId();

    /** Its oldest subflow, from the client. */
    public abstract FlowId flow();

    /** The host's name, or else its address. This is anybody's text: never treat it as markup. */
    public abstract String client();

    public abstract String server();

    public abstract Effect effect();

    /** Of both directions together. */
    public abstract double rateBps();

    public abstract double predictedBps();

    /** One for each subflow, from the client. */
    public abstract List<List<DeviceId>> paths();

    public abstract List<List<DeviceId>> predictedPaths();

    public static Builder builder() {
        return new AutoValue_TransferPrediction.Builder();
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder connectionId(Optional<String> id);

        public abstract Builder flow(FlowId flow);

        public abstract Builder client(String name);

        public abstract Builder server(String name);

        public abstract Builder effect(Effect effect);

        public abstract Builder rateBps(double bps);

        public abstract Builder predictedBps(double bps);

        public abstract Builder paths(List<List<DeviceId>> paths);

        public abstract Builder predictedPaths(List<List<DeviceId>> paths);

        public abstract TransferPrediction build();
    }
}
