package org.scmptcp.engine.routing;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Tuple;

/** A flow that needs a route. */
@AutoValue
public abstract class RouteRequest {
    public abstract Port source();

    public abstract Port target();

    /** The directions that carry data. A handshake does not tell an upload from a download, so often both. */
    public abstract ImmutableSet<Direction> directions();

    /** The routes of the connection's other subflows, each starting at the same host as this one. */
    public abstract ImmutableList<Route> siblings();

    /** How many more subflows the host could be asked for. */
    public abstract int spareSubflows();

    /** The flow's tuple, unless it is yet to be opened. */
    public abstract Optional<Tuple> tuple();

    /** How much its connection counts, where one of no class counts 1. */
    public abstract double weight();

    /** The links that the flow loads already, if it is being rerouted. */
    abstract ImmutableSet<LinkLoad> ownLinks();

    abstract double ownBps();

    public static RouteRequest of(
            Port source, Port target, Set<Direction> directions, List<Route> siblings, int spareSubflows) {
        return new AutoValue_RouteRequest(source, target, Sets.immutableEnumSet(directions),
                ImmutableList.copyOf(siblings), spareSubflows, Optional.empty(), 1, ImmutableSet.of(), 0);
    }

    public RouteRequest withTuple(Tuple tuple) {
        return new AutoValue_RouteRequest(source(), target(), directions(), siblings(), spareSubflows(),
                Optional.of(tuple), weight(), ownLinks(), ownBps());
    }

    public RouteRequest withWeight(double weight) {
        return new AutoValue_RouteRequest(source(), target(), directions(), siblings(), spareSubflows(), tuple(),
                weight, ownLinks(), ownBps());
    }

    /** The same request for a flow that is running, which does not compete with itself. */
    public RouteRequest forRunning(Collection<LinkLoad> links, double bps) {
        return new AutoValue_RouteRequest(source(), target(), directions(), siblings(), spareSubflows(), tuple(),
                weight(), ImmutableSet.copyOf(links), bps);
    }

    /** The link's capacity that no other flow uses. */
    public double spareBps(LinkLoad link) {
        return Math.max(0, link.capacityBps() - link.rateBps() + (ownLinks().contains(link) ? ownBps() : 0));
    }

    public double availableBps(LinkLoad link) {
        return ownLinks().contains(link) ? link.availableToBps(ownBps()) : link.availableBps();
    }

    /** Expects the available bandwidth of the route's narrowest link, access links included. */
    public Choice choose(Route route, LoadModel load) {
        return Choice.of(route, directions().stream().flatMap(direction -> load.along(route, direction).stream())
                .mapToDouble(this::availableBps).min().orElseThrow());
    }
}
