package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.operate.Step;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PathInfo;

/** Asks the policy for a flow's route, turns its plan into a command, and reserves routes for the extra subflows. */
final class Planner {
    private static final long SILENT_MS = 2000;
    private static final Set<Direction> BOTH = Sets.immutableEnumSet(EnumSet.allOf(Direction.class));

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Reservations reservations;

    Planner(Context context, FlowTable flows, Connections connections) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        reservations = new Reservations(context);
    }

    /** Gives the flow its route, its share of the load and its command, and tells whether there was a route. */
    boolean route(Flow flow, Port source, Port target, Optional<Membership> membership, Optional<PathInfo> info,
            Step.Cause cause) {
        Set<Direction> directions = membership.map(this::dataDirections).orElse(BOTH);
        Optional<Choice> pinned = context.pins.choice(flow, source, target, directions);
        Optional<Choice> reserved = membership.filter(member -> pinned.isEmpty() && info.isPresent())
                .flatMap(member -> flow.claim == null
                        ? takeReserved(member, source, target) : reservations.lend(flow, member, source, target));
        Optional<RoutePlan> found = pinned.or(() -> reserved).map(choice -> RoutePlan.of(choice, List.of())).or(() -> {
            List<Route> siblings = membership.map(this::siblingRoutes).orElse(List.of());
            int spare = membership.isEmpty() ? 0 : spare(info, siblings.size() + 1);
            Function<List<Route>, Optional<RoutePlan>> ask = others -> policy().plan(
                    RouteRequest.of(source, target, directions, others, spare).withTuple(flow.ends.tuple()), context);
            if (flow.claim == null || context.claims.oldestRouted().isEmpty()) {
                return ask.apply(siblings);
            }
            if (info.isPresent()) {
                flow.claim.lentRoutes = reservations.routesBetween(flow.claim.guess, source, target);
            }
            return amongClaims(flow.claim, siblings, ask);
        });
        if (found.isEmpty()) {
            return false;
        }
        RoutePlan plan = found.get();
        boolean refused = plan.unwanted() && info.isPresent()
                && flows.hasWorkingSubflow(membership.orElseThrow().connection, flow.ends, context);
        assign(flow, plan.choice(), directions, pinned.isPresent() ? Step.Cause.PIN : cause);
        Set<Direction> loaded = refused ? Set.of() : directions;
        flow.placement = place(plan.choice(), flow.claim == null ? loaded : Set.of());
        if (flow.claim != null) {
            flow.claim.choice = plan.choice();
            flow.claim.directions = loaded;
            flow.claim.unload = context.tentative
                    .add(flow.route, reserved.isPresent() ? Set.of() : loaded, plan.choice().expectedBps());
        }
        if (refused) {
            flow.control = PathControl.close(info.get().pathId());
        } else if (!plan.extras().isEmpty()) {
            flow.control = PathControl.open(info.orElseThrow().pathId(), plan.extras().size());
            plan.extras().forEach(extra -> reserve(flow, membership.orElseThrow(), extra, directions));
        }
        return true;
    }

    /** Gives a flow the route that it is on already. The links' counters hold its load. */
    void keep(Flow flow, Route route) {
        Choice choice = Choice.of(route, new Narrows(context, flow, route, BOTH).availableBps);
        assign(flow, choice, BOTH, Step.Cause.RECOVERED);
        flow.placement = place(choice, Set.of());
    }

    private void assign(Flow flow, Choice choice, Set<Direction> directions, Step.Cause cause) {
        Narrows.record(context, flow, choice, directions, cause);
        flow.fixed = context.pins.get(flow.ends.tuple()).isPresent();
        flow.route = choice.route();
    }

    /** How many more subflows a host may be asked for, if it has so many. */
    private static int spare(Optional<PathInfo> info, int subflows) {
        int limit = Math.min(info.map(PathInfo::maxSubflows).orElse(0), Connection.MAX_SUBFLOWS);
        return Ints.constrainToRange(limit - subflows, 0, PathControl.MAX_COUNT);
    }

    /**
     * Joins that open together must not all take one path, so an unproven join keeps clear of the others. But it is not
     * refused for their sake. {@link Corrections} looks at it again when they are settled.
     */
    private Optional<RoutePlan> amongClaims(
            Claim claim, List<Route> siblings, Function<List<Route>, Optional<RoutePlan>> ask) {
        Membership member = claim.guess;
        List<Route> all = new ArrayList<>(siblings);
        context.claims.routedIn(claim.connectionId()).stream()
                .filter(other -> !other.directions.isEmpty()
                        && !reservations.isBorrowing(other.flow, claim.connectionId()))
                .forEach(other -> all.add(other.flow.route.toward(member.along(other.guess.openedByServer))));
        reservations.tentativeRoutes(member).forEach(all::add);
        claim.gaveWay = true;
        Optional<RoutePlan> together = context.tentative.supposing(() -> ask.apply(all));
        if (together.filter(RoutePlan::unwanted).isEmpty()) {
            return together;
        }
        RoutePlan alone = ask.apply(siblings).orElseThrow();
        if (alone.unwanted() && claim.lentRoutes.isEmpty()) {
            return together;
        }
        claim.routesAlone = claim.lentRoutes.isEmpty() ? List.of(alone.choice().route()) : claim.lentRoutes;
        return Optional.of(RoutePlan.of(together.get().choice(), List.of()));
    }

    /** Makes real what was tentative about a join that has just been proved. */
    void confirm(Claim claim, Membership member) {
        claim.unload.run();
        claim.flow.placement = place(claim.choice, claim.directions);
        int subflows = (int) (siblings(member).count() + reservations.routes(member).count()) + 1;
        flows.confirm(claim.flow);
        reservations.confirm(claim.flow, claim.connectionId(), spare(claim.syn.options().pathInfo(), subflows));
    }

    /** Gives up all that a flow has of the network. */
    void release(Flow flow) {
        flow.placement.release();
        if (flow.claim != null) {
            flow.claim.unload.run();
        }
        cancel(flow);
    }

    /** Takes back what {@link #route} reserved, for a flow that is not admitted after all. */
    void undo(Flow flow, Optional<Membership> membership) {
        release(flow);
        membership.ifPresent(member -> reservations.cancel(flow, member.connection.id()));
    }

    /** The route that a running flow would get now. */
    Optional<RoutePlan> replan(Flow flow) {
        return replan(flow, flow.route.source(), flow.route.target());
    }

    /** The same between other host ports. */
    Optional<RoutePlan> replan(Flow flow, Port source, Port target) {
        List<Route> siblings = connections.membership(flow).map(this::siblingRoutes).orElse(List.of());
        return policy().plan(RouteRequest.of(source, target, dataDirections(flow), siblings, 0)
                .withTuple(flow.ends.tuple()).forRunning(flow.placement.links(), flow.activity.dataBps()), context);
    }

    /** The route of one more subflow between the same addresses as a flow, if the policy would want one. */
    Optional<Choice> planAnother(Flow like, Membership member, Set<Direction> directions) {
        List<Route> siblings = new ArrayList<>(siblingRoutes(member));
        siblings.add(like.route);
        return policy()
                .plan(RouteRequest.of(like.route.source(), like.route.target(), directions, siblings, 0), context)
                .filter(plan -> !plan.unwanted()).map(RoutePlan::choice);
    }

    /** Keeps a route for a subflow that the host is about to be asked for, and counts it as load. */
    void reserve(Flow origin, Membership member, Choice choice, Set<Direction> directions) {
        reservations.add(origin, member, choice, directions);
    }

    Optional<Choice> takeReserved(Membership member, Port source, Port target) {
        return reservations.take(member, source, target);
    }

    /** The directions in which a running flow carries data, or failing that its siblings do, or both. */
    Set<Direction> dataDirections(Flow flow) {
        return flow.activity.dataRates().filter(rates -> !rates.isEmpty()).map(Map::keySet)
                .or(() -> connections.membership(flow).map(this::dataDirections)).orElse(BOTH);
    }

    /** Drops the routes that were reserved for the subflows which this flow was to ask for. */
    void cancel(Flow flow) {
        reservations.cancel(flow, flow.claim == null ? flow.connectionId : flow.claim.connectionId());
    }

    void expire() {
        reservations.expire();
    }

    private RoutingPolicy policy() {
        context.work.routesPlanned++;
        return context.settings().routingPolicy();
    }

    private Placement place(Choice choice, Set<Direction> directions) {
        return context.load().place(context.nowMs(), choice.route(), directions, choice.expectedBps());
    }

    /** The other live subflows. One that is silent while another carries data is taken to be closed. */
    private Stream<Subflow> siblings(Membership member) {
        List<Subflow> live = member.connection.subflows().stream().filter(Subflow::isLive).collect(toList());
        Function<Subflow,
                Optional<Activity>> activity = subflow -> flows.get(subflow.ends()).map(flow -> flow.activity);
        boolean busy = live.stream()
                .anyMatch(subflow -> activity.apply(subflow).filter(a -> a.dataBps() > 0).isPresent());
        return live.stream().filter(subflow -> !subflow.ends().equals(member.ends)
                && !(busy && activity.apply(subflow).filter(a -> a.quietMs() >= SILENT_MS).isPresent()));
    }

    /** The routes of the live siblings, and of those that the host has been asked for. */
    List<Route> siblingRoutes(Membership member) {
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
