package org.scmptcp.engine.report;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowHistories;
import org.scmptcp.engine.flow.FlowHistory;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.PathBottleneck;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.FlowReport;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.routing.DiversePolicy;
import org.scmptcp.engine.routing.LbaPolicy;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.rules.FlowState;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.PolicyName;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.wire.Tuple;

/**
 * Says why a flow goes the way it does. Its changes of route were recorded at their time. The alternatives are searched
 * for only now, since no policy lists the paths that it rejects, and a handshake should not wait while it does.
 */
public final class Explainer {
    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final FlowHistories histories;
    private final Connections connections;
    private final Classifier classifier;
    private final Pins pins;
    private final PlainCauses plainCauses;
    private final Steering steering;
    private final RoutePlanner planner;

    public Explainer(Environment env, Network network, FlowTable flows, FlowHistories histories,
            Connections connections, Classifier classifier, Pins pins, PlainCauses plainCauses, Steering steering,
            RoutePlanner planner) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.histories = histories;
        this.connections = connections;
        this.classifier = classifier;
        this.pins = pins;
        this.plainCauses = plainCauses;
        this.steering = steering;
        this.planner = planner;
    }

    /** Explains the flow with a tuple, either way round. An untagged tuple also finds a flow on any VLAN. */
    FlowReport explain(Tuple asked) {
        Tuple tuple = onItsVlan(asked);
        Optional<Flow> flow = flows.withTuple(tuple).stream().findFirst();
        if (flow.isPresent()) {
            return running(flow.get());
        }
        for (Connection connection : connections.withTuple(tuple)) {
            for (Subflow subflow : connection.subflows()) {
                if (subflow.ends().tuple().canonical().equals(tuple.canonical())) {
                    return explain(connection, subflow.ends());
                }
            }
        }
        PlainCause cause = env.isObserving() ? PlainCause.OBSERVE_ONLY
                : !env.settings().scope().contains(tuple) ? PlainCause.OUT_OF_SCOPE
                : classifier.of(tuple).exclude() ? PlainCause.EXCLUDED
                : plainCauses.get(tuple).orElse(tuple.isUdp() ? PlainCause.UDP : PlainCause.NOT_SEEN);
        return FlowReport.of(tuple, Optional.empty(), "It has no rules of its own. " + cause.explanation,
                Optional.of(cause), List.of(), Optional.empty(), List.of()).in(classifier.of(tuple));
    }

    FlowReport explain(Connection connection, Ends ends) {
        TrafficClass trafficClass = connection.classIn(env.classes());
        return flows.get(ends).map(this::running).orElseGet(() -> FlowReport.of(ends.tuple(),
                Optional.of(connection.id()), "It has no rules. " + (env.isObserving()
                        ? PlainCause.OBSERVE_ONLY.explanation
                        : trafficClass.exclude() ? PlainCause.EXCLUDED.explanation
                        : plainCauses.get(ends.tuple()).map(cause -> cause.explanation).orElse(
                                "It is idle or cut off, and gets a path again soon after it sends.")),
                Optional.empty(), histories.of(ends).map(FlowHistory::changes).orElse(List.of()),
                Optional.empty(), List.of()).in(trafficClass));
    }

    private Tuple onItsVlan(Tuple asked) {
        return network.inEachVlan(asked)
                .filter(tuple -> !flows.withTuple(tuple).isEmpty() || !connections.withTuple(tuple).isEmpty()
                        || plainCauses.get(tuple).isPresent() || classifier.isMarked(tuple))
                .findFirst().orElse(asked);
    }

    private FlowReport running(Flow flow) {
        Optional<PlainCause> cause = flow.plainCause;
        String summary = cause.map(found -> (flow.isUdp() ? "" : "It is routed as plain TCP. ")
                + found.explanation + " ").orElse("")
                + (steering.state(flow) == FlowState.FAILED
                        ? "Its rules failed, so it takes the plain route for now. " : "")
                + (pins.has(flow) ? "It is pinned. " : "") + flow.history().last().reason();
        if (steering.state(flow) == FlowState.BROKEN) {
            return FlowReport.of(flow.ends.tuple(), Optional.ofNullable(flow.connectionId()),
                    "Its path is broken, and it waits for its turn to be repaired.", cause, flow.history().changes(),
                    Optional.empty(), List.of()).in(flow.trafficClass());
        }
        Comparison comparison = new Comparison(flow);
        return FlowReport.of(flow.ends.tuple(), Optional.ofNullable(flow.connectionId()), summary, cause,
                flow.history().changes(), Optional.of(comparison.candidate(flow.route())),
                comparison.alternatives().map(comparison::candidate).collect(toList())).in(flow.trafficClass());
    }

    /** One flow's route beside others. */
    private final class Comparison {
        private final Flow flow;
        private final Port source;
        private final Port target;
        private final Optional<Membership> membership;
        private final Set<Direction> directions;
        private final PolicyName policy = env.setting(Settings.POLICY);
        private final Optional<Route> shortest;
        private final PathBottleneck present;

        Comparison(Flow flow) {
            this.flow = flow;
            source = flow.route().source();
            target = flow.route().target();
            membership = connections.membership(flow);
            directions = planner.dataDirections(flow);
            shortest = network.shortestPaths().route(source, target);
            present = new PathBottleneck(network, flow, flow.route(), directions);
        }

        /** The shortest, with and without drains; the policy's choice; the widest; the most unlike; the next. */
        Stream<Route> alternatives() {
            Optional<Route> undrained = network.whole() == network.topology()
                    ? Optional.empty() : new ShortestPaths(network.whole()).route(source, target);
            List<Route> known = Stream.concat(Stream.of(flow.route()), shortest.stream()).distinct().collect(toList());
            return Stream.of(shortest, undrained,
                    planner.replan(flow).map(plan -> plan.choice().route()),
                    ask(new LbaPolicy(env.setting(Settings.EXTRA_HOPS)), List.of()),
                    ask(DiversePolicy.DISJOINT, known), ask(DiversePolicy.K_SHORTEST, known))
                    .flatMap(Optional::stream).distinct().filter(route -> !route.equals(flow.route()));
        }

        private Optional<Route> ask(RoutingPolicy other, List<Route> unlike) {
            return other.plan(RouteRequest.of(source, target, directions, unlike, 0)
                    .forRunning(flow.placement().links(), flow.activity.dataBps()), network)
                    .map(plan -> plan.choice().route());
        }

        FlowReport.Candidate candidate(Route route) {
            PathBottleneck narrowest = new PathBottleneck(network, flow, route, directions);
            return FlowReport.Candidate.of(route, network.topology().delayMs(route), narrowest.availableBps,
                    narrowest.link, price(route), shortest.equals(Optional.of(route)), reason(route, narrowest));
        }

        private Optional<Double> price(Route route) {
            double price = directions.stream().flatMap(direction -> network.load().along(route, direction).stream())
                    .mapToDouble(LinkLoad::price).sum();
            return Optional.of(price * 1e6).filter(found -> found > 0 && policy == Policy.UTILITY);
        }

        private String reason(Route route, PathBottleneck narrowest) {
            if (route.equals(flow.route())) {
                return narrowest.link.kind() == LinkInfo.Kind.BETWEEN_SWITCHES ? "The flow is on it."
                        : "The flow is on it. An access link limits it, so no other path can give more.";
            }
            if (!network.topology().admits(route)) {
                return "It is drained, or about to end.";
            }
            if (pins.has(flow)) {
                return "The flow is pinned.";
            }
            if (flow.trafficClass().lowDelay()) {
                return String.format(Locale.ROOT, "Its class asks for low delay, and this takes %.1f ms against %.1f.",
                        network.topology().delayMs(route), network.topology().delayMs(flow.route()));
            }
            if (network.load().between(route, Direction.FORWARD).stream().anyMatch(LinkLoad::carriesLowDelay)
                    && policy == Policy.UTILITY) {
                return "Traffic that asks for low delay uses it.";
            }
            return sharedBottleneck(route).map(link -> "It shares the bottleneck " + link + " with another subflow.")
                    .orElseGet(() -> byFigures(route, narrowest.availableBps));
        }

        private String byFigures(Route route, double bps) {
            double margin = 1 + env.setting(Settings.MIN_GAIN);
            double laterMs = network.topology().delayMs(route) - network.topology().delayMs(flow.route());
            int moreHops = route.hops() - flow.route().hops();
            String rates = Words.rate(bps) + " against " + Words.rate(present.availableBps);
            if (bps * margin < present.availableBps) {
                return "It offers less: " + rates + ".";
            }
            if (bps <= present.availableBps * margin) {
                return "It offers about the same, " + rates + (moreHops > 0
                        ? ", and is " + Words.count(moreHops, "hop") + " longer."
                        : laterMs >= 1 ? ", and is " + Math.round(laterMs) + " ms slower." : ", so nothing is gained.");
            }
            return "It offers more now, " + rates + ", but " + obstacle(route) + ".";
        }

        private String obstacle(Route route) {
            if (!Set.of(Policy.UTILITY, Policy.LBA, Policy.LBA_ADJUST).contains(policy)) {
                return policy + " does not move a flow for its load";
            }
            if (policy == Policy.UTILITY) {
                return "utility moves a flow only within its delay bounds, and if that gains more than it costs others";
            }
            if (route.hops() > shortest.orElseThrow().hops() + env.setting(Settings.EXTRA_HOPS)) {
                return "it is longer than extraHops allows";
            }
            return policy == Policy.LBA ? "lba does not move a running flow"
                    : policy + " moves only a subflow that shares a lasting bottleneck with another of its connection";
        }

        private Optional<Link> sharedBottleneck(Route route) {
            Set<Link> taken = membership.map(planner::siblingRoutes).orElse(List.of()).stream()
                    .flatMap(sibling -> sibling.links().stream()).collect(toSet());
            return route.links().stream().filter(taken::contains).filter(link -> directions.stream().anyMatch(way ->
                    network.load().of(network.topology().edge(link).orElseThrow(), way).isBottleneck())).findFirst();
        }
    }
}
