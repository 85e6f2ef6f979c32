package org.scmptcp.engine.load;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.topology.Direction;

/** One flow's share in the load of the links along its route, until it is released. */
public final class Placement {
    private final Map<Direction, List<LinkLoad>> loads = new EnumMap<>(Direction.class);
    private final Set<Direction> active = EnumSet.noneOf(Direction.class);

    Placement(List<LinkLoad> forward, List<LinkLoad> reverse) {
        loads.put(Direction.FORWARD, forward);
        loads.put(Direction.REVERSE, reverse);
    }

    void expect(long nowMs, Set<Direction> directions, double bps) {
        setActive(directions);
        directions.forEach(direction -> loads.get(direction).forEach(load -> load.allow(this, nowMs, bps)));
    }

    /** Says in which directions the flow carries data. In the others it no longer counts. */
    public void setActive(Set<Direction> directions) {
        for (Direction direction : Direction.values()) {
            if (directions.contains(direction) && active.add(direction)) {
                loads.get(direction).forEach(load -> load.addFlows(1));
            } else if (!directions.contains(direction) && active.remove(direction)) {
                for (LinkLoad load : loads.get(direction)) {
                    load.addFlows(-1);
                    load.disallow(this);
                }
            }
        }
    }

    public void release() {
        setActive(Set.of());
    }
}
