package org.scmptcp.engine.utility;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/**
 * Places a flow on the cheapest path within the delay bounds, where a link is free as far as it has room and otherwise
 * costs what the flow would take from others. It spares low-delay traffic if there is another way. Further subflows are
 * asked for only where they would find room unused. No subflow is refused: whether one is worth having shows once the
 * rates are known.
 */
public final class UtilityPolicy implements RoutingPolicy {
    /** A full link costs at least 1, so this allows a long detour, but no idle one. */
    private static final double HOP_PRICE = 0.05;

    /** More than all other prices of any path together. */
    private static final double TOLL = 1e9;

    private final DelayBounds bounds;
    private final double minGain;

    /** A further subflow must be expected to add {@code minGain} of the first one's rate. */
    public UtilityPolicy(DelayBounds bounds, double minGain) {
        this.bounds = bounds;
        this.minGain = minGain;
    }

    @Override
    public Optional<RoutePlan> plan(RouteRequest request, NetworkView network) {
        Planning planning = new Planning(request, network);
        if (Double.isInfinite(planning.leastMs)) {
            return Optional.empty();
        }
        Choice first = planning.cheapest();
        return Optional.of(RoutePlan.of(first, planning.extras(first)));
    }

    private final class Planning {
        private final RouteRequest request;
        private final NetworkView network;
        private final Direction[] directions;
        private final CheapestPathSearch search;
        private final int source;
        private final int target;
        private final double[] delaysMs;
        private final double leastMs;
        private double quickestMs;
        private double wantedBps;

        Planning(RouteRequest request, NetworkView network) {
            this.request = request;
            this.network = network;
            Topology topology = network.topology();
            directions = request.directions().toArray(new Direction[0]);
            search = new CheapestPathSearch(topology);
            target = topology.indexOf(request.target());
            delaysMs = network.shortestPaths().leastDelaysMs(target);
            source = topology.indexOf(request.source());
            leastMs = delaysMs[source];
            quickestMs = request.siblings().stream().filter(topology::carries).mapToDouble(topology::delayMs).min()
                    .orElse(Double.POSITIVE_INFINITY);
        }

        Choice cheapest() {
            wantedBps = Arrays.stream(directions).mapToDouble(this::mostBps).min().orElseThrow();
            Route route = find(0);
            if (endangers(route)) {
                Route around = find(TOLL);
                route = endangers(around) ? route : around;
            }
            quickestMs = Math.min(quickestMs, network.topology().delayMs(route));
            return request.choose(route, network.load());
        }

        private Route find(double toll) {
            List<Edge> path = search.find(source, target, delaysMs, bounds.limitMs(leastMs, quickestMs), null,
                    edge -> price(edge) + (toll > 0 && endangers(edge) ? toll : 0));
            return Route.of(request.source(), Lists.transform(path, Edge::link), request.target());
        }

        /** Tells whether the flow could make a queue before low-delay traffic. */
        private boolean endangers(Route route) {
            return route.links().stream().anyMatch(link -> endangers(network.topology().edge(link).orElseThrow()));
        }

        private boolean endangers(Edge edge) {
            for (Direction direction : directions) {
                LinkLoad link = network.load().of(edge, direction);
                if (link.carriesLowDelay()
                        && request.spareBps(link) - wantedBps < (1 - NetworkModel.CALM_SHARE) * link.capacityBps()) {
                    return true;
                }
            }
            return false;
        }

        List<Choice> extras(Choice first) {
            List<Choice> extras = new ArrayList<>();
            List<Placement> trials = new ArrayList<>();
            double leastBps = minGain * first.expectedBps();
            for (Choice last = first; extras.size() < request.spareSubflows();) {
                trials.add(network.load()
                        .place(network.nowMs(), last.route(), request.directions(), last.expectedBps()));
                if (roomBps(Route.of(request.source(), List.of(), request.target())) < leastBps) {
                    break;
                }
                last = cheapest();
                if (roomBps(last.route()) < Math.max(leastBps, last.expectedBps() / 2) || endangers(last.route())) {
                    break;
                }
                extras.add(last);
            }
            trials.forEach(Placement::release);
            return extras;
        }

        /** What the two ends allow: their access links, and the best link of each end's switch. */
        private double mostBps(Direction direction) {
            DoubleStream access = network.load().access(request.source(), request.target(), direction).stream()
                    .mapToDouble(request::availableBps);
            return Math.min(access.min().orElseThrow(),
                    Math.min(widestBps(request.source(), direction),
                            widestBps(request.target(), direction.opposite())));
        }

        private double widestBps(Port end, Direction direction) {
            return network.topology().outgoing(network.topology().indexOf(end)).stream()
                    .mapToDouble(edge -> request.availableBps(network.load().of(edge, direction))).max()
                    .orElse(Double.POSITIVE_INFINITY);
        }

        private double roomBps(Route route) {
            return network.load().roomBps(route, request.directions());
        }

        private double price(Edge edge) {
            double price = 0;
            for (Direction direction : directions) {
                LinkLoad link = network.load().of(edge, direction);
                double lacking = Math.max(0, 1 - request.spareBps(link) / wantedBps);
                price = Math.max(price, HOP_PRICE * (1 + Math.min(1, link.utilisation()) / 2)
                        + (lacking == 0 ? 0 : lacking * wantedBps / request.availableBps(link)));
            }
            return price;
        }
    }
}
