package org.scmptcp.engine.sflow;

import com.google.common.base.CaseFormat;

/** What the collector counts. */
public enum SflowCounter {
    DATAGRAMS("Datagrams from known agents"),
    DUPLICATE("Further copies of a datagram, as when it is sent to several nodes of a cluster"),
    MALFORMED("Datagrams that are not valid sFlow version 5"),
    UNKNOWN_AGENT("Datagrams whose agent or sub-agent belongs to no connected switch"),
    WRONG_SOURCE("Datagrams that name a known agent but come from elsewhere"),
    UNKNOWN_PORT("Records and samples that name no port of the sender's switches"),
    STALE("Counter records that were duplicates, or were overtaken"),
    RESTARTS("Counter records that showed a restart of the agent or its counters, after which the port is measured "
            + "afresh"),
    PORT_LIMIT("Entries that were forgotten, since more than 65,536 ports report");

    private final String meaning;

    SflowCounter(String meaning) {
        this.meaning = meaning;
    }

    /** What is counted, for the manual. */
    public String meaning() {
        return meaning;
    }

    /** The name that operators see. */
    public String label() {
        return "sflow" + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name());
    }
}
