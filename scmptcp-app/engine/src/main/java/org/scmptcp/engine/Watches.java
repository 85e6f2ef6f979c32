package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;

/**
 * Lets a handshake run ahead of a distant controller.
 *
 * <p>Normally the SYN waits for its rules, and the SYN/ACK comes through the controller: three round trips of the
 * control channel. A watched flow's SYN leaves at once, and its two edge switches forward the rest themselves and send
 * the controller copies, until the ingress rules override them. That leaves one round trip, but no SYN/ACK to put a
 * command in.
 */
final class Watches {
    /** Below this one-way delay, the wait costs less than the extra rules and a signed command do. */
    static final int MIN_CONTROL_DELAY_MS = 25;

    private final Context context;
    private final RuleBook ruleBook;

    Watches(Context context, RuleBook ruleBook) {
        this.context = context;
        this.ruleBook = ruleBook;
    }

    /** For a new flow that has no rules yet, so that all its others get a higher level. */
    void begin(Flow flow) {
        int level = ruleBook.nextLevel(flow.ends.tuple());
        if (context.setting(Settings.CONTROL_DELAY_MS) >= MIN_CONTROL_DELAY_MS && level < Rule.MAX_LEVEL
                && Stream.of(Direction.values()).map(flow.route::toward)
                        .noneMatch(context.shortestPaths()::mayCircle)) {
            flow.watched = true;
            flow.pin.watch = ruleBook.install(flow, Stream.of(Direction.values())
                    .map(direction -> flow.rules(direction).findFirst().orElseThrow().copying(level))
                    .collect(toList()));
        }
    }

    void installed(Flow flow, long ruleSetId) {
        Pin pin = flow.pin;
        // Until now a packet may have been intercepted, so each was sent on. TCP does not mind a few twice.
        if (Objects.equals(pin.watch, ruleSetId)) {
            pin.copiesUntilMs = Maps.toMap(List.of(Direction.values()), direction -> Long.MAX_VALUE);
        }
        if (pin.watch != null && pin.isComplete()) {
            ruleBook.remove(pin.watch);
            pin.watch = null;
        }
    }
}
