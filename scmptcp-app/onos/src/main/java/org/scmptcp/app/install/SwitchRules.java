package org.scmptcp.app.install;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.instructions.Instructions;
import org.onosproject.net.meter.MeterId;
import org.scmptcp.app.pipeline.CopyingRules;
import org.scmptcp.app.pipeline.ForwardingRules;
import org.scmptcp.app.pipeline.PlainRoute;
import org.scmptcp.app.pipeline.RuleWriter;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.engine.decision.SwitchSetup;

/** Brings one switch to its setup, update by update, and knows how far it has come. It is for one thread. */
public final class SwitchRules {
    /** After a restart, a takeover or a switch's return, the engine has had its say about the switch by then. */
    public static final long SWEEP_MS = 3000;
    static final long RETRY_MS = 1000;
    /** A change of master fails an update or two. More failures in a row are the switch's own. */
    static final int MAX_FAILURES = 4;
    static final long REFUSAL_MS = 60_000;
    /** ONOS may lose a batch without ever saying so. */
    static final long SILENCE_MS = 30_000;

    /** What a setup's rules depend on besides. */
    static final class Means {
        private final Map<Object, MeterId> meters;
        /** Why the switch cannot copy TCP's segments, if that is so. */
        private final Optional<String> obstacle;
        /** Whether its master has the driver. While it has not, the rules that need it stay as they are. */
        private final boolean masterReady;

        Means(Map<Object, MeterId> meters, Optional<String> obstacle, boolean masterReady) {
            this.meters = meters;
            this.obstacle = obstacle;
            this.masterReady = masterReady;
        }

        private List<Object> values() {
            return List.of(meters, obstacle, masterReady);
        }
    }

    final DeviceId device;

    private final RuleWriter writer;
    /** Null if the switch is to have none. */
    private SwitchSetup setup;
    private SwitchSetup confirmed;
    private Means means;
    private long meansAtMs;
    /**
     * Rules are equal when their table, priority and match are. A rule that may not have arrived has no
     * value. The map is null while ONOS's store has to be asked.
     */
    private Map<FlowRule, FlowRule> installed;
    /** Where an older version of one stays in the switch, ONOS may take that for it. */
    private Set<FlowRule> refused = Set.of();
    private boolean changed;
    private long retryAtMs = Long.MIN_VALUE;
    private long sweepAtMs = Long.MAX_VALUE;
    private long refusesCopyingUntilMs = Long.MIN_VALUE;
    private CompletableFuture<?> overdue = CompletableFuture.completedFuture(null);
    private long silentUntilMs;
    private int failures;
    private int copyingFailures;

    /** These are read by other threads. */
    private volatile boolean copiesSegments;
    private volatile Optional<String> whyNoCopies = Optional.empty();
    private volatile boolean refusesSetup;

    SwitchRules(ApplicationId appId, DeviceId device) {
        this.device = device;
        writer = new RuleWriter(appId, device);
    }

    void want(Optional<SwitchSetup> wanted) {
        changed = true;
        setup = wanted.orElse(null);
    }

    Optional<SwitchSetup> setup() {
        return Optional.ofNullable(setup);
    }

    /** ONOS refuses changes for a switch that is away, and a new master may have missed the last ones. */
    void doubt() {
        installed = null;
        retryAtMs = Long.MIN_VALUE;
        silentUntilMs = Long.MIN_VALUE;
    }

    /** A switch that hangs is sent nothing more until it answers, so that the others' updates need not wait for it. */
    void await(CompletableFuture<?> answer, long nowMs) {
        overdue = answer;
        silentUntilMs = nowMs + SILENCE_MS;
    }

    boolean isSilent(long nowMs) {
        return !overdue.isDone() && nowMs < silentUntilMs;
    }

    /** Finding a switch's driver is too slow to do for all at every step. */
    boolean needsMeans(Map<Object, MeterId> meters, long nowMs) {
        return changed || installed == null || nowMs >= meansAtMs + SWEEP_MS || !means.masterReady
                || !means.meters.equals(meters);
    }

    void offer(Means offered, long nowMs) {
        meansAtMs = nowMs;
        Means now = nowMs >= refusesCopyingUntilMs ? offered
                : new Means(offered.meters, Optional.of("it refuses the rules for that"), offered.masterReady);
        changed |= means == null || !means.values().equals(now.values());
        means = now;
    }

    boolean needsAudit(long nowMs) {
        return installed == null && nowMs >= retryAtMs;
    }

    boolean needsSweep(long nowMs) {
        return installed != null && nowMs >= sweepAtMs;
    }

    boolean needsChange() {
        return installed != null && changed;
    }

    /** Tells whether work is left that may yet succeed. */
    boolean isBehind() {
        return (installed == null || changed) && failures < MAX_FAILURES;
    }

    /**
     * Starts afresh from ONOS's store, and returns what is there beyond a setup's rules. If the engine has sent no
     * setup, it may yet do so, and an earlier one's rules stay until the sweep.
     *
     * @param sweep whether this is the later look, by which a rule that awaits a poll has been confirmed otherwise
     */
    Map<FlowRule, FlowRule> read(Iterable<FlowEntry> stored, boolean sweep, long nowMs) {
        Map<FlowRule, FlowRule> others = new HashMap<>();
        installed = new HashMap<>();
        for (FlowEntry entry : stored) {
            FlowRule rule = new DefaultFlowRule(entry);
            boolean arrived = (sweep || entry.state() == FlowEntry.FlowEntryState.ADDED) && !refused.contains(rule);
            (isOfSetup(rule) && (setup != null || sweep) ? installed : others).put(rule, arrived ? rule : null);
        }
        sweepAtMs = sweep ? Long.MAX_VALUE : nowMs + SWEEP_MS;
        return others;
    }

    /** Release 0.1.0 had all its rules in the first table, and none of them went on to another. */
    private static boolean isOfSetup(FlowRule rule) {
        return Table.ENTRY.has(rule) ? rule.treatment().tableTransition() != null : !PlainRoute.isPlain(rule);
    }

    /** Adds to an update what the switch needs to get from the installed rules to the wanted. */
    void plan(StagedUpdate update) {
        Map<FlowRule, FlowRule> old = installed;
        installed = new HashMap<>();
        changed = false;
        if (setup != null) {
            ForwardingRules.of(writer, setup).forEach(rule -> keep(rule, stageOf(rule), old, update));
            copying().forEach(rule -> keep(rule, StagedUpdate.Stage.COPYING, old, update));
        }
        old.forEach((rule, known) -> {
            if (wantsSegments() && !means.masterReady && CopyingRules.isForSegments(rule)) {
                installed.put(rule, known);
            } else {
                update.put(Table.ENTRY.has(rule) ? StagedUpdate.Stage.LEAVE : StagedUpdate.Stage.PRUNE, rule);
            }
        });
    }

    private List<FlowRule> copying() {
        List<FlowRule> rules = new ArrayList<>();
        if (setup.edge()) {
            rules.addAll(CopyingRules.frames(writer, setup, means.meters));
        }
        if (wantsSegments() && means.masterReady) {
            rules.addAll(CopyingRules.segments(writer, setup.scope()));
        }
        return rules;
    }

    private boolean wantsSegments() {
        return setup != null && setup.edge() && means.obstacle.isEmpty();
    }

    private static StagedUpdate.Stage stageOf(FlowRule forwarding) {
        if (Table.ENTRY.has(forwarding)) {
            return StagedUpdate.Stage.ENTER;
        }
        return ForwardingRules.isPortDefault(forwarding) ? StagedUpdate.Stage.PORTS : StagedUpdate.Stage.FORWARDING;
    }

    private void keep(FlowRule rule, StagedUpdate.Stage stage, Map<FlowRule, FlowRule> old, StagedUpdate update) {
        if (installed.put(rule, rule) == null && !doAlike(old.remove(rule), rule)) {
            update.put(stage, rule);
        }
    }

    /** ONOS's own comparison overlooks the meter. */
    static boolean doAlike(FlowRule known, FlowRule rule) {
        return known != null && known.treatment().equals(rule.treatment())
                && known.treatment().meters().equals(rule.treatment().meters());
    }

    /** Takes the outcome of an update that it was planned for, and returns the setup if that is now to be confirmed. */
    Optional<SwitchSetup> finish(Optional<StagedUpdate.Failure> failure, long nowMs) {
        boolean gaveUp = failure.filter(found -> found.gaveUp).isPresent();
        refused = failure.map(found -> Set.copyOf(found.refused)).orElse(Set.of());
        boolean refusedCopying = refused.stream().anyMatch(CopyingRules::isForSegments);
        copyingFailures = refusedCopying && !gaveUp ? copyingFailures + 1 : 0;
        if (copyingFailures >= MAX_FAILURES) {
            refusesCopyingUntilMs = nowMs + REFUSAL_MS;
        }
        if (failure.isPresent()) {
            fail(nowMs);
        } else {
            failures = 0;
        }
        refusesSetup = gaveUp && failures >= MAX_FAILURES;
        copiesSegments = wantsSegments() && means.masterReady && !gaveUp && !refusedCopying;
        whyNoCopies = setup != null && setup.edge() ? means.obstacle : Optional.empty();
        if (gaveUp || setup == confirmed) {
            return Optional.empty();
        }
        confirmed = setup;
        return setup();
    }

    void fail(long nowMs) {
        installed = null;
        failures = Math.min(failures + 1, MAX_FAILURES);
        retryAtMs = nowMs + (failures < MAX_FAILURES ? RETRY_MS : StagedUpdate.TIMEOUT_MS);
    }

    /** The meters that the switch's rules use, or null if that is not known. */
    Set<MeterId> metersInUse() {
        return installed == null || setup == null && sweepAtMs != Long.MAX_VALUE ? null : installed.keySet().stream()
                .flatMap(rule -> rule.treatment().meters().stream()).map(Instructions.MeterInstruction::meterId)
                .collect(toSet());
    }

    boolean copiesSegments() {
        return copiesSegments;
    }

    Optional<String> whyNoCopies() {
        return whyNoCopies;
    }

    boolean refusesSetup() {
        return refusesSetup;
    }
}
