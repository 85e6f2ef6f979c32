package org.scmptcp.engine.balance;

import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.utility.Change;
import org.scmptcp.engine.utility.DelayBounds;
import org.scmptcp.engine.utility.Optimiser;
import org.scmptcp.engine.utility.Transfer;

/**
 * One run of the {@link Optimiser} over some transfers, whose changes are carried out as the {@link MoveQueue} and the
 * {@link CommandSender} have room.
 */
final class RebalancingPass {
    /** A few milliseconds' work, which is all that a handshake may have to wait for. */
    static final long STEPS_PER_TICK = 600_000;
    private static final int TRANSFERS_PER_TICK = 256;

    private final ChangeApplier applier;
    /** Null where a transfer has gone. */
    private final TransferDescriber.Subject[] subjects;
    private final Optimiser optimiser;
    private boolean optimised;
    private int applied;
    private boolean planned;
    private long ticks;

    /**
     * Makes a pass that is yet to begin.
     *
     * @param transfers a flow of each
     * @param steps how many it should take at most, though each transfer gets a few turns however many there are
     * @param wariness above 1 while the load is changing
     */
    RebalancingPass(Network network, DelayBounds bounds, TransferDescriber describer, ChangeApplier applier,
            List<Flow> transfers, long steps, double wariness, long seed) {
        this.applier = applier;
        subjects = new TransferDescriber.Subject[transfers.size()];
        optimiser = new Optimiser(network, bounds, transfers.size(), number -> {
            subjects[number] = describer.describe(transfers.get(number)).orElse(null);
            return Optional.ofNullable(subjects[number])
                    .map(subject -> wariness > 1 ? wary(subject, wariness) : subject.transfer);
        }, steps, seed);
    }

    /** Does one tick's work, and returns the steps that it took. */
    long proceed() {
        ticks++;
        long before = optimiser.steps();
        optimised = optimiser.run(STEPS_PER_TICK);
        for (int left = TRANSFERS_PER_TICK; optimised && left > 0 && !isOver() && applier.hasRoom(); left--) {
            List<Change> changes = optimiser.changes(applied);
            if (!changes.isEmpty()) {
                applier.carryOut(subjects[applied], changes);
                planned = true;
            }
            applied++;
        }
        return optimiser.steps() - before;
    }

    boolean isOver() {
        return optimised && applied == subjects.length;
    }

    /** Tells whether it has found anything to change. */
    boolean hasPlanned() {
        return planned;
    }

    void keepPrices() {
        optimiser.keepPrices();
    }

    boolean wasRationed() {
        return optimiser.wasRationed();
    }

    /** For how many it has been under way. */
    long ticks() {
        return ticks;
    }

    /** While the load is changing, a small gain would not last, least of all where others have just been tried. */
    private static Transfer wary(TransferDescriber.Subject subject, double wariness) {
        return subject.transfer
                .withChangeCost(subject.transfer.changeCost() * wariness * (1 + subject.record.recentChanges()));
    }
}
