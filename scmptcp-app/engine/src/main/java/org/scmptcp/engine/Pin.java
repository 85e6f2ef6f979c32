package org.scmptcp.engine;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;

/** The state of one flow's rules. {@link Pinner}, {@link Mover} and {@link Taps} drive it. */
final class Pin {
    /** After a failure, the flow is left on its plain route for this long. */
    static final long RETRY_MS = 5000;

    int level;
    /** The rule set that is being installed, or null. */
    Long awaited;
    long awaitedSinceMs;
    /** Tells whether the first rules are all in. */
    boolean installed;
    Long failedAtMs;
    /** The change of route that is under way, or null. */
    Move move;
    /** The rule set that copies packets to the controller, or null. */
    Long tap;
    long tapFailedAtMs = Long.MIN_VALUE;

    private List<RuleSet> ruleSets = List.of();
    private long forwardMac;
    private long reverseMac;

    Pin(Ends ends) {
        forwardMac = ends.dstMac();
        reverseMac = ends.srcMac();
    }

    long dstMac(Direction direction) {
        return direction == Direction.FORWARD ? forwardMac : reverseMac;
    }

    /** Once the flow is in the {@link FlowTable}, only that may call it, since it finds flows by these addresses. */
    void setDstMac(Direction direction, long mac) {
        if (direction == Direction.FORWARD) {
            forwardMac = mac;
        } else {
            reverseMac = mac;
        }
    }

    /** The sets that were asked for and not yet given up, oldest first. The list does not change. */
    List<RuleSet> ruleSets() {
        return ruleSets;
    }

    void add(RuleSet set) {
        ruleSets = Stream.concat(ruleSets.stream(), Stream.of(set)).collect(Collectors.toUnmodifiableList());
    }

    void remove(RuleSet set) {
        ruleSets = ruleSets.stream().filter(other -> other != set).collect(Collectors.toUnmodifiableList());
    }

    /** Tells whether a direction's traffic now passes this ingress rule, and not a later one. */
    boolean isCounting(Direction direction, Rule rule) {
        return rule.level() == level && rule.dstMac() == dstMac(direction);
    }

    /** Tells whether the present route's rules are all in, and carry all the flow's packets. */
    boolean isComplete() {
        return installed && !isSwitching();
    }

    boolean isSwitching() {
        return move != null && move.stage != Move.Stage.DRAINING;
    }

    boolean mayRetry(long nowMs) {
        return failedAtMs != null && nowMs - failedAtMs >= RETRY_MS;
    }
}
