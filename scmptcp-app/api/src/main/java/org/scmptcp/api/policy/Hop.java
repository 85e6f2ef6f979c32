package org.scmptcp.api.policy;

import com.google.auto.value.AutoValue;

/**
 * A link from one switch to another, as the flow of one {@link PolicyRequest} would meet it. The load is that of the
 * direction in which the flow carries data, or of the worse one if it may use both. Rates are in bits a second.
 */
@AutoValue
public abstract class Hop {
    /** A switch's id, such as {@code of:0000000000000001}. */
    public abstract String from();

    public abstract long fromPort();

    public abstract String to();

    public abstract long toPort();

    /** One way, without queues. */
    public abstract double delayMs();

    public abstract double capacityBps();

    /** The capacity that no other flow uses, or is expected to. */
    public abstract double spareBps();

    /** What the flow could get, if the other TCP flows gave way to a fair share. */
    public abstract double availableBps();

    /** Tells whether the link is a bottleneck, perhaps by this flow's own doing. */
    public abstract boolean bottleneck();

    /** For a policy's own tests. A figure that is not set is 0 or false. */
    public static Builder builder(String from, long fromPort, String to, long toPort) {
        return new AutoValue_Hop.Builder().from(from).fromPort(fromPort).to(to).toPort(toPort)
                .delayMs(0).capacityBps(0).spareBps(0).availableBps(0).bottleneck(false);
    }

    /** Collects a hop's figures. */
    @AutoValue.Builder
    public abstract static class Builder {
        abstract Builder from(String value);

        abstract Builder fromPort(long value);

        abstract Builder to(String value);

        abstract Builder toPort(long value);

        public abstract Builder delayMs(double value);

        public abstract Builder capacityBps(double value);

        public abstract Builder spareBps(double value);

        public abstract Builder availableBps(double value);

        public abstract Builder bottleneck(boolean value);

        public abstract Hop build();
    }
}
