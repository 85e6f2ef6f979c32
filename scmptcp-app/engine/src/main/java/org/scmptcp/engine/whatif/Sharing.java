package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.utility.ObservedSubflow;
import org.scmptcp.engine.utility.ObservedSubflow.Freedom;
import org.scmptcp.engine.utility.Optimiser;
import org.scmptcp.engine.utility.Transfer;
import org.scmptcp.engine.wire.PathControl;

/** Has the {@link Optimiser} predict the rates in a supposed network, which must have no load. */
final class Sharing {
    /** A second or two of work. */
    private static final long MAX_STEPS = 400_000_000;
    private static final long STEPS_PER_LOOK_AT_CLOCK = 5_000_000;

    private final SupposedNetwork network;
    private final Settings settings;
    private final List<TransferState> transfers;

    Sharing(SupposedNetwork network, Settings settings, List<TransferState> transfers) {
        this.network = network;
        this.settings = settings;
        this.transfers = transfers;
    }

    /** The transfers on the routes that they have, with their predicted rates. */
    List<TransferState> asRouted() {
        return run(0, () -> false).orElseThrow();
    }

    /** The same after what the policy would do to running transfers, if there is time to find that. */
    List<TransferState> settled(BooleanSupplier outOfTime) {
        return settings.get(Settings.POLICY) == Policy.UTILITY
                ? run(MAX_STEPS, outOfTime).orElseGet(this::asRouted) : asRouted();
    }

    private Optional<List<TransferState>> run(long maxSteps, BooleanSupplier outOfTime) {
        Optimiser optimiser = new Optimiser(network, settings.delayBounds(), transfers.size(),
                number -> describe(transfers.get(number)), maxSteps, 0);
        do {
            if (outOfTime.getAsBoolean()) {
                return Optional.empty();
            }
        } while (!optimiser.run(STEPS_PER_LOOK_AT_CLOCK));
        return Optional.of(IntStream.range(0, transfers.size())
                .mapToObj(number -> apply(transfers.get(number), optimiser.outcome(number))).collect(toList()));
    }

    private Optional<Transfer> describe(TransferState transfer) {
        List<ObservedSubflow> busy = transfer.subflows().stream().filter(SubflowState::isBusy)
                .map(subflow -> ObservedSubflow.of(subflow.route(), subflow.ratesBps(), subflow.limitBps(),
                        subflow.ends().tuple().isUdp(),
                        freedom(transfer, subflow)))
                .collect(toList());
        int spare =
                Ints.constrainToRange(transfer.maxSubflows() - transfer.subflows().size(), 0, PathControl.MAX_COUNT);
        return busy.isEmpty() ? Optional.empty() : Optional.of(
                Transfer.of(busy, transfer.trafficClass().weight(), spare, settings.get(Settings.MIN_UTILITY_GAIN)));
    }

    private static Freedom freedom(TransferState transfer, SubflowState subflow) {
        if (subflow.pinned() || transfer.trafficClass().lowDelay()) {
            return Freedom.NONE;
        }
        return subflow.commandable() ? Freedom.COMMAND : Freedom.MOVE;
    }

    /** Each choice is a subflow like a busy one between the same ports. The silent ones stay as they are. */
    private static TransferState apply(TransferState transfer, List<Choice> choices) {
        List<SubflowState> subflows = new ArrayList<>();
        for (Choice choice : choices) {
            Route route = choice.route();
            SubflowState like = transfer.subflows().stream().filter(subflow -> subflow.isBusy()
                    && subflow.route().source().equals(route.source())
                    && subflow.route().target().equals(route.target())).findFirst().orElseThrow();
            subflows.add(like.on(route).carrying(Maps.transformValues(like.ratesBps(), bps -> choice.expectedBps())));
        }
        transfer.subflows().stream().filter(subflow -> !subflow.isBusy()).forEach(subflows::add);
        return transfer.with(subflows);
    }
}
