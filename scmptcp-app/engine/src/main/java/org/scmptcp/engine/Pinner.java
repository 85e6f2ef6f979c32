package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/**
 * Pins flows to their routes.
 *
 * <p>OpenFlow rules in ONOS cannot match TCP flags, so a flow is invisible once its two ingress rules are in. The
 * transit rules therefore go first, and the ingress rules after the handshake. In between, each packet is released
 * onto its first link: handing it to the far edge would give TCP a false round-trip time.
 */
final class Pinner {
    static final long MAX_INSTALL_MS = 10_000;
    private static final int MAX_HELD_PER_FLOW = 64;
    private static final int MAX_HELD = 8192;
    private static final int MAX_RULE_SETS_PER_FLOW = 8;
    /** A SYN is repeated after one second, so well before that it takes the plain route. */
    private static final long MAX_HOLD_MS = 600;

    private final Context context;
    private final FlowTable flows;
    private final RuleBook ruleBook;
    private final PlainForwarder plain;
    private final Set<Flow> installing = new LinkedHashSet<>();
    private int held;

    Pinner(Context context, FlowTable flows, RuleBook ruleBook, PlainForwarder plain) {
        this.context = context;
        this.flows = flows;
        this.ruleBook = ruleBook;
        this.plain = plain;
    }

    void installTransit(Flow flow) {
        installTransit(flow, ruleBook.nextLevel(flow.ends.tuple()));
    }

    /** For a flow that may have rules at the given level of which the dataplane knows nothing. These replace them. */
    void installTransit(Flow flow, int leastLevel) {
        flow.pin.level = Math.max(leastLevel, ruleBook.aboveKnown(flow.ends.tuple()));
        installMissing(flow);
    }

    void installIngress(Flow flow) {
        flow.pin.ingressWanted = true;
        installMissing(flow);
    }

    private void installMissing(Flow flow) {
        Pin pin = flow.pin;
        if (pin.awaited != null || pin.failedAtMs != null || pin.isSwitching()) {
            return;
        }
        boolean withIngress = pin.transitReady && pin.ingressWanted;
        List<Rule> missing = flow.rules().stream().filter(rule -> (withIngress || !rule.ingress()) && !pin.has(rule))
                .collect(toList());
        if (missing.isEmpty()) {
            pin.transitReady = true;
            if (!withIngress && pin.ingressWanted) {
                installMissing(flow);
            }
        } else if (pin.level > Rule.MAX_LEVEL || pin.ruleSets().size() >= MAX_RULE_SETS_PER_FLOW) {
            fail(flow);
        } else {
            pin.awaited = ruleBook.install(flow, missing);
            pin.awaitedSinceMs = context.nowMs();
            installing.add(flow);
        }
    }

    void forward(Flow flow, Direction direction, byte[] frame, long dstMac) {
        Pin pin = flow.pin;
        flows.learnDstMac(flow, direction, dstMac);
        if (pin.transitReady || pin.failedAtMs != null || pin.watch != null || isSlow(pin) && pin.held.isEmpty()) {
            send(flow, direction, frame);
        } else if (pin.held.size() < MAX_HELD_PER_FLOW && held < MAX_HELD) {
            pin.hold(direction, frame);
            held++;
        } else {
            context.count(Counter.HOLD_LIMIT);
            releaseHeld(flow);
            send(flow, direction, frame);
        }
    }

    void installed(Flow flow, long ruleSetId) {
        if (Objects.equals(flow.pin.awaited, ruleSetId)) {
            flow.pin.awaited = null;
            flow.pin.transitReady = true;
            installing.remove(flow);
            releaseHeld(flow);
            installMissing(flow);
        }
    }

    void tick() {
        for (Flow flow : new ArrayList<>(installing)) {
            if (context.nowMs() - flow.pin.awaitedSinceMs >= MAX_INSTALL_MS) {
                fail(flow);
            } else if (isSlow(flow.pin) && !flow.pin.held.isEmpty()) {
                context.count(Counter.INSTALL_SLOW);
                releaseHeld(flow);
            }
        }
    }

    /** Removes the flow's rules. What was held takes the plain route. */
    void remove(Flow flow) {
        flow.pin.awaited = null;
        flow.pin.transitReady = false;
        flow.pin.move = null;
        flow.pin.tap = null;
        flow.pin.watch = null;
        flow.pin.copiesUntilMs = ImmutableMap.of();
        installing.remove(flow);
        releaseHeld(flow);
        flow.pin.ruleSets().forEach(set -> ruleBook.remove(set.id));
    }

    void fail(Flow flow) {
        context.count(Counter.INSTALL_FAILED);
        flow.pin.failedAtMs = context.nowMs();
        remove(flow);
    }

    private boolean isSlow(Pin pin) {
        return context.nowMs() - pin.awaitedSinceMs >= MAX_HOLD_MS;
    }

    private void releaseHeld(Flow flow) {
        flow.pin.held.forEach(entry -> send(flow, entry.getKey(), entry.getValue()));
        held -= flow.pin.held.size();
        flow.pin.held = List.of();
    }

    private void send(Flow flow, Direction direction, byte[] frame) {
        Route route = flow.route.toward(direction);
        // The first rule on the way must match the frame, or the next switch might have to send it straight back.
        boolean pinned = flow.pin.transitReady && flow.rules(direction).skip(1).limit(1).allMatch(flow.pin::has);
        if (pinned) {
            context.send(route.outPort(0), frame);
        } else if (context.shortestPaths().mayCircle(route) && ruleBook.aboveKnown(flow.ends.tuple()) > 0) {
            // Some of its rules may be in, and catch it on the plain route again and again.
            context.send(route.target(), frame);
        } else {
            plain.forward(route.source(), route.target(), frame);
        }
    }
}
