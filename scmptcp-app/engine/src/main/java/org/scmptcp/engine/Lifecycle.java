package org.scmptcp.engine;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;

/** Ends flows: when they are idle or reset. The controller sees no FIN, so counters and time decide. */
final class Lifecycle {
    private static final long SWEEP_MS = 100;
    /** So 100,000 flows are each looked at every 10 s, and those in their handshake far more often. */
    static final int FLOWS_PER_SWEEP = 1024;
    private static final long RESET_LINGER_MS = 1000;
    /** A refused subflow that still carries data after this long was kept by its host. */
    private static final long REFUSAL_MS = 10_000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Planner planner;
    private final Pinner pinner;
    private final Overload overload;
    /** The flows whose handshake may not be over. They take turns. */
    private final Deque<Flow> opening = new ArrayDeque<>();
    private FlowTable.Round round;
    private long sweptAtMs = Long.MIN_VALUE;

    Lifecycle(Context context, FlowTable flows, Connections connections, Planner planner, Pinner pinner,
            Overload overload) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.planner = planner;
        this.pinner = pinner;
        this.overload = overload;
        round = flows.round();
    }

    /** Beyond the limit, the round through all flows finds it. */
    void began(Flow flow) {
        if (opening.size() < context.setting(Settings.MAX_FLOWS)) {
            opening.add(flow);
        }
    }

    void read(Flow flow, Rule rule, long bytes) {
        Direction direction = flow.directionOf(rule.tuple());
        if (!flow.pin.isCounting(direction, rule)) {
            return;
        }
        connections.tally().measuring(flow, () -> flow.activity.read(context.nowMs(), direction, bytes));
        flow.unfinished = flow.unfinished && !flow.activity.hasCountedBothWays();
        flow.activity.dataRates().ifPresent(rates -> {
            // Counters are most of the engine's work, and those of acknowledgements seldom change the load.
            if (rates.containsKey(direction) || !rates.equals(flow.placement.ratesBps())) {
                List<LinkLoad> links = flow.placement.setRates(rates);
                if (rates.containsKey(direction)) {
                    flow.appetite.read(context.nowMs(), flow.activity.dataBps(), links,
                            connections.of(flow).map(connection -> connection.subflows().size()).orElse(1));
                }
            }
            if (!rates.isEmpty() && context.nowMs() - flow.refusedAtMs > REFUSAL_MS) {
                connections.advance(flow, Subflow.State.REFUSED, Subflow.State.ACTIVE);
            }
        });
    }

    void tick() {
        if (context.nowMs() < sweptAtMs + SWEEP_MS) {
            return;
        }
        sweptAtMs = context.nowMs();
        for (int left = Math.min(opening.size(), FLOWS_PER_SWEEP); left > 0; left--) {
            Flow flow = opening.remove();
            if (flows.contains(flow) && (flow.phase != Flow.Phase.OPEN || flow.resetAtMs != null)) {
                check(flow);
                opening.add(flow);
            }
        }
        round.next(FLOWS_PER_SWEEP).forEach(this::check);
        round = round.isOver() ? flows.round() : round;
        planner.expire();
        connections.expire();
    }

    private void check(Flow flow) {
        long nowMs = context.nowMs();
        if (flow.resetAtMs != null) {
            if (nowMs - flow.resetAtMs >= RESET_LINGER_MS) {
                end(flow);
            }
        } else if (flow.phase != Flow.Phase.OPEN) {
            if (flow.claim == null
                    && nowMs - flow.activity.activeAtMs() >= context.setting(Settings.HANDSHAKE_TIMEOUT_MS)) {
                pinAnyway(flow);
            }
        } else if (flow.pin.mayRetry(nowMs)
                || flow.activity.isIdle(nowMs, context.setting(Settings.IDLE_TIMEOUT_S) * 1000L)) {
            unpin(flow);
        } else if (idlesEarly(flow)) {
            context.count(Counter.IDLED_EARLY);
            unpin(flow);
        }
    }

    /** A flow that is over looks idle, so where room is short, or it may never have begun, idle flows go sooner. */
    private boolean idlesEarly(Flow flow) {
        long timeoutMs = context.setting(Settings.SHORT_IDLE_TIMEOUT_S) * 1000L;
        return timeoutMs > 0 && flow.activity.quietMs() >= timeoutMs && (flow.unfinished || overload.isCrowded(flow));
    }

    /** The rest of the handshake may have gone round us, so the flow is pinned all the same, unless it is a flood's. */
    private void pinAnyway(Flow flow) {
        context.count(Counter.HANDSHAKE_TIMEOUT);
        if (overload.isDiverted(flow)) {
            end(flow);
            return;
        }
        flow.unfinished = true;
        if (flow.phase == Flow.Phase.SYN_ACK) {
            connections.advance(flow, Subflow.State.OPENING, Subflow.State.ACTIVE);
        }
        flow.phase = Flow.Phase.OPEN;
        pinner.installIngress(flow);
    }

    /** Removes a flow's rules and retains its record. Its next packet, if there is one, gets it a new route. */
    void unpin(Flow flow) {
        release(flow);
        connections.retain(flow);
    }

    /** Removes a flow that is known to be over. */
    void end(Flow flow) {
        release(flow);
        connections.forget(flow);
    }

    private void release(Flow flow) {
        flows.remove(flow);
        planner.release(flow);
        pinner.remove(flow);
    }
}
