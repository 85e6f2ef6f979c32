package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;

/** The totals at one moment. */
@AutoValue
public abstract class Totals {
    public abstract long atMs();

    /** What hosts send into the network. */
    public abstract double rateBps();

    public abstract double mptcpBps();

    public abstract int connections();

    public abstract int subflows();

    public abstract int flows();

    public abstract int bottlenecks();

    public static Totals of(long atMs, double rateBps, double mptcpBps, int connections, int subflows, int flows,
            int bottlenecks) {
        return new AutoValue_Totals(atMs, rateBps, mptcpBps, connections, subflows, flows, bottlenecks);
    }
}
