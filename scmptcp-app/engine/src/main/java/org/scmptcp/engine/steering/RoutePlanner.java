package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Activity;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowHistories;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.PathBottleneck;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.plugin.Plugins;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.QuickestPolicy;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.PolicyName;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.utility.Windows;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PathInfo;

/** Asks the policy for a flow's route, turns its plan into a command, and reserves routes for the extra subflows. */
public final class RoutePlanner {
    private static final long SILENT_MS = 2000;
    private static final Set<Direction> BOTH = Sets.immutableEnumSet(EnumSet.allOf(Direction.class));

    private final Environment env;
    private final PlanSchedule schedule;
    private final Network network;
    private final FlowTable flows;
    private final FlowHistories histories;
    private final Connections connections;
    private final Classifier classifier;
    private final Pins pins;
    private final Plugins plugins;
    private final Reservations reservations;
    private long routesPlanned;

    public RoutePlanner(Environment env, PlanSchedule schedule, Network network, FlowTable flows,
            FlowHistories histories, Connections connections, Classifier classifier, Pins pins, Plugins plugins) {
        this.env = env;
        this.schedule = schedule;
        this.network = network;
        this.flows = flows;
        this.histories = histories;
        this.connections = connections;
        this.classifier = classifier;
        this.pins = pins;
        this.plugins = plugins;
        reservations = new Reservations(env, network);
    }

    /** Gives a running flow its route and its share of the load, and tells whether there was a route. */
    public boolean route(Flow flow, Port source, Port target, Optional<Membership> membership,
            RouteChange.Cause cause) {
        Set<Direction> directions = membership.map(this::dataDirections).orElse(BOTH);
        Optional<Choice> pinned = pins.choice(flow, source, target, directions);
        Optional<Choice> choice = pinned.or(() -> ask(flow.trafficClass(), RouteRequest.of(source, target, directions,
                membership.map(this::siblingRoutes).orElse(List.of()), 0).withTuple(flow.ends.tuple()))
                .map(RoutePlan::choice));
        choice.ifPresent(found ->
                assign(flow, found, directions, directions, pinned.isPresent() ? RouteChange.Cause.PIN : cause));
        return choice.isPresent();
    }

    /**
     * The same for a subflow whose handshake has just ended.
     *
     * @param owed takes the command that its opener is still to be given, beyond the one that the handshake carried
     */
    public boolean routeNew(Flow flow, Route plain, Membership member, Optional<PathInfo> info,
            Optional<PathControl> carried, Consumer<PathControl> owed) {
        Optional<RoutePlan> found = info.flatMap(given -> reservations.take(member, plain.source(), plain.target()))
                .map(choice -> RoutePlan.of(choice, List.of())).or(() -> plan(member, plain, info, 0));
        if (found.isEmpty()) {
            return false;
        }
        RoutePlan plan = found.get();
        Optional<PathControl> wanted = info.flatMap(given -> command(member, plan, given));
        boolean refused = carried.or(() -> wanted).filter(control -> !control.opens()).isPresent();
        Set<Direction> directions = dataDirections(member);
        assign(flow, plan.choice(), directions, refused ? Set.of() : directions, RouteChange.Cause.OPENED);
        if (refused) {
            wanted.filter(close -> carried.isEmpty()).ifPresent(owed);
        } else if (wanted.filter(PathControl::opens).isPresent()) {
            plan.extras().forEach(extra -> reserve(flow, member, extra, directions));
            int more = plan.extras().size() - carried.map(PathControl::count).orElse(0);
            if (more > 0) {
                owed.accept(PathControl.open(wanted.get().pathId(), more));
            }
        }
        return true;
    }

    /**
     * What the opener of a subflow would be told if its handshake ended now. It changes nothing.
     *
     * @param promised the subflows that other handshakes may yet add to the connection
     */
    public Optional<PathControl> advise(Membership member, Route plain, PathInfo info, int promised) {
        return reservations.has(member, plain.source(), plain.target()) ? Optional.empty()
                : plan(member, plain, Optional.of(info), promised).flatMap(plan -> command(member, plan, info));
    }

    private Optional<RoutePlan> plan(Membership member, Route plain, Optional<PathInfo> info, int promised) {
        List<Route> siblings = siblingRoutes(member);
        int spare = schedule.isEnding(member.ends) ? 0 : spare(info, siblings.size() + 1 + promised);
        return ask(classifier.of(member),
                RouteRequest.of(plain.source(), plain.target(), dataDirections(member), siblings, spare)
                        .withTuple(member.ends.tuple()));
    }

    private Optional<PathControl> command(Membership member, RoutePlan plan, PathInfo info) {
        if (plan.unwanted() && flows.hasWorkingSubflow(member.connection, member.ends, schedule, env.nowMs())) {
            return Optional.of(PathControl.close(info.pathId()));
        }
        return plan.extras().isEmpty() ? Optional.empty()
                : Optional.of(PathControl.open(info.pathId(), plan.extras().size()));
    }

    /**
     * Routes a UDP flow that was met on its plain route, at about a rate, and tells whether there was a route.
     *
     * <p>Asked now, a policy would take the flow's own load for that of others, and move it for nothing. So it stays
     * under {@code utility}, which moves it once its counters show a gain. Other policies would never look again.
     */
    public boolean routeMet(Flow flow, Route plain, double bps) {
        if (env.setting(Settings.POLICY) != Policy.UTILITY || pins.has(flow) || flow.trafficClass().lowDelay()) {
            return route(flow, plain.source(), plain.target(), Optional.empty(), RouteChange.Cause.RESUMED);
        }
        assign(flow, Choice.of(plain, bps), Set.of(Direction.FORWARD), BOTH, RouteChange.Cause.MET);
        return true;
    }

    /** Gives a flow the route that it is on already. The links' counters hold its load. */
    void keep(Flow flow, Route route) {
        Choice choice = Choice.of(route, new PathBottleneck(network, flow, route, BOTH).availableBps);
        assign(flow, choice, BOTH, Set.of(), RouteChange.Cause.RECOVERED);
    }

    /**
     * The one place where a flow gets a route.
     *
     * @param directions those that carry its data
     * @param loaded those in which it is to count as load until its counters come
     */
    RouteChange assign(
            Flow flow, Choice choice, Set<Direction> directions, Set<Direction> loaded, RouteChange.Cause cause) {
        Route route = choice.route();
        boolean lowDelay = flow.trafficClass().lowDelay();
        if (lowDelay) {
            classifier.lowDelayLinks.mark(route);
        }
        PolicyName policy = env.setting(Settings.POLICY);
        RouteChange change = RouteChange.of(env.nowMs(), cause, choice.byStandIn() ? policy.builtIn() : policy,
                lowDelay, route, choice.expectedBps(), new PathBottleneck(network, flow, route, directions).link);
        histories.add(flow.history(), change);
        if (flow.placement() != null) {
            flow.placement().release();
            flow.demand.setLimitAfterMove(Windows.limitBps(flow.demand.limitBps(),
                    network.topology().delayMs(flow.route()), network.topology().delayMs(route)));
        }
        flows.setRoute(flow, route,
                network.load().place(env.nowMs(), route, loaded, choice.expectedBps(), flow.isUdp()));
        return change;
    }

    /** How many more subflows a host may be asked for, if it has so many. */
    private static int spare(Optional<PathInfo> info, int subflows) {
        int limit = Math.min(info.map(PathInfo::maxSubflows).orElse(0), Connection.MAX_SUBFLOWS);
        return Ints.constrainToRange(limit - subflows, 0, PathControl.MAX_COUNT);
    }

    /** Gives up all that a flow has of the network. */
    void release(Flow flow) {
        flow.placement().release();
        reservations.cancel(flow, flow.connectionId());
    }

    /** Takes back what {@link #routeNew} reserved, for a flow that is not admitted after all. */
    public void undo(Flow flow, Optional<Membership> membership) {
        release(flow);
        membership.ifPresent(member -> reservations.cancel(flow, member.connection.id()));
    }

    /** The route that a running flow would get now. */
    public Optional<RoutePlan> replan(Flow flow) {
        return replan(flow, flow.route().source(), flow.route().target());
    }

    /** The same between other host ports. */
    public Optional<RoutePlan> replan(Flow flow, Port source, Port target) {
        List<Route> siblings = connections.membership(flow).map(this::siblingRoutes).orElse(List.of());
        return ask(flow.trafficClass(), RouteRequest.of(source, target, dataDirections(flow), siblings, 0)
                .withTuple(flow.ends.tuple()).forRunning(flow.placement().links(), flow.activity.dataBps()));
    }

    /** The route of one more subflow between the same addresses as a flow, if the policy would want one. */
    public Optional<Choice> planAnother(Flow like, Membership member, Set<Direction> directions) {
        List<Route> siblings = new ArrayList<>(siblingRoutes(member));
        siblings.add(like.route());
        return ask(like.trafficClass(),
                RouteRequest.of(like.route().source(), like.route().target(), directions, siblings, 0))
                .filter(plan -> !plan.unwanted() && !like.trafficClass().lowDelay()).map(RoutePlan::choice);
    }

    /** Keeps a route for a subflow that the host is about to be asked for, and counts it as load. */
    public void reserve(Flow origin, Membership member, Choice choice, Set<Direction> directions) {
        reservations.add(origin, member, choice, directions);
    }

    /** The directions in which a running flow carries data, or failing that its siblings do, or both. */
    public Set<Direction> dataDirections(Flow flow) {
        // The way that it is counted outlasts a move, and a time-out.
        return Optional.ofNullable(flow.placement()).map(Placement::ratesBps).filter(rates -> rates.size() == 1)
                .or(() -> flow.activity.dataRates().filter(rates -> !rates.isEmpty())).map(Map::keySet)
                .or(() -> connections.membership(flow).map(this::dataDirections)).orElse(BOTH);
    }

    /** How often the policy has been asked. */
    public long routesPlanned() {
        return routesPlanned;
    }

    /** Gives up the reserved routes that can no longer be taken, before they are counted in a repair. */
    public void topologyChanged() {
        reservations.expire();
    }

    private Optional<RoutePlan> ask(TrafficClass trafficClass, RouteRequest request) {
        routesPlanned++;
        RoutingPolicy policy =
                trafficClass.lowDelay() ? new QuickestPolicy() : plugins.before(env.settings().routingPolicy());
        return policy.plan(request.withWeight(trafficClass.weight()), network);
    }

    /** The other live subflows. One that is silent while another carries data is taken to be closed. */
    private Stream<Subflow> siblings(Membership member) {
        List<Subflow> live = member.connection.subflows().stream().filter(Subflow::isLive).collect(toList());
        Function<Subflow, Optional<Activity>> activity =
                subflow -> flows.get(subflow.ends()).map(flow -> flow.activity);
        boolean busy = live.stream()
                .anyMatch(subflow -> activity.apply(subflow).filter(a -> a.dataBps() > 0).isPresent());
        return live.stream().filter(subflow -> !subflow.ends().equals(member.ends)
                && !(busy && activity.apply(subflow).filter(a -> a.quietMs() >= SILENT_MS).isPresent()));
    }

    /** The routes of the live siblings, and of those that the host has been asked for. */
    public List<Route> siblingRoutes(Membership member) {
        return Stream.concat(
                siblings(member).map(sibling -> sibling.route().toward(member.along(sibling.openedByServer()))),
                reservations.routes(member)).collect(toList());
    }

    /** The directions in which the siblings carry data, or both if that is not known. */
    private Set<Direction> dataDirections(Membership member) {
        Set<Direction> directions = EnumSet.noneOf(Direction.class);
        siblings(member).forEach(sibling -> flows.get(sibling.ends()).flatMap(flow -> flow.activity.dataRates())
                .ifPresent(found -> found.keySet().forEach(direction -> directions.add(
                        sibling.openedByServer() == member.openedByServer ? direction : direction.opposite()))));
        return directions.isEmpty() ? BOTH : directions;
    }
}
