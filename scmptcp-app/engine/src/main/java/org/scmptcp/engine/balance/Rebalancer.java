package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.Effort;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.util.Scheduler;

/**
 * The background half of the policy {@code utility}: scans the traffic and, if that has changed, has a
 * {@link RebalancingPass} look for a better arrangement and bring it about. A tick does one bounded slice of either.
 *
 * <p>The search goes by routes and capacities, not by the rates of bulk flows, so neither stale counters nor TCP's
 * sawtooth can make it waver. Each plan raises the predicted utility, and each change in the load allows
 * only a few, so under steady load they end.
 */
public final class Rebalancer {
    /** For a plan's moves to drain and its commands to take effect. */
    static final long SETTLE_MS = 2500;
    private static final long ROUND_MS = 1000;
    /** In a large network, a scan waits so many times as long as the last one took. */
    private static final int SCAN_PAUSES = 4;
    /** Subflows that come or go within this time after a plan are put down to it. */
    private static final long OWN_EFFECTS_MS = 15_000;
    /** Within that time, a further pass waits while more than this share of the transfers would be left out of it. */
    private static final double MAX_CHANGING_SHARE = 0.15;
    /** After a change in the load. Later ones would find little. */
    private static final int MAX_PASSES = 3;
    private static final long QUICK_TICKS = 1000 / Scheduler.TICK_MS;
    private static final long QUICK_STEPS = 2 * QUICK_TICKS * RebalancingPass.STEPS_PER_TICK;
    private static final long THOROUGH_STEPS = 5 * QUICK_STEPS;
    private static final long RELIEF_STEPS = QUICK_STEPS / 20;
    /** In a wary pass, changes cost so many times as much: more if many transfers are new. */
    private static final double MIN_WARINESS = 3;
    private static final double THOROUGH_WARINESS = 1.5;
    private static final double MAX_WARINESS = 12;
    private static final double WARINESS_IF_ALL_ARE_NEW = 100;
    /** Of the flows on one link. */
    private static final int MAX_RELIEVED = 512;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Pins pins;
    private final TransferDescriber describer;
    private final SubflowOpener opener;
    private final ChangeApplier applier;
    private final CrossTraffic crossTraffic;

    /** Each of the three is null unless it is under way. */
    private TransferScan scanning;
    private RebalancingPass pass;
    /** A pass over the flows of one link that other traffic has crowded. They need not wait for a long one. */
    private RebalancingPass relief;
    private boolean reliefsTurn;

    private final Scheduler.Job rounds;
    private boolean roundDue;
    private List<Object> load;
    private long routes;
    /** The transfers that no search has been free to change since the load did. */
    private Set<Object> passedOver = new HashSet<>();
    private long plannedAtMs = Long.MIN_VALUE;
    private int passesLeft;
    private long searchSteps;
    private long passesBegun;
    private long passesEnded;

    public Rebalancer(Environment env, Network network, FlowTable flows, Pins pins, TransferDescriber describer,
            SubflowOpener opener, ChangeApplier applier) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.pins = pins;
        this.describer = describer;
        this.opener = opener;
        this.applier = applier;
        crossTraffic = new CrossTraffic(network);
        env.everyTick(this::proceed);
        env.every(ROUND_MS, this::lookAtLinks);
        rounds = env.everyTick(() -> roundDue = true);
    }

    /** The engine's effort, given the other parts'. */
    public Effort effort(long routesPlanned, long plainRules) {
        return Effort.of(flows.visits(), routesPlanned, plainRules, searchSteps, passesBegun, passesEnded);
    }

    private void proceed() {
        if (env.setting(Settings.POLICY) != Policy.UTILITY) {
            scanning = null;
            pass = null;
            relief = null;
            return;
        }
        watchLinks();
        reliefsTurn = relief != null && !reliefsTurn;
        if (reliefsTurn) {
            searchSteps += relief.proceed();
            relief = relief.isOver() ? null : relief;
        } else if (pass != null) {
            goOnWithPass();
        } else if (scanning != null || roundDue) {
            scan();
        }
    }

    /** Where a scan and a pass are quick, they see to a crowded link themselves, with all the others in view. */
    private void watchLinks() {
        if (isSlow() && relief == null) {
            crossTraffic.nextGrown().ifPresent(link -> relief = newPass(
                    flows.on(link).stream().limit(MAX_RELIEVED).flatMap(flow -> describer.leader(flow).stream())
                            .distinct().collect(toList()), RELIEF_STEPS, MIN_WARINESS, MAX_PASSES));
        }
    }

    private void lookAtLinks() {
        if (env.setting(Settings.POLICY) == Policy.UTILITY && isSlow()) {
            crossTraffic.look();
        }
    }

    private RebalancingPass newPass(List<Flow> transfers, long steps, double wariness, long seed) {
        return new RebalancingPass(network, env.settings().delayBounds(), describer, applier, transfers, steps,
                wariness, seed);
    }

    private void restFor(long pauseMs) {
        roundDue = false;
        rounds.runNextIn(pauseMs);
    }

    private boolean isSlow() {
        return pass != null && pass.ticks() > QUICK_TICKS
                || flows.size() > TransferScan.FLOWS_PER_SLICE * ROUND_MS / Scheduler.TICK_MS / SCAN_PAUSES;
    }

    private void scan() {
        if (scanning == null) {
            scanning = new TransferScan(env.nowMs(), flows, describer);
        }
        if (scanning.proceed(this::consider)) {
            TransferScan scan = scanning;
            scanning = null;
            restFor(Math.max(ROUND_MS, SCAN_PAUSES * (env.nowMs() - scan.beganAtMs)));
            boolean rested = passesLeft == 0;
            compare(scan);
            if (passesLeft > 0) {
                beginPass(scan, rested);
            }
        }
    }

    /**
     * The first change after a rest gets a quick answer, and so does a wave of arrivals. Both are wary, since more may
     * follow. In a large network the load always changes a little, which must not keep a thorough pass from coming.
     */
    private void beginPass(TransferScan scan, boolean rested) {
        double wariness = Math.min(MAX_WARINESS, WARINESS_IF_ALL_ARE_NEW * scan.youngShare());
        if (passesLeft == MAX_PASSES && (rested || wariness > MIN_WARINESS)) {
            pass = newPass(scan.transfers, QUICK_STEPS, Math.max(MIN_WARINESS, wariness), passesLeft--);
        } else if (scan.changingShare() <= MAX_CHANGING_SHARE || env.nowMs() >= plannedAtMs + OWN_EFFECTS_MS) {
            boolean changed = passesLeft == MAX_PASSES;
            pass = newPass(scan.transfers, THOROUGH_STEPS, changed ? THOROUGH_WARINESS : 1, passesLeft--);
        }
        passesBegun += pass == null ? 0 : 1;
    }

    private void consider(TransferDescriber.Subject subject) {
        opener.consider(subject);
        if (subject.free && passedOver.remove(subject.record.key)) {
            passesLeft = Math.max(1, passesLeft);
        }
    }

    private void compare(TransferScan scan) {
        // All that a search depends on, but for what its own plans change.
        List<Object> newLoad = List.of(
                network.topology(), env.settings(), pins.tuples(), scan.demands, crossTraffic.look());
        if (!newLoad.equals(load) || scan.routes != routes && scan.beganAtMs >= plannedAtMs + OWN_EFFECTS_MS) {
            passesLeft = MAX_PASSES;
            passedOver = scan.unsettled;
        }
        load = newLoad;
        routes = scan.routes;
    }

    private void goOnWithPass() {
        searchSteps += pass.proceed();
        if (pass.isOver()) {
            pass.keepPrices();
            if (relief == null && !isSlow()) {
                crossTraffic.forgetGrown();
            }
            if (pass.hasPlanned()) {
                restFor(SETTLE_MS);
                plannedAtMs = env.nowMs();
                passesLeft = Math.max(passesLeft, pass.wasRationed() ? 1 : 0);
            }
            pass = null;
            passesEnded++;
        }
    }
}
