package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** An MPTCP flow that sFlow's samples show. */
@AutoValue
public abstract class ObservedFlow {
    public abstract FlowId flow();

    /** An estimate, of both directions together. */
    public abstract double rateBps();

    /** How many samples the estimate rests on. */
    public abstract int samples();

    /** The server's token of its connection, if a packet of its handshake happened to be sampled. */
    public abstract Optional<Integer> token();

    public static ObservedFlow of(FlowId flow, double rateBps, int samples, Optional<Integer> token) {
        return new AutoValue_ObservedFlow(flow, rateBps, samples, token);
    }
}
