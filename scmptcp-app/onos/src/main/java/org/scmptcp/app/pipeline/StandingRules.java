package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleOperationsContext;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.host.HostService;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Station;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the rules that belong to no flow: the plain rules, and those that intercept or divert.
 *
 * <p>ONOS applies batches on a pool of threads, so a later one can overtake an earlier. Only one is in flight here,
 * and the next holds whatever has changed since.
 *
 * <p>A rule that intercepts would swallow every new connection if the controller died, so it has a lease.
 */
final class StandingRules {
    private static final long BATCH_TIMEOUT_S = 5;
    private static final long AUDIT_MS = 5000;
    private static final long LEASE_CHECK_MS = 250;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ApplicationId appId;
    private final FlowRuleService service;
    private final DeviceService devices;
    private final PartingRules parting;
    private final EngineLoop loop;
    private final TableProbe probe;
    private final Map<Object, List<FlowRule>> groups = new HashMap<>();
    /** Rules are equal when their switch, priority and match are. The value is the rule to add, or nothing. */
    private final Map<FlowRule, Optional<FlowRule>> changes = new LinkedHashMap<>();
    private int inFlight;
    private boolean auditDue = true;
    private int leaseS = Settings.DEFAULTS.get(Settings.INTERCEPT_LEASE_S);
    private long renewedAtMs = EngineLoop.nowMs();

    StandingRules(ApplicationId appId, FlowRuleService service, DeviceService devices, HostService hosts,
            EngineLoop loop) {
        this.appId = appId;
        this.service = service;
        this.devices = devices;
        parting = new PartingRules(appId, hosts);
        this.loop = loop;
        probe = new TableProbe(new FlowRules(appId), service, devices, loop);
    }

    void start() {
        loop.every(AUDIT_MS, this::audit);
        loop.every(LEASE_CHECK_MS, () -> loop.handle((engine, nowMs) -> {
            renew(nowMs, engine.settings().get(Settings.INTERCEPT_LEASE_S));
            return List.of();
        }));
    }

    private void renew(long nowMs, int wantedS) {
        if (wantedS != leaseS || leaseS > 0 && nowMs - renewedAtMs >= TimeUnit.SECONDS.toMillis(leaseS) / 2) {
            leaseS = wantedS;
            renewedAtMs = nowMs;
            // A station's group has only plain rules, and those are most of all.
            Maps.filterKeys(groups, group -> !(group instanceof Station)).values().stream().flatMap(List::stream)
                    .filter(FlowRules::needsEngine).forEach(rule -> change(rule, Optional.of(rule)));
        }
    }

    /** ONOS refuses changes for a switch that is away, so its rules may be stale when it returns. */
    void auditSoon() {
        auditDue = true;
    }

    /** Makes ONOS's store agree with what is wanted. That also removes what an earlier activation left. */
    private void audit() {
        if (!auditDue || pending() > 0) {
            return;
        }
        auditDue = false;
        Map<FlowRule, FlowRule> stored = new HashMap<>();
        for (FlowEntry entry : service.getFlowEntriesById(appId)) {
            if (!FlowRules.isPinned(entry) && devices.isAvailable(entry.deviceId())
                    && entry.state() != FlowEntry.FlowEntryState.PENDING_REMOVE) {
                stored.put(new DefaultFlowRule(entry), entry);
            }
        }
        replace(stored, Iterables.concat(groups.values()));
    }

    /**
     * Called once the engine's thread has ended. The plain rules stay, so that known hosts still reach each other.
     *
     * @param withdraw false if another node is to take over the rules as they are
     */
    void stop(boolean withdraw) {
        if (!withdraw) {
            return;
        }
        service.applyFlowRules(parting.along(this::get).toArray(FlowRule[]::new));
        service.removeFlowRules(Stream.concat(groups.values().stream().flatMap(List::stream), changes.keySet().stream())
                .filter(FlowRules::needsEngine).distinct().toArray(FlowRule[]::new));
    }

    /** Takes the rules in ONOS's store for its own, so that {@link #stop} can do for another engine. It may block. */
    void adoptStored() {
        for (FlowEntry entry : service.getFlowEntriesById(appId)) {
            if (entry.state() != FlowEntry.FlowEntryState.PENDING_REMOVE) {
                groups.computeIfAbsent(entry.priority() == FlowRules.PLAIN_PRIORITY ? FlowRules.station(entry) : this,
                        group -> new ArrayList<>()).add(new DefaultFlowRule(entry));
            }
        }
    }

    /** Tells whether ONOS knows no rule of ours, as after its restart. It may block. */
    boolean isStoreEmpty() {
        return Iterables.isEmpty(service.getFlowEntriesById(appId));
    }

    List<FlowRule> get(Object group) {
        return groups.getOrDefault(group, List.of());
    }

    /** Replaces the rules of one group, such as a station or a port. One that keeps its place is not compared. */
    void set(Object group, List<FlowRule> rules) {
        List<FlowRule> before = get(group);
        Map<FlowRule, FlowRule> old = new HashMap<>();
        without(before, rules).forEach(rule -> old.put(rule, rule));
        groups.compute(group, (key, value) -> rules.isEmpty() ? null : rules);
        replace(old, without(rules, before));
    }

    private static List<FlowRule> without(List<FlowRule> rules, List<FlowRule> kept) {
        return IntStream.range(0, rules.size()).filter(i -> i >= kept.size() || rules.get(i) != kept.get(i))
                .mapToObj(rules::get).collect(toList());
    }

    private void replace(Map<FlowRule, FlowRule> old, Iterable<FlowRule> rules) {
        for (FlowRule rule : rules) {
            FlowRule before = old.remove(rule);
            if (before == null || !before.treatment().equals(rule.treatment())) {
                change(rule, Optional.of(rule));
            }
        }
        old.keySet().forEach(rule -> change(rule, Optional.empty()));
    }

    int pending() {
        return changes.size() + inFlight;
    }

    private void change(FlowRule rule, Optional<FlowRule> wanted) {
        if (changes.isEmpty()) {
            loop.run(this::flush);
        }
        changes.put(rule, wanted);
    }

    private void flush() {
        if (inFlight > 0 || changes.isEmpty()) {
            return;
        }
        FlowRuleOperations.Builder batch = FlowRuleOperations.builder();
        changes.forEach((rule, wanted) -> wanted
                .map(added -> FlowRules.needsEngine(added) ? FlowRules.leased(added, leaseS) : added)
                .ifPresentOrElse(batch::add, () -> batch.remove(rule)));
        inFlight = changes.size();
        changes.clear();

        CompletableFuture<Boolean> done = new CompletableFuture<>();
        done.completeOnTimeout(false, BATCH_TIMEOUT_S, TimeUnit.SECONDS).thenAccept(confirmed -> loop.run(() -> {
            auditDue |= !confirmed;
            inFlight = 0;
            flush();
        }));
        service.apply(batch.build(new FlowRuleOperationsContext() {
            @Override
            public void onSuccess(FlowRuleOperations operations) {
                done.complete(true);
            }

            @Override
            public void onError(FlowRuleOperations operations) {
                log.debug("Some rules were not confirmed: {}", operations);
                done.complete(false);
                loop.run(() -> probe.examine(operations.stages().stream().flatMap(Set::stream)
                        .map(FlowRuleOperation::rule).collect(toList())));
            }
        }));
    }
}
