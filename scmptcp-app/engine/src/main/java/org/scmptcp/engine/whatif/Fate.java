package org.scmptcp.engine.whatif;

import com.google.common.collect.ImmutableMultiset;
import java.util.List;
import org.scmptcp.api.TransferPrediction.Effect;
import org.scmptcp.engine.operate.Drain;

/** What would become of one transfer. */
public final class Fate {
    /** A smaller change in the model's rate is no news. */
    private static final double MIN_CHANGE = 0.02;

    public final TransferState now;
    public final TransferState then;
    public final Effect effect;
    /**
     * Where the model's rate stays, this is the measured one. TCP shares less evenly than the model does, and the
     * difference is not the supposed change's doing.
     */
    public final double predictedBps;

    /** The model's rates are those of {@code modelled} without the change, and those of {@code then} with it. */
    Fate(TransferState now, TransferState modelled, TransferState then, List<Drain> supposed, List<Drain> inForce) {
        this.now = now;
        this.then = then;
        predictedBps = !then.subflows().isEmpty()
                && Math.abs(then.bps() - modelled.bps()) <= modelled.bps() * MIN_CHANGE ? now.bps() : then.bps();
        if (then.subflows().isEmpty()) {
            effect = Effect.CUT_OFF;
        } else if (supposed.stream().anyMatch(drain -> crosses(then, drain))
                || inForce.stream().anyMatch(drain -> crosses(then, drain) && !crosses(modelled, drain))) {
            effect = Effect.STUCK;
        } else {
            effect = ImmutableMultiset.copyOf(then.routes()).equals(ImmutableMultiset.copyOf(modelled.routes()))
                    ? Effect.STAYS : Effect.MOVED;
        }
    }

    public boolean isAffected() {
        return effect != Effect.STAYS || predictedBps != now.bps();
    }

    private static boolean crosses(TransferState transfer, Drain drain) {
        return transfer.routes().stream()
                .anyMatch(route -> drain.covers(route.source()) || route.links().stream().anyMatch(drain::covers));
    }
}
