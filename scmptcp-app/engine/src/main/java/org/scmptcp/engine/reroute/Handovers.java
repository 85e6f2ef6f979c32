package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.pipeline.PlainRules;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.plan.Forecast;
import org.scmptcp.engine.plan.Handover;
import org.scmptcp.engine.plan.Outlook;
import org.scmptcp.engine.plan.Pass;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Topology;

/**
 * Follows the contact plan: keeps new routes off links that will not last, and has flows leave those that end.
 *
 * <p>Flows leave one <em>lead</em> before the end: {@code handoverMarginMs}, plus round trips of the control channel,
 * plus the engine's own time for all flows that must leave then. The plan is read once a second, so a handover may
 * begin that much early.
 *
 * <p>The plan is only advice. Routes take only links that have been discovered, and one that fails early is repaired.
 * A link between switches that is up outside its windows is emptied, unless it is the only way.
 */
public final class Handovers {
    /** A handover begins no earlier than this, however slow the controller or full the link. */
    private static final long MAX_LEAD_MS = 120_000;
    private static final long SWEEP_MS = 50;
    private static final long REVIEW_MS = 1000;
    /** Delays drift all the time, and each new topology costs the shortest paths. */
    private static final long DELAY_REVIEW_MS = 10_000;
    /** A move is up to three steps in turn. A command takes a copying rule, its copy, and the way back. */
    private static final int ROUND_TRIPS = 4;
    private static final int FLOWS_PER_ROUND_TRIP = 8;
    private static final long MS_PER_FLOW = 2;
    private static final long CROWD_MS = 3000;
    private static final int MAX_CROWD_LINKS = 64;
    /** An access link needs time to open a subflow before the time to close one. */
    private static final int ACCESS_LEADS = 3;

    private final Environment env;
    private final PlanSchedule schedule;
    private final ControlChannel channel;
    private final Network network;
    private final PlainRules plainRules;
    private final FlowTable flows;
    private final MoveQueue moves;
    private final AccessHandover access;
    private final Map<Pass, ActiveHandover> begun = new LinkedHashMap<>();
    private Topology reported = Topology.EMPTY;
    private Outlook outlook = Outlook.NONE;
    private boolean expiryNoted;
    private long appliedAtMs = Long.MIN_VALUE;

    public Handovers(Environment env, PlanSchedule schedule, ControlChannel channel, Network network,
            PlainRules plainRules, FlowTable flows, MoveQueue moves, AccessHandover access) {
        this.env = env;
        this.schedule = schedule;
        this.channel = channel;
        this.network = network;
        this.plainRules = plainRules;
        this.flows = flows;
        this.moves = moves;
        this.access = access;
        env.every(SWEEP_MS, this::sweep);
        env.every(REVIEW_MS, this::review);
    }

    public void setPlan(Optional<ContactPlan> plan) {
        if (plan.isPresent() || schedule.loaded().isPresent()) {
            String news = plan.map(loaded -> "Loaded a contact plan with "
                    + Words.count(loaded.contacts().size(), "contact") + ".").orElse("Removed the contact plan.");
            env.events().ofPlace(Type.PLAN_CHANGED, null, () -> news);
        }
        schedule.set(plan);
        begun.clear();
        expiryNoted = false;
        appliedAtMs = Long.MIN_VALUE;
        review();
    }

    /** Gives the network the topology, with the plan's figures and with the links closed that will not last. */
    public void setTopology(Topology topology) {
        reported = topology;
        apply(forecast());
    }

    private void sweep() {
        begun.values().removeIf(this::advance);
        schedule.setEnding(begun.keySet());
        outlook.leaving().forEach((link, endMs) -> {
            if (endMs == Long.MIN_VALUE) {
                clear(link, Long.MAX_VALUE);
            }
        });
    }

    private void review() {
        long nowMs = schedule.nowMs();
        // The clock may have been put back.
        begun.keySet().removeIf(pass -> pass.toMs() - nowMs > MAX_LEAD_MS + REVIEW_MS);
        schedule.inForce().filter(plan -> !env.isObserving()).ifPresent(plan -> plan.handoversAfter(nowMs)
                .stream().takeWhile(pass -> pass.toMs() - nowMs <= MAX_LEAD_MS + REVIEW_MS)
                .filter(pass -> !begun.containsKey(pass) && pass.fromMs() <= nowMs)
                .filter(pass -> beginsAtMs(pass) <= nowMs + REVIEW_MS).forEach(pass -> begin(plan, pass)));
        schedule.setEnding(begun.keySet());
        if (!expiryNoted && warning().isPresent()) {
            expiryNoted = true;
            env.events().ofPlace(Type.PLAN_EXPIRED, null, () -> "The contact plan has expired.");
        }
        Outlook next = forecast();
        if (next.differsBeyondDelays(outlook)
                || !next.equals(outlook) && env.nowMs() >= appliedAtMs + DELAY_REVIEW_MS) {
            apply(next);
            plainRules.updateAll();
        }
    }

    private Outlook forecast() {
        return schedule.inForce().map(plan -> new Forecast(plan, schedule.nowMs()).outlook(reported,
                network::lastPort, env.setting(Settings.PLAN_HORIZON_S) * 1000L, begun::containsKey))
                .orElse(Outlook.NONE);
    }

    private void apply(Outlook next) {
        outlook = next;
        appliedAtMs = env.nowMs();
        network.setTopology(reported.withFigures(next.capacityBps(), next.upBps(), next.delayMs()), next);
    }

    private void begin(ContactPlan plan, Pass pass) {
        begun.put(pass, new ActiveHandover(pass, plan.successor(pass), schedule.nowMs(), leadMs(pass)));
        Contact contact = pass.first();
        long leftMs = pass.toMs() - schedule.nowMs();
        env.events().ofPlace(Type.HANDOVER_BEGAN, contact.place(),
                () -> String.format(Locale.ROOT, "%s ends in %.1f s.", contact.inWords(), leftMs / 1e3));
    }

    /** Does what is due, and tells whether the handover is over. */
    private boolean advance(ActiveHandover handover) {
        Pass pass = handover.pass;
        if (schedule.nowMs() < pass.toMs()) {
            handover.progress = pass.first().link().map(link -> clear(link, pass.toMs()))
                    .orElseGet(() -> access.advance(handover,
                            () -> hostOn(pass).map(flows::of).orElse(List.of())));
            return false;
        }
        env.count(Counter.HANDOVERS);
        // By now the link may have gone, and its flows with it. So the last sweep is the witness.
        int left = handover.progress.left;
        if (left > 0) {
            Contact contact = pass.first();
            env.count(Counter.HANDOVER_MISSED);
            env.events().ofPlace(Type.HANDOVER_MISSED, contact.place(),
                    () -> contact.inWords() + " ended with " + Words.count(left, "flow") + " on it.");
        }
        return true;
    }

    /** Has the flows moved off a link between switches. One that is the only way has not been closed. */
    private ActiveHandover.Progress clear(Link link, long endMs) {
        ActiveHandover.Progress progress = new ActiveHandover.Progress();
        progress.left = flows.countOn(link);
        if (network.topology().isClosed(link)) {
            flows.on(link).forEach(flow -> moves.ask(flow, RouteChange.Cause.HANDOVER, endMs));
        } else {
            progress.stuck = progress.left;
        }
        return progress;
    }

    private long leadMs(Pass pass) {
        return Math.min(MAX_LEAD_MS, env.setting(Settings.HANDOVER_MARGIN_MS)
                + channel.roundTripMs() * (ROUND_TRIPS + flowsOn(pass) / FLOWS_PER_ROUND_TRIP)
                + MS_PER_FLOW * crowd(pass));
    }

    /** The flows on all the links that end at about the same time, since they share the engine's pace. */
    private long crowd(Pass pass) {
        return schedule.inForce().stream().flatMap(plan -> plan.handoversAfter(pass.toMs() - CROWD_MS).stream()
                .limit(MAX_CROWD_LINKS).takeWhile(other -> other.toMs() <= pass.toMs() + CROWD_MS))
                .mapToLong(this::flowsOn).sum();
    }

    private long beginsAtMs(Pass pass) {
        return pass.toMs() - Math.min(MAX_LEAD_MS, leadMs(pass) * (pass.first().link().isPresent() ? 1 : ACCESS_LEADS));
    }

    private int flowsOn(Pass pass) {
        return pass.fromMs() > schedule.nowMs() ? 0
                : pass.first().link().map(flows::countOn).or(() -> hostOn(pass).map(flows::countOf)).orElse(0);
    }

    /** An access link's host, if it is at that switch. */
    private Optional<HostKey> hostOn(Pass pass) {
        return pass.first().hostKey().filter(host -> network.locate(host)
                .filter(at -> at.switchId().equals(pass.first().switchId())).isPresent());
    }

    public List<Handover> coming(int limit) {
        return schedule.loaded().stream().flatMap(plan -> plan.handoversAfter(schedule.nowMs())
                .stream().limit(limit).map(pass -> describe(plan, pass))).collect(toList());
    }

    private Handover describe(ContactPlan plan, Pass pass) {
        Optional<ActiveHandover> handover = Optional.ofNullable(begun.get(pass));
        return Handover.of(pass.at(pass.toMs()), pass.toMs(),
                handover.map(found -> found.beganAtMs).orElseGet(() -> Math.max(pass.fromMs(), beginsAtMs(pass))),
                plan.successor(pass).map(next -> next.at(pass.toMs())),
                handover.map(found -> found.progress.stage()).orElse(HandoverInfo.Stage.SCHEDULED),
                handover.map(found -> found.progress.left).orElseGet(() -> flowsOn(pass)));
    }

    public Optional<Warning> warning() {
        long nowMs = schedule.nowMs();
        return schedule.loaded().filter(plan -> nowMs >= plan.endMs())
                .map(plan -> WarningKind.PLAN_EXPIRED.warning("The contact plan expired "
                        + (nowMs - plan.endMs()) / 1000 + " s ago, so links now end without notice."));
    }
}
