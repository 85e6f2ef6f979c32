package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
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
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PathInfo;

/** Asks the policy for a flow's route, turns its plan into a command, and caches the routes of the extra subflows. */
final class Planner {
    /** Long enough for a handshake over a slow path, with its SYN sent twice. */
    private static final long CACHE_MS = 5000;
    private static final long SILENT_MS = 2000;
    private static final Set<Direction> BOTH = Sets.immutableEnumSet(EnumSet.allOf(Direction.class));

    private final Context context;
    private final FlowTable flows;
    /** By connection; at most {@link PathControl#MAX_COUNT} for each of its subflows. */
    private final ListMultimap<String, CachedRoute> cache = MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private Topology checkedIn = Topology.EMPTY;

    Planner(Context context, FlowTable flows) {
        this.context = context;
        this.flows = flows;
    }

    /** Gives the flow its route, its share of the load and its command, and tells whether there was a route. */
    boolean route(Flow flow, Port source, Port target, Optional<Membership> membership, Optional<PathInfo> info,
            Step.Cause cause) {
        Set<Direction> directions = membership.map(this::dataDirections).orElse(BOTH);
        Optional<Choice> pinned = context.pins.choice(flow, source, target, directions);
        Optional<RoutePlan> found = pinned.map(choice -> RoutePlan.of(choice, List.of()))
                .or(() -> membership.filter(member -> info.isPresent())
                        .flatMap(member -> takeCached(member, source, target)))
                .or(() -> {
                    List<Route> siblings = membership.map(this::siblingRoutes).orElse(List.of());
                    int spare = membership.isEmpty() || info.isEmpty() ? 0 : Math.min(PathControl.MAX_COUNT,
                            Math.min(info.get().maxSubflows(), Connection.MAX_SUBFLOWS) - siblings.size() - 1);
                    RouteRequest request = RouteRequest.of(source, target, directions, siblings, Math.max(0, spare));
                    return policy().plan(request.withTuple(flow.ends.tuple()), context);
                });
        if (found.isEmpty()) {
            return false;
        }
        RoutePlan plan = found.get();
        boolean refused = plan.unwanted() && info.isPresent()
                && flows.hasWorkingSubflow(membership.orElseThrow().connection, flow.ends, context);
        assign(flow, plan.choice(), directions, pinned.isPresent() ? Step.Cause.PIN : cause);
        flow.placement = place(plan.choice(), refused ? Set.of() : directions);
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

    /** The route that a running flow would get now. */
    Optional<RoutePlan> replan(
            Flow flow, Port source, Port target, Optional<Membership> membership, Set<Direction> directions) {
        List<Route> siblings = membership.map(this::siblingRoutes).orElse(List.of());
        return policy().plan(RouteRequest.of(source, target, directions, siblings, 0)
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

    /** Caches a route for a subflow that the host is about to be asked for, and counts it as load. */
    void reserve(Flow origin, Membership member, Choice choice, Set<Direction> directions) {
        cache.put(member.connection.id(),
                new CachedRoute(origin, member.openedByServer, choice, place(choice, directions), context.nowMs()));
    }

    /** The directions in which a running flow carries data, or failing that its siblings do, or both. */
    Set<Direction> dataDirections(Flow flow, Optional<Membership> membership) {
        return flow.activity.dataRates().filter(rates -> !rates.isEmpty()).map(Map::keySet)
                .or(() -> membership.map(this::dataDirections)).orElse(BOTH);
    }

    /** Drops the routes that were cached for the subflows which this flow was to ask for. */
    void cancel(Flow flow) {
        cache.get(flow.connectionId).removeIf(cached -> cached.releaseIf(cached.origin == flow));
    }

    void expire() {
        boolean changed = checkedIn != context.topology();
        checkedIn = context.topology();
        cache.values().removeIf(cached -> cached.releaseIf(
                context.nowMs() - cached.atMs >= CACHE_MS || changed && !checkedIn.admits(cached.choice.route())));
    }

    private RoutingPolicy policy() {
        context.work.routesPlanned++;
        return context.settings().routingPolicy();
    }

    private Placement place(Choice choice, Set<Direction> directions) {
        return context.load().place(context.nowMs(), choice.route(), directions, choice.expectedBps());
    }

    private Optional<RoutePlan> takeCached(Membership member, Port source, Port target) {
        for (CachedRoute cached : cache.get(member.connection.id())) {
            Route route = cached.choice.route();
            if (cached.releaseIf(route.source().equals(source) && route.target().equals(target)
                    && context.topology().admits(route))) {
                cache.remove(member.connection.id(), cached);
                return Optional.of(RoutePlan.of(cached.choice, List.of()));
            }
        }
        return Optional.empty();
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

    /** The way in which the flow's forward direction runs along a sibling, which the other host may have opened. */
    private static Direction along(Membership member, boolean siblingOpenedByServer) {
        return siblingOpenedByServer == member.openedByServer ? Direction.FORWARD : Direction.REVERSE;
    }

    /** The routes of the live siblings, and of those that the host has been asked for. */
    List<Route> siblingRoutes(Membership member) {
        return Stream.concat(
                siblings(member).map(sibling -> sibling.route().toward(along(member, sibling.openedByServer()))),
                cache.get(member.connection.id()).stream()
                        .map(cached -> cached.choice.route().toward(along(member, cached.openedByServer))))
                .collect(toList());
    }

    /** The directions in which the siblings carry data, or both if that is not known. */
    private Set<Direction> dataDirections(Membership member) {
        Set<Direction> directions = EnumSet.noneOf(Direction.class);
        siblings(member).forEach(sibling -> flows.get(sibling.ends()).flatMap(flow -> flow.activity.dataRates())
                .ifPresent(found -> found.keySet().forEach(direction -> directions.add(
                        sibling.openedByServer() == member.openedByServer ? direction : direction.opposite()))));
        return directions.isEmpty() ? BOTH : directions;
    }

    private static final class CachedRoute {
        final Flow origin;
        final boolean openedByServer;
        final Choice choice;
        final Placement placement;
        final long atMs;

        CachedRoute(Flow origin, boolean openedByServer, Choice choice, Placement placement, long atMs) {
            this.origin = origin;
            this.openedByServer = openedByServer;
            this.choice = choice;
            this.placement = placement;
            this.atMs = atMs;
        }

        boolean releaseIf(boolean condition) {
            if (condition) {
                placement.release();
            }
            return condition;
        }
    }
}
