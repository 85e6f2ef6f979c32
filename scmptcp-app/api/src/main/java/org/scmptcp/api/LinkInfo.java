package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.onosproject.net.ConnectPoint;

/** The load on one direction of a link between two switches, as it was last measured. */
@AutoValue
public abstract class LinkInfo {
    /** Where a measurement came from. */
    public enum Source { OPENFLOW, SFLOW }

    public abstract ConnectPoint src();

    public abstract ConnectPoint dst();

    public abstract double capacityBps();

    public abstract double rateBps();

    public double utilisation() {
        return rateBps() / capacityBps();
    }

    /** The share of the offered packets that were dropped. */
    public abstract double loss();

    /** The routed flows that carry data here, and the others that sFlow has seen. */
    public abstract int flows();

    public abstract boolean bottleneck();

    /** Empty until the first measurement, like its age. */
    public abstract Optional<Source> source();

    public abstract Optional<Long> ageMs();

    public static Builder builder() {
        return new AutoValue_LinkInfo.Builder();
    }

    /** Builds a link's load. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder src(ConnectPoint point);

        public abstract Builder dst(ConnectPoint point);

        public abstract Builder capacityBps(double bps);

        public abstract Builder rateBps(double bps);

        public abstract Builder loss(double share);

        public abstract Builder flows(int count);

        public abstract Builder bottleneck(boolean bottleneck);

        public abstract Builder source(Optional<Source> source);

        public abstract Builder ageMs(Optional<Long> ageMs);

        public abstract LinkInfo build();
    }
}
