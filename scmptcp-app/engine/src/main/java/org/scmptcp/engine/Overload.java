package org.scmptcp.engine;

import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Neighbours;
import org.scmptcp.engine.wire.Segment;

/** Charges packets and flows to their {@link Source sources}, and has those diverted that are over a limit. */
final class Overload {
    /** Forged addresses can push others out, which only forgives them. Their port's entry stays, being in use. */
    private static final int MAX_ALLOWANCES = 16_384;
    private static final long FORGET_MS = 10_000;
    /** A handshake's later segments and their repeats. */
    private static final int FREE_PACKETS_PER_FLOW = 8;
    /** The way back is stricter than the way out, in rate and in flows, or a source at its limit would flap. */
    private static final double RETURN_SHARE = 0.8;
    /** A source that has used less of its allowance is not in a burst. */
    private static final double QUIET_SHARE = 0.1;
    /** How long a report of a backlog holds. It is repeated for as long as it is true. */
    private static final long BACKLOG_MS = 20;

    final Diversions diversions;
    final SwitchTables tables;

    private final Context context;
    private final FlowTable flows;
    private final Interception interception;
    private final PlainForwarder plain;
    private final PlainRules plainRules;
    private final Recent<Source, Allowance> allowances = new Recent<>(MAX_ALLOWANCES);
    private Allowance overall;
    private long backlogUntilMs = Long.MIN_VALUE;

    Overload(Context context, FlowTable flows, Interception interception, PlainForwarder plain, PlainRules plainRules) {
        this.context = context;
        this.flows = flows;
        this.interception = interception;
        this.plain = plain;
        this.plainRules = plainRules;
        diversions = new Diversions(context, interception, plainRules);
        tables = new SwitchTables(context, flows, interception);
    }

    void backlogged() {
        backlogUntilMs = context.nowMs() + BACKLOG_MS;
    }

    /** Tells whether a segment of no known flow may make one. If not, it has been dealt with. */
    boolean admits(Port inPort, Segment segment) {
        if (context.isObserving()) {
            return true;
        }
        List<Source> senders = senders(inPort, segment);
        boolean mayOpen = !segment.isReset();
        if (isDiverted(senders, inPort, segment, mayOpen)) {
            context.symptoms.notePlain(segment.tuple(), PlainCause.DIVERTED);
            forwardDiverted(inPort, segment.frame());
            return false;
        }
        if (mayOpen && (isShed(senders, segment) || !takeOverall())) {
            context.count(Counter.SHED);
            context.symptoms.notePlain(segment.tuple(), PlainCause.OVERLOAD);
            plain.forward(inPort, segment.frame());
            return false;
        }
        return true;
    }

    /**
     * Notes a segment of a known flow. An open flow's are free, however many, since its rules are on their way. Not so
     * if those have failed, or if its handshake goes on and on.
     */
    void follow(Flow flow, Port inPort, Segment segment) {
        if (flow.phase == Flow.Phase.OPEN && flow.pin.failedAtMs == null) {
            return;
        }
        if (flow.freePackets < FREE_PACKETS_PER_FLOW) {
            flow.freePackets++;
        } else {
            forwarded(inPort, segment);
        }
    }

    /** Charges a segment that somebody else forwards. */
    void forwarded(Port inPort, Segment segment) {
        isDiverted(senders(inPort, segment), inPort, segment, false);
    }

    /** Forwards a frame that can make no flow. It is charged unless a plain rule is about to take its like. */
    void forward(Port inPort, Frame frame, boolean defective) {
        if ((defective || !plainRules.carry(inPort, frame)) && !Neighbours.isResolution(frame)
                && context.topology().hostPorts().contains(inPort) && !context.isObserving()) {
            List<Source> senders =
                    Source.widening(inPort, Station.of(frame.srcMac(), frame.vlan()), Optional.empty(), false);
            if (diversions.catchFrom(senders, frame)
                    || !charge(senders, false) && diversions.catchFrom(senders, frame)) {
                forwardDiverted(inPort, frame);
                return;
            }
        }
        plain.forward(inPort, frame);
    }

    private static List<Source> senders(Port inPort, Segment segment) {
        Frame frame = segment.frame();
        boolean answer = segment.isSynAck() || segment.isReset();
        return Source.widening(inPort, Station.of(answer ? frame.dstMac() : frame.srcMac(), frame.vlan()),
                Optional.of(answer ? segment.tuple().dst() : segment.tuple().src()), answer);
    }

    private boolean isDiverted(List<Source> senders, Port inPort, Segment segment, boolean mayOpen) {
        Frame frame = segment.frame();
        return diversions.catchFrom(senders, frame) || diversions.catchToward(inPort, frame, segment.tuple())
                || !charge(senders, mayOpen) && diversions.catchFrom(senders, frame);
    }

    /** Tells whether all the sources are within their limits. If not, the narrowest that is over one is diverted. */
    private boolean charge(List<Source> senders, boolean mayOpen) {
        for (Source source : senders) {
            Source.Width width = source.width();
            if (mayOpen && holdsShare(source, 1)) {
                diversions.divert(source, "it has as many flows as " + name(width.maxFlows) + " allows");
                return false;
            }
            if (context.setting(width.maxRate) > 0) {
                Allowance allowance = allowances.get(source).orElseGet(() -> new Allowance(context.nowMs()));
                allowances.put(context.nowMs(), source, allowance);
                if (!allowance.take(context.nowMs(), ratePerS(source))) {
                    diversions.divert(source, "it brings the controller more packets a second than "
                            + name(width.maxRate) + " allows");
                    return false;
                }
            }
        }
        return true;
    }

    private String name(Setting<Integer> limit) {
        return limit.name() + " (" + context.setting(limit) + ")";
    }

    private double ratePerS(Source source) {
        return context.setting(source.width().maxRate) * (diversions.isOnTrial(source) ? RETURN_SHARE : 1);
    }

    private boolean holdsShare(Source source, double share) {
        int limit = context.setting(source.width().maxFlows);
        return limit > 0 && flows.holdings.of(source) >= limit * share;
    }

    private boolean isBursting(Source source) {
        return context.setting(source.width().maxRate) > 0 && allowances.get(source)
                .filter(allowance -> allowance.usedShare(context.nowMs(), ratePerS(source)) > QUIET_SHARE).isPresent();
    }

    /**
     * Making flows of all that a flood is allowed would take so long that the queue behind it overflowed. A flow in
     * mid-stream is never shed, since only its rules will stop its packets.
     */
    private boolean isShed(List<Source> senders, Segment segment) {
        return context.nowMs() < backlogUntilMs && (segment.isSyn() || segment.isSynAck())
                && senders.stream().anyMatch(this::isBursting);
    }

    private boolean takeOverall() {
        int perS = context.setting(Settings.MAX_FLOW_RATE);
        overall = overall == null ? new Allowance(context.nowMs()) : overall;
        if (perS == 0 || overall.take(context.nowMs(), perS)) {
            return true;
        }
        interception.pause("New flows come faster than maxFlowRate allows");
        return false;
    }

    /** These came before the rules were in. Others' packets wait behind them, and their victim would answer each. */
    private void forwardDiverted(Port inPort, Frame frame) {
        if (context.nowMs() < backlogUntilMs || !plainRules.carry(inPort, frame)) {
            context.count(Counter.DIVERTED_DROPPED);
        } else {
            context.count(Counter.DIVERTED_FORWARDED);
            plain.forward(inPort, frame);
        }
    }

    boolean isDiverted(Flow flow) {
        return diversions.divertsAny(Source.opening(flow));
    }

    /** Tells whether the flow takes room that is running out: overall, in a switch, or of its source. */
    boolean isCrowded(Flow flow) {
        return flows.size() >= context.setting(Settings.MAX_FLOWS) * RETURN_SHARE || tables.isCrowded(flow.route)
                || Source.opening(flow).stream().anyMatch(source -> holdsShare(source, RETURN_SHARE));
    }

    void tick() {
        allowances.expire(context.nowMs() - FORGET_MS);
        diversions.tick(source -> !holdsShare(source, RETURN_SHARE) && !isBursting(source));
        tables.tick();
    }
}
