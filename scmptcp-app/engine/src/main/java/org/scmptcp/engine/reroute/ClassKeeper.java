package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/**
 * Keeps running flows as their classes want them, under every policy. An excluded one loses its rules. One that asks
 * for low delay is brought to the quickest path, and has its links marked for as long as it is in use.
 */
public final class ClassKeeper {
    private static final long ROUND_MS = 1000;
    /** So a round through 100,000 flows takes 8 s, and handshakes never wait for long. */
    private static final int FLOWS_PER_TICK = 256;
    /** A tick also ends once its searches may have looked at so many links. */
    private static final int LINKS_PER_TICK = 50_000;

    /** A flow whose counters have shown no use for this long is idle. ONOS reads them every 5 s. */
    private static final long IN_USE_MS = 10_000;
    /** A move reorders packets, and satellites' delays drift. So it must save both of these, and not come too soon. */
    private static final double MIN_SAVING_MS = 0.1;
    private static final double MIN_SAVING_SHARE = 0.05;
    private static final long REST_MS = 2000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Classifier classifier;
    private final Pins pins;
    private final RoutePlanner planner;
    private final FlowLifecycle lifecycle;
    private final MoveQueue moves;
    /** Null between rounds. */
    private FlowTable.Round round;
    /** Tells whether the flows that are yet to have their turn may have a class of an earlier list. */
    private boolean outdated;
    private long searches;

    public ClassKeeper(Environment env, Network network, FlowTable flows, Classifier classifier, Pins pins,
            RoutePlanner planner, FlowLifecycle lifecycle, MoveQueue moves) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.classifier = classifier;
        this.pins = pins;
        this.planner = planner;
        this.lifecycle = lifecycle;
        this.moves = moves;
        env.everyTick(this::proceed);
        env.every(ROUND_MS, this::beginRound);
    }

    public void classesChanged() {
        List<TrafficClass> classes = env.classes().all();
        env.events().ofPlace(Type.CLASSES_CHANGED, null, () -> classes.isEmpty() ? "Removed the traffic classes."
                : classes.stream().map(each -> each.name() + " (" + each.treatment() + ")")
                        .collect(joining(", ", "Changed the traffic classes to ", ".")));
        outdated = true;
        round = flows.round();
        proceed();
    }

    private void beginRound() {
        if (round == null && env.classes().all().stream().anyMatch(each -> each.lowDelay() || each.exclude())) {
            round = flows.round();
        }
    }

    private void proceed() {
        long lastSearch = searches + LINKS_PER_TICK / (network.topology().edges().size() + 1);
        for (int i = 0; round != null && i < FLOWS_PER_TICK && searches <= lastSearch; i++) {
            round.next(1).forEach(this::keep);
            if (round.isOver()) {
                round = null;
                outdated = false;
            }
        }
    }

    private void keep(Flow flow) {
        if (outdated) {
            classifier.reclassify(flow);
        }
        if (flow.trafficClass().exclude()) {
            lifecycle.unsteer(flow);
            classifier.remember(flow);
        } else if (flow.trafficClass().lowDelay() && env.nowMs() - flow.activity.usedAtMs() < IN_USE_MS) {
            if (mayMove(flow) && isSlow(flow.route())) {
                searches++;
                planner.replan(flow).ifPresent(plan -> moves.ask(flow, RouteChange.Cause.CLASS, plan.choice()));
            }
            classifier.lowDelayLinks.mark(flow.route());
        }
    }

    private boolean mayMove(Flow flow) {
        return moves.canMove(flow) && !pins.has(flow) && env.nowMs() - flow.history().last().atMs() >= REST_MS;
    }

    private boolean isSlow(Route route) {
        Topology topology = network.topology();
        int destination = topology.indexOf(route.target());
        if (!topology.carries(route)) {
            return false;
        }
        searches += network.shortestPaths().knowsDelaysTo(destination) ? 0 : 1;
        double leastMs = network.shortestPaths().leastDelaysMs(destination)[topology.indexOf(route.source())];
        return topology.delayMs(route) - leastMs >= Math.max(MIN_SAVING_MS, leastMs * MIN_SAVING_SHARE);
    }
}
