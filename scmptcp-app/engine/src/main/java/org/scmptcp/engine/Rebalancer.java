package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.utility.Change;
import org.scmptcp.engine.utility.Lane;
import org.scmptcp.engine.utility.Search;
import org.scmptcp.engine.utility.Transfer;
import org.scmptcp.engine.wire.PathControl;

/**
 * The background half of the policy {@code utility}: surveys the traffic, has a {@link Search} look for a better
 * arrangement, and brings that about.
 *
 * <p>The search goes by routes and capacities, not by the rates of bulk flows, so neither stale counters nor TCP's
 * sawtooth can make it waver. Each plan raises the predicted utility, and each change in the load allows
 * only a few, so under steady load they end.
 */
final class Rebalancer {
    private static final long ROUND_MS = 1000;
    /** For a plan's moves to drain and its commands to take effect. */
    static final long SETTLE_MS = 2500;
    /** Subflows that come or go within this time after a plan are put down to it. */
    private static final long OWN_EFFECTS_MS = 10_000;
    /** After a change in the load. Later ones would find little. */
    private static final int MAX_SEARCHES = 3;
    private static final double WARINESS = 3;
    /** A few milliseconds' work, which is all that a handshake may have to wait for. */
    private static final long STEPS_PER_TICK = 300_000;
    /** Rates that differ by less than this factor are the same situation. */
    private static final double RATE_STEP = 1.5;
    private static final double MIN_DIRECTION_SHARE = 0.25;

    private final Context context;
    private final Survey survey;
    private final Mover mover;
    private final Commander commander;
    private final Widener widener;
    private final Rescuer rescuer;
    /** The transfers that no search has been free to change since the load did. */
    private final Set<Object> passedOver = new HashSet<>();
    private long nextRoundMs = Long.MIN_VALUE;
    private Search search;
    private List<Survey.Subject> subjects = List.of();
    private Topology topology;
    private List<Object> load;
    private Map<Object, List<Route>> routes;
    private long plannedAtMs = Long.MIN_VALUE;
    private int searchesLeft;

    Rebalancer(Context context, FlowTable flows, Survey survey, Connections connections, Planner planner, Mover mover,
            Commander commander) {
        this.context = context;
        this.survey = survey;
        this.mover = mover;
        this.commander = commander;
        widener = new Widener(context, connections, planner, commander);
        rescuer = new Rescuer(context, flows, connections, planner, mover);
    }

    void tick() {
        if (context.setting(Settings.POLICY) == Policy.UTILITY) {
            rescuer.tick();
        }
        if (context.setting(Settings.POLICY) != Policy.UTILITY || topology != context.topology()) {
            search = null;
            subjects = List.of();
            topology = context.topology();
        } else if (search == null && context.nowMs() >= nextRoundMs) {
            begin();
        } else if (search != null && search.run(STEPS_PER_TICK)) {
            carryOut(search.changes());
            search = null;
            subjects = List.of();
        }
    }

    private void begin() {
        nextRoundMs = context.nowMs() + ROUND_MS;
        List<Survey.Subject> found = survey.next();
        found.forEach(widener::consider);
        List<Object> newLoad = load(found);
        Map<Object, List<Route>> newRoutes =
                found.stream().collect(Collectors.toMap(subject -> subject.record.key, Survey.Subject::routes));
        if (!newLoad.equals(load) || !newRoutes.equals(routes) && context.nowMs() >= plannedAtMs + OWN_EFFECTS_MS) {
            searchesLeft = MAX_SEARCHES;
            passedOver.clear();
            passedOver.addAll(newRoutes.keySet());
        }
        for (Survey.Subject subject : found) {
            if (Double.isFinite(subject.transfer.changeCost()) && passedOver.remove(subject.record.key)) {
                searchesLeft = Math.max(1, searchesLeft);
            }
        }
        load = newLoad;
        routes = newRoutes;
        if (searchesLeft > 0) {
            subjects = found;
            List<Transfer> transfers = found.stream()
                    .map(subject -> searchesLeft < MAX_SEARCHES ? subject.transfer : wary(subject)).collect(toList());
            search = new Search(context, context.settings().delayBounds(), transfers, searchesLeft--);
        }
    }

    /** While the load is changing, a small gain would not last, least of all where others have just been tried. */
    private static Transfer wary(Survey.Subject subject) {
        Transfer transfer = subject.transfer;
        return Transfer.of(transfer.lanes(), transfer.spareLanes(),
                transfer.changeCost() * WARINESS * (1 + subject.record.recentChanges()));
    }

    /** All that a search depends on, but for what its own plans change. */
    private List<Object> load(List<Survey.Subject> found) {
        return List.of(topology, context.settings(), context.pins.tuples(),
                found.stream().collect(Collectors.toMap(subject -> subject.record.key, Rebalancer::demand)),
                topology.edges().stream().map(edge -> context.load().of(edge, Direction.FORWARD))
                        .map(link -> List.of(step(link.tcpCapacityBps()), step(link.foreignTcpBps())))
                        .collect(toList()));
    }

    /** How much a transfer is held to, and which ways its data goes as seen from the client. */
    private static List<Object> demand(Survey.Subject subject) {
        List<Lane> lanes = subject.transfer.lanes();
        Map<Direction, Double> ratesBps = new EnumMap<>(Direction.class);
        lanes.forEach(lane -> lane.ratesBps().forEach(
                (direction, bps) -> ratesBps.merge(lane.reversed()
                        ? direction.opposite() : direction, bps, Double::sum)));
        // A subflow that has just closed seems for one poll to carry its acknowledgements as data.
        double mostBps = Collections.max(ratesBps.values());
        ratesBps.values().removeIf(bps -> bps < mostBps * MIN_DIRECTION_SHARE);
        return List.of(step(lanes.stream().mapToDouble(Lane::limitBps).filter(Double::isFinite).sum()),
                ratesBps.keySet());
    }

    private static long step(double bps) {
        return Math.round(Math.log(bps) / Math.log(RATE_STEP));
    }

    private void carryOut(List<Change> changes) {
        Multimaps.index(changes, Change::transfer).asMap().forEach((index, own) -> {
            Survey.Subject subject = subjects.get(index);
            nextRoundMs = context.nowMs() + SETTLE_MS;
            plannedAtMs = context.nowMs();
            if (survey.isUnchanged(subject)) {
                carryOut(subject, own);
            }
        });
    }

    private void carryOut(Survey.Subject subject, Collection<Change> changes) {
        int subflows = subject.flows.size();
        ListMultimap<Flow, Choice> opens = MultimapBuilder.linkedHashKeys().arrayListValues().build();
        List<Flow> closes = new ArrayList<>();
        for (Change change : changes) {
            Flow flow = subject.flows.get(change.lane());
            if (change.kind() == Change.Kind.MOVE) {
                mover.move(flow, change.choice(), Set.copyOf(flow.placement.ratesBps().keySet()));
            } else if (change.kind() == Change.Kind.OPEN) {
                opens.put(flow, change.choice());
            } else {
                closes.add(flow);
            }
        }
        for (Flow like : opens.keySet()) {
            subflows += widener.open(like, opens.get(like)) ? opens.get(like).size() : 0;
        }
        for (Flow flow : closes) {
            subflows -= commander.tryToIssue(flow, PathControl::close) ? 1 : 0;
        }
        subject.record.changed(subflows);
    }
}
