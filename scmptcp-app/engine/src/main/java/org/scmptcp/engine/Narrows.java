package org.scmptcp.engine;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** The link of a route that has least to give a flow, and how much that is. */
final class Narrows {
    final LinkName link;
    final double availableBps;

    /** The route must be carried. A flow that is placed does not compete with itself. */
    Narrows(Context context, Flow flow, Route route, Set<Direction> directions) {
        Set<LinkLoad> own = flow.placement == null ? Set.of() : ImmutableSet.copyOf(flow.placement.links());
        double ownBps = own.isEmpty() ? 0 : flow.activity.dataBps();
        double leastBps = Double.POSITIVE_INFINITY;
        Direction way = Direction.FORWARD;
        int index = 0;
        for (Direction direction : directions) {
            List<LinkLoad> loads = context.load().along(route, direction);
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

    /** Records a choice in the flow's dossier. It must come before the flow counts on the new route. */
    static RouteChange record(
            Context context, Flow flow, Choice choice, Set<Direction> directions, RouteChange.Cause cause) {
        RouteChange step = RouteChange.of(context.nowMs(), cause, context.setting(Settings.POLICY), choice.route(),
                choice.expectedBps(), new Narrows(context, flow, choice.route(), directions).link);
        context.archive.add(flow.dossier, step);
        return step;
    }
}
