package org.scmptcp.engine.load;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.topology.Direction;

/** One flow's share in the load of the links along its route, until it is released. */
public final class Placement {
    private final Map<Direction, List<LinkLoad>> loads = new EnumMap<>(Direction.class);
    private final Map<Direction, Double> ratesBps = new EnumMap<>(Direction.class);

    Placement(List<LinkLoad> forward, List<LinkLoad> reverse) {
        loads.put(Direction.FORWARD, forward);
        loads.put(Direction.REVERSE, reverse);
    }

    void expect(long nowMs, Set<Direction> directions, double bps) {
        setRates(Maps.asMap(directions, direction -> bps));
        directions.forEach(direction -> loads.get(direction).forEach(load -> load.allow(this, nowMs, bps)));
    }

    /** Gives the rate of each direction in which the flow carries data. In the others it no longer counts. */
    public void setRates(Map<Direction, Double> newRatesBps) {
        for (Direction direction : Direction.values()) {
            int flows = Boolean.compare(newRatesBps.containsKey(direction), ratesBps.containsKey(direction));
            double bps = newRatesBps.getOrDefault(direction, 0.0) - ratesBps.getOrDefault(direction, 0.0);
            for (LinkLoad load : loads.get(direction)) {
                load.addRouted(flows, bps);
                if (flows < 0) {
                    load.disallow(this);
                }
            }
        }
        ratesBps.clear();
        ratesBps.putAll(newRatesBps);
    }

    /** The rate for which the flow counts, in each direction in which it does. */
    public Map<Direction, Double> ratesBps() {
        return Maps.immutableEnumMap(ratesBps);
    }

    /** The links on which the flow counts. */
    public List<LinkLoad> links() {
        return ratesBps.keySet().stream().flatMap(direction -> loads.get(direction).stream()).collect(toList());
    }

    public void release() {
        setRates(Map.of());
    }
}
