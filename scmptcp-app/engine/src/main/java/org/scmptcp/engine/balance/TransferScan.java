package org.scmptcp.engine.balance;

import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.utility.ObservedSubflow;

/**
 * One walk through all flows, in slices. It lists the transfers, and sums up what a search depends on, so that the
 * {@link Rebalancer} can tell whether anything has changed without remembering each.
 */
public final class TransferScan {
    /** About a millisecond of work. */
    public static final int FLOWS_PER_SLICE = 512;
    private static final long YOUNG_MS = 5000;
    private static final int MAX_UNSETTLED = 4096;
    private static final double MIN_DIRECTION_SHARE = 0.25;

    final long beganAtMs;
    /** A flow of each transfer. */
    final List<Flow> transfers = new ArrayList<>();
    /** The keys of the transfers that a search is not free to change just now. */
    final Set<Object> unsettled = new HashSet<>();
    /** Sums of hashes, which the order of the flows does not affect. */
    long demands;
    long routes;

    private int young;
    private int changing;
    private final FlowTable.Round round;
    private final TransferDescriber describer;

    TransferScan(long nowMs, FlowTable flows, TransferDescriber describer) {
        beganAtMs = nowMs;
        round = flows.round();
        this.describer = describer;
    }

    /** Does one slice, shows each transfer in it to the visitor, and tells whether the walk is over. */
    boolean proceed(Consumer<TransferDescriber.Subject> visitor) {
        round.next(FLOWS_PER_SLICE).forEach(flow -> describer.describeIfLeader(flow).ifPresent(subject -> {
            transfers.add(flow);
            changing += Double.isInfinite(subject.transfer.changeCost()) ? 1 : 0;
            young += subject.flows.stream().allMatch(each -> beganAtMs - each.madeAtMs < YOUNG_MS) ? 1 : 0;
            demands += hash(subject, demand(subject));
            routes += hash(subject, subject.routes());
            if (!subject.free && unsettled.size() < MAX_UNSETTLED) {
                unsettled.add(subject.record.key);
            }
            visitor.accept(subject);
        }));
        return round.isOver();
    }

    /** The share of the transfers whose last change is yet to be carried out or measured. */
    double changingShare() {
        return changing / Math.max(1.0, transfers.size());
    }

    /** The share of the transfers that have only just begun. */
    double youngShare() {
        return young / Math.max(1.0, transfers.size());
    }

    private static long hash(TransferDescriber.Subject subject, Object value) {
        return Hashing.murmur3_128().newHasher().putInt(subject.record.key.hashCode()).putInt(value.hashCode()).hash()
                .asLong();
    }

    /** How much a transfer is held to, which ways its data goes as seen from the client, and its class. */
    private List<Object> demand(TransferDescriber.Subject subject) {
        Map<Direction, Double> ratesBps = new EnumMap<>(Direction.class);
        subject.flows.forEach(flow -> flow.placement().ratesBps().forEach((direction, bps) ->
                ratesBps.merge(describer.isReversed(flow) ? direction.opposite() : direction, bps, Double::sum)));
        // A subflow that has just closed seems for one poll to carry its acknowledgements as data.
        double mostBps = Collections.max(ratesBps.values());
        ratesBps.values().removeIf(bps -> bps < mostBps * MIN_DIRECTION_SHARE);
        double limitBps =
                subject.flows.stream().mapToDouble(flow -> flow.demand.limitBps()).filter(Double::isFinite).sum();
        double unyieldingBps = subject.transfer.subflows().stream().filter(ObservedSubflow::unyielding)
                .mapToDouble(ObservedSubflow::limitBps).sum();
        return List.of(CrossTraffic.step(limitBps), CrossTraffic.step(unyieldingBps),
                ratesBps.containsKey(Direction.FORWARD), ratesBps.containsKey(
                Direction.REVERSE), subject.transfer.weight(), subject.flows.get(0).trafficClass().lowDelay());
    }
}
