package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;

/** One MPTCP connection. */
@AutoValue
public abstract class ConnectionInfo {
    public abstract String id();

    /** The MPTCP version: 0 or 1. */
    public abstract int version();

    /** The token in the server's joins, once the client's key has been seen. */
    public abstract Optional<Integer> clientToken();

    /** The token in the client's joins, once the server's key has been seen. */
    public abstract Optional<Integer> serverToken();

    /** The limit that the client announced. A client that announces none is sent no commands. */
    public abstract Optional<Integer> maxSubflows();

    /** In the order of their opening. */
    public abstract List<SubflowInfo> subflows();

    /** Since it was first seen. */
    public abstract long ageMs();

    /** The id of the node that steers it, which is the cluster's leader. */
    public abstract String owner();

    /** The sum of its subflows' rates, once any has been measured. */
    public Optional<Double> rateBps() {
        return subflows().stream().flatMap(subflow -> subflow.rateBps().stream()).reduce(Double::sum);
    }

    /** The delay of its slowest subflow's path, one way. */
    public double delayMs() {
        return subflows().stream().mapToDouble(SubflowInfo::delayMs).max().orElse(0);
    }

    /** The name of its {@link TrafficClass}, which all its subflows share, unless none matches. */
    public Optional<String> trafficClass() {
        return subflows().stream().findFirst().flatMap(SubflowInfo::trafficClass);
    }

    /** Tells whether an operator has pinned any of its subflows. */
    public boolean pinned() {
        return subflows().stream().anyMatch(SubflowInfo::pinned);
    }

    public static ConnectionInfo of(String id, int version, Optional<Integer> clientToken,
            Optional<Integer> serverToken, Optional<Integer> maxSubflows, List<SubflowInfo> subflows) {
        return of(id, version, clientToken, serverToken, maxSubflows, subflows, 0);
    }

    public static ConnectionInfo of(String id, int version, Optional<Integer> clientToken,
            Optional<Integer> serverToken, Optional<Integer> maxSubflows, List<SubflowInfo> subflows, long ageMs) {
        return of(id, version, clientToken, serverToken, maxSubflows, subflows, ageMs, "");
    }

    public static ConnectionInfo of(String id, int version, Optional<Integer> clientToken,
            Optional<Integer> serverToken, Optional<Integer> maxSubflows, List<SubflowInfo> subflows, long ageMs,
            String owner) {
        return new AutoValue_ConnectionInfo(
                id, version, clientToken, serverToken, maxSubflows, List.copyOf(subflows), ageMs, owner);
    }
}
