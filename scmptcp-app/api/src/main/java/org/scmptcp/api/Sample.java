package org.scmptcp.api;

import com.google.auto.value.AutoValue;

/** The totals at one moment. */
@AutoValue
public abstract class Sample {
    /** Since 1970. */
    public abstract long timeMs();

    /** All that hosts send into the network, by the ports' counters. */
    public abstract double rateBps();

    /**
     * The subflows' part of that, by their rules' counters or, in the mode {@code observe}, by sFlow's samples. It is
     * NaN if there are none to tell by.
     */
    public abstract double mptcpBps();

    /** Those that have a subflow with rules. */
    public abstract int connections();

    /** Those that have rules. */
    public abstract int subflows();

    /** The TCP flows that have rules, subflows or not. */
    public abstract int flows();

    public abstract int bottlenecks();

    public static Sample of(long timeMs, double rateBps, double mptcpBps, int connections, int subflows, int flows,
            int bottlenecks) {
        return new AutoValue_Sample(timeMs, rateBps, mptcpBps, connections, subflows, flows, bottlenecks);
    }
}
