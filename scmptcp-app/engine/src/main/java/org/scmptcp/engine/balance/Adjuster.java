package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.PathControl;

/**
 * Keeps live connections off shared bottlenecks: Table 2 of the paper.
 *
 * <p>Where subflows of one connection share a bottleneck, the shortest stays and the others are rerouted, longest
 * first, or closed if no route avoids it. Otherwise, a connection that bottlenecks hold back is asked for one more
 * subflow when a free path appears.
 *
 * <p>Bulk TCP always fills some link, so the table alone would move subflows for ever. Each action needs a predicted
 * gain, and doubles the time until the connection's next; under steady load, the actions therefore stop.
 */
public final class Adjuster {
    private static final long ROUND_MS = 1000;
    /** The flows looked at in a tick, so that handshakes never wait for long. */
    static final int FLOWS_PER_TICK = 512;
    /** A tick also ends once its searches for routes may have looked at so many links. */
    static final int LINKS_PER_TICK = 50_000;
    private static final int MAX_HOLD_DOWNS = 65_536;
    /** A bottleneck is acted on once it has lasted this long, and while its measurement is this young. */
    private static final long PERSISTENCE_MS = 2000;
    private static final long MAX_AGE_MS = 15_000;
    /** After its bottleneck has gone, a subflow's window takes this long to grow. A new one would slow-start. */
    private static final long RECOVERY_MS = 10_000;
    /** One flow's own sawtooth leaves less room than this share of its rate, and is no new path. */
    private static final double MIN_ROOM_SHARE = 0.5;
    /** The hold-down starts afresh after this many of its lengths without an action. */
    private static final int CALM_HOLD_DOWNS = 4;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final RoutePlanner planner;
    private final CommandSender commands;
    private final MoveQueue moves;
    private final SubflowOpener opener;
    /** Of the connections that have been acted on. */
    private final BoundedTable<String, HoldDown> holdDowns;
    /** Null between rounds. */
    private FlowTable.Round round;

    public Adjuster(Environment env, Network network, FlowTable flows, Connections connections, Pins pins,
            RoutePlanner planner, CommandSender commands, MoveQueue moves, SubflowOpener opener) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.planner = planner;
        this.commands = commands;
        this.moves = moves;
        this.opener = opener;
        holdDowns = env.table(MAX_HOLD_DOWNS);
        env.everyTick(this::proceed);
        env.every(ROUND_MS, this::beginRound);
    }

    private void beginRound() {
        holdDowns.expireWhile(HoldDown::isForgotten);
        round = round == null ? flows.round() : round;
    }

    private void proceed() {
        if (env.setting(Settings.POLICY) != Policy.LBA_ADJUST || round == null) {
            return;
        }
        long lastPlan = planner.routesPlanned() + LINKS_PER_TICK / (network.topology().edges().size() + 1);
        for (int i = 0; i < FLOWS_PER_TICK && planner.routesPlanned() <= lastPlan && moves.hasSpareRoom(); i++) {
            round.next(1).forEach(this::consider);
            if (round.isOver()) {
                round = null;
                return;
            }
        }
    }

    /** A connection has its turn when the round comes to its first live subflow. */
    private void consider(Flow flow) {
        String id = flow.connectionId();
        List<Flow> live = connections.of(flow).map(flows::live).orElse(List.of());
        if (live.indexOf(flow) != 0 || commands.isBusy(id) || live.stream().noneMatch(this::isHeldBack)) {
            return;
        }
        HoldDown holdDown = holdDowns.get(id).orElseGet(HoldDown::new);
        if (holdDown.isOver() && adjust(live)) {
            holdDown.extend();
            holdDowns.put(id, holdDown);
        }
    }

    /** Tells whether anything was done. */
    private boolean adjust(List<Flow> live) {
        if (!live.stream().allMatch(flow -> flow.activity.dataRates().isPresent() && moves.canMove(flow))) {
            return false;
        }
        List<Flow> busy = live.stream().filter(flow -> flow.activity.dataBps() > 0).collect(toList());
        double minGainBps = busy.stream().mapToDouble(flow -> flow.activity.dataBps()).sum()
                * env.setting(Settings.MIN_GAIN);
        return separate(busy, minGainBps) || widen(busy, minGainBps);
    }

    private boolean separate(List<Flow> busy, double minGainBps) {
        List<Flow> staying = new ArrayList<>(busy);
        // A pinned subflow stays, as if it were the shortest.
        staying.sort(Comparator.<Flow, Boolean>comparing(flow -> !pins.has(flow))
                .thenComparingInt(flow -> flow.route().hops())
                .thenComparingDouble(flow -> -flow.activity.dataBps()));
        for (int i = staying.size() - 1; i > 0 && !pins.has(staying.get(i)); i--) {
            Flow flow = staying.get(i);
            for (LinkLoad link : bottlenecks(flow)) {
                List<Flow> shorter = staying.subList(0, i).stream().filter(other -> bottlenecks(other).contains(link))
                        .collect(toList());
                if (!shorter.isEmpty() && relocate(flow, link, shorter, minGainBps)) {
                    staying.remove(i);
                    break;
                }
            }
        }
        return staying.size() < busy.size();
    }

    /** Moves or closes a subflow that shares a bottleneck with shorter ones, and tells whether it did. */
    private boolean relocate(Flow flow, LinkLoad shared, List<Flow> shorter, double minGainBps) {
        RoutePlan plan = planner.replan(flow).orElseThrow();
        double ownBps = flow.activity.dataBps();
        double siblingsBps = shorter.stream().mapToDouble(other -> other.activity.dataBps()).sum();
        // What it leaves behind goes to the link's other flows, its siblings among them, as far as they can take it.
        double regainedBps = Math.min(ownBps * siblingsBps / Math.max(siblingsBps, shared.measuredBps() - ownBps),
                shorter.stream().mapToDouble(other -> accessSpareBps(other, flow)).sum());
        if (!plan.unwanted()) {
            boolean gains = plan.choice().expectedBps() + regainedBps - ownBps >= minGainBps;
            if (gains) {
                moves.ask(flow, RouteChange.Cause.POLICY, plan.choice());
            }
            return gains;
        }
        // Closing gains nothing if the link is merely full, and nobody on it is waiting for more.
        boolean wanted = shared.loss() > 0 || shorter.stream().anyMatch(other -> accessSpareBps(other, flow) >= ownBps);
        return wanted && commands.tryToIssue(flow, PathControl::close);
    }

    /** Asks for one more subflow if there is a path for it with no bottleneck, and tells whether it did. */
    private boolean widen(List<Flow> busy, double minGainBps) {
        // A subflow that nothing in the network holds back shows that the hosts have no more to send.
        if (busy.stream().anyMatch(flow -> !isHeldBack(flow) && !isAccessFull(flow))) {
            return false;
        }
        for (Flow like : busy) {
            Membership member = connections.membership(like).orElseThrow();
            if (isAccessFull(like) || busy.size() >= member.connection.maxSubflows().orElse(0)) {
                continue;
            }
            Set<Direction> directions = planner.dataDirections(like);
            Optional<Choice> choice = planner.planAnother(like, member, directions)
                    .filter(found -> roomBps(found.route(), directions)
                            >= Math.max(minGainBps, like.activity.dataBps() * MIN_ROOM_SHARE));
            if (choice.isPresent() && opener.open(like, List.of(choice.get()))) {
                return true;
            }
        }
        return false;
    }

    /** The spare capacity of a route, or 0 if it has a bottleneck or has only just lost one. */
    private double roomBps(Route route, Set<Direction> directions) {
        return directions.stream().flatMap(direction -> network.load().along(route, direction).stream())
                .mapToDouble(link -> link.isBottleneck() || link.calmForMs() < PERSISTENCE_MS
                        ? 0 : link.capacityBps() - link.rateBps()).min().orElseThrow();
    }

    private boolean isHeldBack(Flow flow) {
        return freshLinks(flow).anyMatch(link -> link.calmForMs() < RECOVERY_MS);
    }

    /** The lasting bottlenecks that the flow's data crosses. */
    private List<LinkLoad> bottlenecks(Flow flow) {
        return freshLinks(flow).filter(link -> link.congestedForMs() >= PERSISTENCE_MS).collect(toList());
    }

    /** The links between switches that the flow's data crosses, and whose measurement is young enough to act on. */
    private Stream<LinkLoad> freshLinks(Flow flow) {
        return dataDirections(flow).flatMap(direction -> network.load().between(flow.route(), direction).stream())
                .filter(link -> link.ageMs(env.nowMs()) <= MAX_AGE_MS);
    }

    private List<LinkLoad> access(Flow flow) {
        return dataDirections(flow)
                .flatMap(direction -> network.load().access(flow.route().source(), flow.route().target(), direction)
                        .stream())
                .collect(toList());
    }

    private boolean isAccessFull(Flow flow) {
        return access(flow).stream().anyMatch(LinkLoad::isBottleneck);
    }

    /** How much more the flow's access links could carry if another flow were gone. */
    private double accessSpareBps(Flow flow, Flow gone) {
        return access(flow).stream().mapToDouble(link -> Math.max(0, link.capacityBps() - link.rateBps())
                + (access(gone).contains(link) ? gone.activity.dataBps() : 0)).min().orElse(0);
    }

    private static Stream<Direction> dataDirections(Flow flow) {
        return flow.activity.dataRates().stream().flatMap(rates -> rates.keySet().stream());
    }

    private final class HoldDown {
        private long lengthMs;
        private long untilMs = Long.MIN_VALUE;

        boolean isOver() {
            return env.nowMs() >= untilMs;
        }

        boolean isForgotten() {
            return env.nowMs() >= untilMs + CALM_HOLD_DOWNS * lengthMs;
        }

        void extend() {
            lengthMs = isForgotten() ? env.setting(Settings.HOLD_DOWN_S) * 1000L : 2 * lengthMs;
            untilMs = env.nowMs() + lengthMs;
        }
    }
}
