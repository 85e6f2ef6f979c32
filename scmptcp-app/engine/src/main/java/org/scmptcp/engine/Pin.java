package org.scmptcp.engine;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;

/** The state of one flow's rules. {@link Pinner}, {@link Mover} and {@link Taps} drive it. */
final class Pin {
    /** After a failure, the flow is left on its plain route for this long. */
    static final long RETRY_MS = 5000;

    /** The rules that were asked for and not yet given up, by rule set. */
    final Map<Long, List<Rule>> ruleSets = new LinkedHashMap<>();
    /** Frames that wait for the transit rules, in order. */
    final Deque<Map.Entry<Direction, byte[]>> held = new ArrayDeque<>(1);
    int level;
    /** The rule set that is being installed, or null. */
    Long awaited;
    long awaitedSinceMs;
    boolean transitReady;
    boolean ingressWanted;
    Long failedAtMs;
    /** The change of route that is under way, or null. */
    Move move;
    /** The rule set that copies packets to the controller, or null. */
    Long tap;
    long tapFailedAtMs = Long.MIN_VALUE;
    /** Until when a direction's packets that reach the controller are copies. */
    final Map<Direction, Long> copiesUntilMs = new EnumMap<>(Direction.class);

    private final Map<Direction, Long> dstMacs = new EnumMap<>(Direction.class);

    Pin(Ends ends) {
        dstMacs.put(Direction.FORWARD, ends.dstMac());
        dstMacs.put(Direction.REVERSE, ends.srcMac());
    }

    long dstMac(Direction direction) {
        return dstMacs.get(direction);
    }

    /** Replies need not go to the address that the SYN came from, so each direction's is learned. */
    void learnDstMac(Direction direction, long mac) {
        dstMacs.put(direction, mac);
    }

    boolean has(Rule rule) {
        return ruleSets.values().stream().anyMatch(rules -> rules.contains(rule));
    }

    /** Tells whether a direction's traffic now passes this ingress rule, and not a later one. */
    boolean isCounting(Direction direction, Rule rule) {
        return rule.level() == level && rule.dstMac() == dstMac(direction);
    }

    /** Tells whether the present route's rules are all in, and carry all the flow's packets. */
    boolean isComplete() {
        return transitReady && ingressWanted && awaited == null && !isSwitching();
    }

    boolean isSwitching() {
        return move != null && move.stage != Move.Stage.DRAINING;
    }

    boolean mayRetry(long nowMs) {
        return failedAtMs != null && nowMs - failedAtMs >= RETRY_MS;
    }
}
