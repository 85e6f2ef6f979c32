package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** A connection, or a steered flow that belongs to none and is then its own one subflow. */
@AutoValue
public abstract class TransferState {
    public abstract Optional<String> connectionId();

    public abstract TrafficClass trafficClass();

    /** The limit that its client announced, or 0. */
    public abstract int maxSubflows();

    /** The oldest first. Empty if it is cut off. */
    public abstract ImmutableList<SubflowState> subflows();

    public static TransferState of(
            Optional<String> connectionId, TrafficClass trafficClass, int maxSubflows, List<SubflowState> subflows) {
        return new AutoValue_TransferState(connectionId, trafficClass, maxSubflows, ImmutableList.copyOf(subflows));
    }

    public List<Route> routes() {
        return Lists.transform(subflows(), SubflowState::route);
    }

    /** Of each direction that carries data. */
    public Map<Direction, Double> ratesBps() {
        Map<Direction, Double> sums = new EnumMap<>(Direction.class);
        subflows().forEach(subflow -> subflow.ratesBps().forEach((way, bps) -> sums.merge(way, bps, Double::sum)));
        return sums;
    }

    /** Of both directions together. */
    public double bps() {
        return ratesBps().values().stream().mapToDouble(bps -> bps).sum();
    }

    /** The rate to which its hosts hold it. Infinite if any subflow takes what it gets. */
    public double limitBps() {
        return subflows().stream().filter(SubflowState::isBusy).mapToDouble(SubflowState::limitBps).sum();
    }

    TransferState with(List<SubflowState> newSubflows) {
        return of(connectionId(), trafficClass(), maxSubflows(), newSubflows);
    }

    /**
     * The same transfer with more or fewer subflows, among which its application's data is shared anew. If none of them
     * carried data, they were backups, and all take over.
     */
    TransferState sharedAmong(List<SubflowState> others) {
        List<SubflowState> heirs = others.stream().anyMatch(SubflowState::isBusy) ? others
                : Lists.transform(others, subflow -> subflow.carrying(ratesBps()).heldTo(limitBps()));
        double factor = limitBps() / with(heirs).limitBps();
        return with(Double.isFinite(limitBps()) && factor > 0
                ? heirs.stream().map(subflow -> subflow.heldTo(subflow.limitBps() * factor)).collect(toList())
                : heirs.stream().map(subflow -> subflow.heldTo(Double.POSITIVE_INFINITY)).collect(toList()));
    }
}
