package org.scmptcp.app.runtime;

import org.scmptcp.engine.operate.Words;

/** What is counted round the engine. */
public enum RuntimeCounter {
    QUEUE_LIMIT("Packets and counter readings that were dropped, since 16,384 of their kind were waiting"),
    INTERNAL_ERROR("Faults of the application's own, which are also logged");

    private final String meaning;

    RuntimeCounter(String meaning) {
        this.meaning = meaning;
    }

    /** What is counted, for the manual. */
    public String meaning() {
        return meaning;
    }

    /** The name that operators see. */
    public String label() {
        return Words.label(this);
    }
}
