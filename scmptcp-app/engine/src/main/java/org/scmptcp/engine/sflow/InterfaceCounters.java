package org.scmptcp.engine.sflow;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** One generic interface record. Octets are unsigned 64-bit counters; the others have 32 bits. */
@AutoValue
public abstract class InterfaceCounters {
    /** The value of a counter that the agent does not keep, which it sends as all ones. */
    public static final long UNKNOWN = -1;

    /** Counts this interface's records. The agent starts it again when it resets the counters. */
    public abstract long sequence();

    public abstract long ifIndex();

    public abstract long inOctets();

    public abstract long outOctets();

    public abstract long outUnicastPackets();

    public abstract long outMulticastPackets();

    public abstract long outBroadcastPackets();

    public abstract long outDiscards();

    public abstract Optional<OpenFlowPort> openFlowPort();

    static Builder builder() {
        return new AutoValue_InterfaceCounters.Builder();
    }

    @AutoValue.Builder
    abstract static class Builder {
        abstract Builder sequence(long value);

        abstract Builder ifIndex(long value);

        abstract Builder inOctets(long value);

        abstract Builder outOctets(long value);

        abstract Builder outUnicastPackets(long value);

        abstract Builder outMulticastPackets(long value);

        abstract Builder outBroadcastPackets(long value);

        abstract Builder outDiscards(long value);

        abstract Builder openFlowPort(Optional<OpenFlowPort> value);

        abstract InterfaceCounters build();
    }
}
