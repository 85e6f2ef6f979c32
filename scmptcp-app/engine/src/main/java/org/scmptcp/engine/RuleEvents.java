package org.scmptcp.engine;

import java.util.Objects;

/** Takes the dataplane's word about a rule set to whoever asked for the set. */
final class RuleEvents {
    private final RuleBook ruleBook;
    private final Pinner pinner;
    private final Mover mover;
    private final Taps taps;
    private final Connections connections;

    RuleEvents(RuleBook ruleBook, Pinner pinner, Mover mover, Taps taps, Connections connections) {
        this.ruleBook = ruleBook;
        this.pinner = pinner;
        this.mover = mover;
        this.taps = taps;
        this.connections = connections;
    }

    void installed(long id) {
        ruleBook.flowOf(id).ifPresent(flow -> {
            pinner.installed(flow, id);
            mover.installed(flow, id);
            connections.confirmed(flow);
        });
    }

    void failed(long id) {
        ruleBook.flowOf(id).ifPresent(flow -> {
            if (Objects.equals(flow.pin.tap, id)) {
                taps.failed(flow);
            } else if (!mover.failed(flow, id)) {
                pinner.fail(flow);
            }
        });
    }

    void removed(long id) {
        ruleBook.removed(id).ifPresent(flow -> mover.removed(flow, id));
    }
}
