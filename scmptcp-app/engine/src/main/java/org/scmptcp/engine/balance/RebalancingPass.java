package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Multimaps;
import com.google.common.primitives.Ints;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.utility.Change;
import org.scmptcp.engine.utility.DelayBounds;
import org.scmptcp.engine.utility.Search;
import org.scmptcp.engine.utility.Transfer;

/**
 * Gives each of some transfers a turn in a {@link Search}, a batch at a time, and carries out what is found as the
 * {@link MoveQueue} has room. The transfers outside a batch are taken to give way as TCP does.
 */
final class RebalancingPass {
    /** A few milliseconds' work, which is all that a handshake may have to wait for. */
    static final long STEPS_PER_TICK = 300_000;
    /** A trial costs in proportion to its batch, so beyond a thousand transfers the batches shrink. */
    static final int MAX_BATCH = 128;
    private static final int MIN_BATCH = 16;
    private static final int MAX_FOR_FULL_BATCHES = 1024;
    private static final double WARINESS = 3;

    private final Network network;
    private final DelayBounds bounds;
    private final TransferDescriber describer;
    private final ChangeApplier applier;
    private final List<Flow> transfers;
    private final int batchSize;
    private final long stepsPerTransfer;
    private final boolean wary;
    private final long seed;
    private final Deque<Runnable> found = new ArrayDeque<>();
    private int taken;
    private List<TransferDescriber.Subject> batch = List.of();
    private Search search;
    private boolean planned;

    /**
     * Makes a pass that is yet to begin.
     *
     * @param transfers a flow of each
     * @param steps how many it should take at most, though each transfer gets a few trials however many there are
     * @param wary whether the load is changing
     */
    RebalancingPass(Network network, DelayBounds bounds, TransferDescriber describer, ChangeApplier applier,
            List<Flow> transfers, long steps, boolean wary, long seed) {
        this.network = network;
        this.bounds = bounds;
        this.describer = describer;
        this.applier = applier;
        this.transfers = transfers;
        this.wary = wary;
        this.seed = seed;
        int count = Math.max(1, transfers.size());
        batchSize = Ints.constrainToRange(MAX_BATCH * MAX_FOR_FULL_BATCHES / count, MIN_BATCH, MAX_BATCH);
        stepsPerTransfer = steps / count;
    }

    /** Does one tick's work, and returns the steps that it took. */
    long proceed() {
        long steps = 0;
        if (search == null && found.isEmpty() && taken < transfers.size()) {
            beginBatch();
        }
        if (search != null) {
            long before = search.steps();
            boolean over = search.run(STEPS_PER_TICK);
            steps = search.steps() - before;
            if (over) {
                endBatch();
            }
        }
        while (!found.isEmpty() && applier.hasRoom()) {
            found.remove().run();
        }
        return steps;
    }

    boolean isOver() {
        return search == null && found.isEmpty() && taken == transfers.size();
    }

    /** Tells whether it has found anything to change. */
    boolean hasPlanned() {
        return planned;
    }

    /** Tells whether it is likely to need more than so many further ticks. */
    boolean outlasts(long ticks) {
        return taken < transfers.size() || search != null && search.stepsLeft() > ticks * STEPS_PER_TICK;
    }

    private void beginBatch() {
        boolean first = taken == 0;
        List<Flow> next = transfers.subList(taken, Math.min(transfers.size(), taken + batchSize));
        taken += next.size();
        batch = next.stream().flatMap(flow -> describer.describe(flow).stream()).collect(toList());
        search = new Search(network, bounds,
                batch.stream().map(subject -> wary ? wary(subject) : subject.transfer).collect(toList()), seed,
                stepsPerTransfer, !first);
    }

    private void endBatch() {
        Multimaps.index(search.changes(), Change::transfer).asMap().forEach((index, changes) -> {
            TransferDescriber.Subject subject = batch.get(index);
            found.add(() -> applier.carryOut(subject, changes));
            planned = true;
        });
        search = null;
        batch = List.of();
    }

    /** While the load is changing, a small gain would not last, least of all where others have just been tried. */
    private static Transfer wary(TransferDescriber.Subject subject) {
        Transfer transfer = subject.transfer;
        return Transfer.of(transfer.subflows(), transfer.spareSubflows(),
                transfer.changeCost() * WARINESS * (1 + subject.record.recentChanges()));
    }
}
