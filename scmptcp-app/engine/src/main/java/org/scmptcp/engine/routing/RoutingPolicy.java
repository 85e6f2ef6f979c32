package org.scmptcp.engine.routing;

import java.util.Optional;

/** Chooses the route of a new flow, and those of any further subflows that would be worth opening. */
public interface RoutingPolicy {
    /** Returns nothing only if the request's two ports are not connected. */
    Optional<RoutePlan> plan(RouteRequest request, NetworkView network);
}
