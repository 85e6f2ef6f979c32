package org.scmptcp.engine.flow;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Tuple;

/** Turns the counters of a flow's entries into its rates, its demand, and its share in the links' load. */
public final class FlowCounters {
    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;

    public FlowCounters(Environment env, Network network, FlowTable flows, Connections connections) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
    }

    /** Takes the total of one direction, which its tuple names, and the time on its switch's clock. */
    public void read(Flow flow, Tuple tuple, long bytes, long clockMs) {
        Direction direction = flow.directionOf(tuple);
        flow.activity.readAtMs(direction).ifPresent(atMs -> network.load().rulePolledAfter(env.nowMs() - atMs));
        connections.totals().measuring(flow, () -> flow.activity.read(env.nowMs(), direction, bytes, clockMs));
        flow.activity.dataRates().ifPresent(rates -> {
            Set<Direction> counted = flow.placement.ratesBps().keySet();
            if (rates.keySet().equals(counted)) {
                flow.demand.confirm(env.nowMs());
            } else if (counted.size() == 1
                    && flow.demand.mayBeStarved(env.nowMs(), flow.activity.dataBps(), flow.placement.links())) {
                flow.placement.setRates(Maps.toMap(counted, way -> rates.getOrDefault(way, 0.0)));
                return;
            }
            // Counters are most of the engine's work, and those of acknowledgements seldom change the load.
            if (rates.containsKey(direction) || !rates.equals(flow.placement.ratesBps())) {
                List<LinkLoad> links = flow.placement.setRates(rates);
                if (rates.containsKey(direction)) {
                    flow.demand.read(env.nowMs(), flow.activity.dataBps(), links, siblingsBps(flow));
                }
            }
            if (!rates.isEmpty()) {
                connections.carriedData(flow);
            }
        });
    }

    private double siblingsBps(Flow flow) {
        return connections.of(flow).map(flows::live).orElse(List.of()).stream()
                .filter(other -> other != flow && other.demand.bps() > 0).mapToDouble(other -> other.demand.bps())
                .sum();
    }
}
