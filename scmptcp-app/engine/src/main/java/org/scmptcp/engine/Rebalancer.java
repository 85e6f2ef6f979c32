package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;

/**
 * The background half of the policy {@code utility}: takes stock of the traffic and, if that has changed, has a
 * {@link RebalancingPass} look for a better arrangement and bring it about. A tick does one bounded slice of either.
 *
 * <p>The search goes by routes and capacities, not by the rates of bulk flows, so neither stale counters nor TCP's
 * sawtooth can make it waver. Each plan raises the predicted utility, and each change in the load allows
 * only a few, so under steady load they end.
 */
final class Rebalancer {
    /** For a plan's moves to drain and its commands to take effect. */
    static final long SETTLE_MS = 2500;
    private static final long ROUND_MS = 1000;
    /** In a large network, taking stock waits so many times as long as it took. */
    private static final int STOCKTAKING_PAUSES = 4;
    /** Subflows that come or go within this time after a plan are put down to it. */
    private static final long OWN_EFFECTS_MS = 10_000;
    /** After a change in the load. Later ones would find little. */
    private static final int MAX_PASSES = 3;
    /** Among many transfers, the first pass is to answer soon, and the others to find what it missed. */
    private static final long QUICK_TICKS = 2000 / Engine.TICK_MS;
    private static final long QUICK_STEPS = QUICK_TICKS * RebalancingPass.STEPS_PER_TICK;
    private static final long THOROUGH_STEPS = 10 * QUICK_STEPS;
    private static final long RELIEF_STEPS = QUICK_STEPS / 4;
    /** Of the flows on one link. */
    private static final int MAX_RELIEVED = 512;

    private final Context context;
    private final FlowTable flows;
    private final Survey survey;
    private final Widener widener;
    private final Changer changer;
    private final Rescuer rescuer;
    private final Intrusions intrusions;

    /** Each of the three is null unless it is under way. */
    private Stocktaking stocktaking;
    private RebalancingPass pass;
    /** A pass over the flows of one link that other traffic has crowded. They need not wait for a long one. */
    private RebalancingPass relief;
    private boolean reliefsTurn;

    private long nextRoundMs = Long.MIN_VALUE;
    private long nextLookMs = Long.MIN_VALUE;
    private List<Object> load;
    private long routes;
    /** The transfers that no search has been free to change since the load did. */
    private Set<Object> passedOver = new HashSet<>();
    private long plannedAtMs = Long.MIN_VALUE;
    private int passesLeft;

    Rebalancer(Context context, FlowTable flows, Survey survey, Connections connections, Planner planner, Moves moves,
            Commander commander) {
        this.context = context;
        this.flows = flows;
        this.survey = survey;
        widener = new Widener(context, connections, planner, commander);
        changer = new Changer(context, survey, moves, commander, widener);
        rescuer = new Rescuer(context, flows, connections, planner, moves);
        intrusions = new Intrusions(context);
    }

    void tick() {
        survey.tick();
        if (context.setting(Settings.POLICY) != Policy.UTILITY) {
            stocktaking = null;
            pass = null;
            relief = null;
            return;
        }
        rescuer.tick();
        watchLinks();
        reliefsTurn = relief != null && !reliefsTurn;
        if (reliefsTurn) {
            relief.proceed();
            relief = relief.isOver() ? null : relief;
        } else if (pass != null) {
            goOnWithPass();
        } else if (stocktaking != null || context.nowMs() >= nextRoundMs) {
            takeStock();
        }
    }

    /** Where taking stock and a pass are quick, they see to a crowded link themselves, with all the others in view. */
    private void watchLinks() {
        boolean slow = isSlow();
        if (slow && context.nowMs() >= nextLookMs) {
            nextLookMs = context.nowMs() + ROUND_MS;
            intrusions.look();
        }
        if (slow && relief == null) {
            intrusions.nextGrown().ifPresent(link -> relief = new RebalancingPass(context, survey, changer,
                    flows.on(link).stream().limit(MAX_RELIEVED).flatMap(flow -> survey.leader(flow).stream())
                            .distinct().collect(toList()), RELIEF_STEPS, true, MAX_PASSES));
        }
    }

    private boolean isSlow() {
        return pass != null && pass.outlasts(QUICK_TICKS)
                || flows.size() > Stocktaking.FLOWS_PER_SLICE * ROUND_MS / Engine.TICK_MS / STOCKTAKING_PAUSES;
    }

    private void takeStock() {
        if (stocktaking == null) {
            stocktaking = new Stocktaking(context.nowMs(), flows, survey);
        }
        if (stocktaking.proceed(this::consider)) {
            Stocktaking stock = stocktaking;
            stocktaking = null;
            nextRoundMs =
                    context.nowMs() + Math.max(ROUND_MS, STOCKTAKING_PAUSES * (context.nowMs() - stock.beganAtMs));
            compare(stock);
            if (passesLeft > 0) {
                boolean first = passesLeft == MAX_PASSES;
                boolean quick = first && stock.transfers.size() > RebalancingPass.MAX_BATCH;
                pass = new RebalancingPass(context, survey, changer, stock.transfers,
                        quick ? QUICK_STEPS : THOROUGH_STEPS, first, passesLeft--);
                context.work.passesBegun++;
            }
        }
    }

    private void consider(Survey.Subject subject) {
        widener.consider(subject);
        if (Double.isFinite(subject.transfer.changeCost()) && passedOver.remove(subject.record.key)) {
            passesLeft = Math.max(1, passesLeft);
        }
    }

    private void compare(Stocktaking stock) {
        // All that a search depends on, but for what its own plans change.
        List<Object> newLoad = List.of(
                context.topology(), context.settings(), context.pins.tuples(), stock.demands, intrusions.look());
        if (!newLoad.equals(load) || stock.routes != routes && stock.beganAtMs >= plannedAtMs + OWN_EFFECTS_MS) {
            passesLeft = MAX_PASSES;
            passedOver = stock.unsettled;
        }
        load = newLoad;
        routes = stock.routes;
    }

    private void goOnWithPass() {
        pass.proceed();
        if (pass.isOver()) {
            if (relief == null && !isSlow()) {
                intrusions.forgetGrown();
            }
            if (pass.hasPlanned()) {
                nextRoundMs = context.nowMs() + SETTLE_MS;
                plannedAtMs = context.nowMs();
            }
            pass = null;
            context.work.passesEnded++;
        }
    }
}
