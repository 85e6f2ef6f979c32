package org.scmptcp.engine.routing;

import java.util.List;
import java.util.Optional;

/** The baseline: every flow takes the route that an ordinary network would give it, whatever the load. */
public final class ShortestPolicy implements RoutingPolicy {
    @Override
    public Optional<RoutePlan> plan(RouteRequest request, NetworkView network) {
        return network.shortestPaths().route(request.source(), request.target())
                .map(route -> RoutePlan.of(request.choose(route, network.load()), List.of()));
    }
}
