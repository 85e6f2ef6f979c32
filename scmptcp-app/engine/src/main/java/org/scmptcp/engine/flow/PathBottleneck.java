package org.scmptcp.engine.flow;

import com.google.common.collect.ImmutableSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** The link of a route that has least to give a flow, and how much that is. */
public final class PathBottleneck {
    public final LinkName link;
    public final double availableBps;

    /** The route must be carried. A flow that is placed does not compete with itself. */
    public PathBottleneck(Network network, Flow flow, Route route, Set<Direction> directions) {
        Set<LinkLoad> own = flow.placement() == null ? Set.of() : ImmutableSet.copyOf(flow.placement().links());
        // After a move, and until its counters come, it counts for what is expected of it.
        double ownBps = own.isEmpty() ? 0 : Collections.max(flow.placement().ratesBps().values());
        double leastBps = Double.POSITIVE_INFINITY;
        Direction way = Direction.FORWARD;
        int index = 0;
        for (Direction direction : directions) {
            List<LinkLoad> loads = network.load().along(route, direction);
            for (int i = 0; i < loads.size(); i++) {
                double bps = own.contains(loads.get(i))
                        ? loads.get(i).availableToBps(ownBps) : loads.get(i).availableBps();
                if (bps < leastBps) {
                    leastBps = bps;
                    way = direction;
                    index = i;
                }
            }
        }
        link = LinkName.along(route.toward(way)).get(index);
        availableBps = leastBps;
    }
}
