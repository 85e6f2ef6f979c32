package org.scmptcp.engine.sflow;

import com.google.auto.value.AutoValue;
import java.util.List;
import org.scmptcp.engine.wire.Address;

/** What we use of one sFlow datagram. */
@AutoValue
public abstract class Datagram {
    /** The address by which the agent names itself. It need not be the one that the datagram came from. */
    public abstract Address agent();

    public abstract long subAgent();

    /** Counts the sub-agent's datagrams, in 32 bits. */
    public abstract long sequence();

    /** The time since the agent started, in 32 bits: it wraps after 49.7 days. */
    public abstract long uptimeMs();

    public abstract List<InterfaceCounters> counters();

    public abstract List<PacketSample> flowSamples();

    static Datagram of(Address agent, long subAgent, long sequence, long uptimeMs,
            List<InterfaceCounters> counters, List<PacketSample> flowSamples) {
        return new AutoValue_Datagram(
                agent, subAgent, sequence, uptimeMs, List.copyOf(counters), List.copyOf(flowSamples));
    }
}
