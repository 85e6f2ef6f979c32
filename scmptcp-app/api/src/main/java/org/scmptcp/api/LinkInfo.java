package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.onosproject.net.ConnectPoint;

/** The load on one direction of a link, as it was last measured. */
@AutoValue
public abstract class LinkInfo {
    /** Where a measurement came from. */
    public enum Source { OPENFLOW, SFLOW }

    /** What a link joins. Both the source and the destination of an access link are the switch's port. */
    public enum Kind { BETWEEN_SWITCHES, FROM_HOST, TO_HOST }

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

    public abstract Kind kind();

    /** As configured, or 0. */
    public abstract double delayMs();

    /** False if the port's speed stands in for the capacity. */
    public abstract boolean capacityConfigured();

    /** Tells whether it, or a switch at its end, is drained. */
    public abstract boolean drained();

    /** {@code SWITCH/PORT-SWITCH/PORT}, as in ONOS's network configuration, with {@code host} for a host's end. */
    public String id() {
        return (kind() == Kind.FROM_HOST ? "host" : src()) + "-" + (kind() == Kind.TO_HOST ? "host" : dst());
    }

    public static Builder builder() {
        return new AutoValue_LinkInfo.Builder().kind(Kind.BETWEEN_SWITCHES).delayMs(0).capacityConfigured(false)
                .drained(false);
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

        public abstract Builder kind(Kind kind);

        public abstract Builder delayMs(double ms);

        public abstract Builder capacityConfigured(boolean configured);

        public abstract Builder drained(boolean drained);

        public abstract LinkInfo build();
    }
}
