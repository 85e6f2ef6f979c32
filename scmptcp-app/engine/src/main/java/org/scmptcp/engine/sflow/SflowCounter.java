package org.scmptcp.engine.sflow;

import com.google.common.base.CaseFormat;

/** What the collector counts. {@code docs/sflow.md} explains each. */
public enum SflowCounter {
    DATAGRAMS,
    MALFORMED,
    UNKNOWN_AGENT,
    WRONG_SOURCE,
    UNKNOWN_PORT,
    STALE,
    RESTARTS,
    PORT_LIMIT;

    /** The name that operators see. */
    public String label() {
        return "sflow" + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name());
    }
}
