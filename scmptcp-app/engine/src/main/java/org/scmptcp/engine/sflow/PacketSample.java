package org.scmptcp.engine.sflow;

import com.google.auto.value.AutoValue;

/** One flow sample. */
@AutoValue
public abstract class PacketSample {
    /** Stands for an interface that is unknown, the switch itself, or several; also for a dropped packet's exit. */
    public static final long NO_INTERFACE = 0;

    /** One packet in this many is sampled. */
    public abstract long samplingRate();

    public abstract long inIfIndex();

    public abstract long outIfIndex();

    /** The whole packet's length, or 0 if the sample holds no header. */
    public abstract long frameBytes();

    /**
     * The packet's start as an Ethernet frame, or nothing if the sample holds no header that we can read.
     * A header that was sampled from IP onward has an Ethernet header without addresses before it.
     */
    @SuppressWarnings("mutable")
    public abstract byte[] header();

    static PacketSample of(long samplingRate, long inIfIndex, long outIfIndex, long frameBytes, byte[] header) {
        return new AutoValue_PacketSample(samplingRate, inIfIndex, outIfIndex, frameBytes, header);
    }
}
