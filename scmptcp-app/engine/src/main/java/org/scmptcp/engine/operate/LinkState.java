package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.engine.load.PortReading;

/** The load on one direction of a link, as it was last measured. */
@AutoValue
public abstract class LinkState {
    public abstract LinkName name();

    public abstract double capacityBps();

    public abstract double delayMs();

    public abstract double rateBps();

    public abstract double loss();

    public abstract int flows();

    /** For how long it has been a bottleneck, or -1. */
    public abstract long congestedForMs();

    public abstract Optional<PortReading.Source> source();

    public abstract long ageMs();

    public abstract boolean drained();

    public static Builder builder() {
        return new AutoValue_LinkState.Builder();
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder name(LinkName name);

        public abstract Builder capacityBps(double capacityBps);

        public abstract Builder delayMs(double delayMs);

        public abstract Builder rateBps(double rateBps);

        public abstract Builder loss(double loss);

        public abstract Builder flows(int flows);

        public abstract Builder congestedForMs(long congestedForMs);

        public abstract Builder source(Optional<PortReading.Source> source);

        public abstract Builder ageMs(long ageMs);

        public abstract Builder drained(boolean drained);

        public abstract LinkState build();
    }
}
