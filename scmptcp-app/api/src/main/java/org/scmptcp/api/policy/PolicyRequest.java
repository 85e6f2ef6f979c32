package org.scmptcp.api.policy;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * A flow that needs a path, and the network as it is now. It is valid only during the call that was given it. Later
 * releases may add methods, so implement it only in tests.
 */
public interface PolicyRequest {
    /** The switch of the host that opened the flow. It differs from the egress, and some path leads there. */
    String ingress();

    String egress();

    /** The address and port of the host that opened the flow, unless that is yet to be done. */
    Optional<InetSocketAddress> src();

    Optional<InetSocketAddress> dst();

    boolean isUdp();

    /** The weight of the flow's traffic class, or 1. */
    double weight();

    /**
     * The paths of the connection's other subflows. They run from the same host as this one, though perhaps from
     * another switch. A link that has just failed is left out.
     */
    List<List<Hop>> siblings();

    /** How many more subflows the host could be asked for. */
    int spareSubflows();

    /** The links on which a new path may leave a switch: not those that are drained, or about to end. */
    List<Hop> hopsFrom(String switchId);

    /**
     * The path from the ingress to the egress with the least sum of costs, and of those the fewest hops.
     *
     * @param cost at least 0; infinite for a hop that must not be taken
     */
    default Optional<List<Hop>> cheapestPath(ToDoubleFunction<Hop> cost) {
        return PathSearch.cheapest(this, cost);
    }
}
