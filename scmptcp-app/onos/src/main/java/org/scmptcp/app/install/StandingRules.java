package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.onlab.util.ItemNotFoundException;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.flow.FlowRuleStoreException;
import org.scmptcp.app.driver.OvsDriver;
import org.scmptcp.app.pipeline.CopyingRules;
import org.scmptcp.app.pipeline.PlainRoute;
import org.scmptcp.app.pipeline.RuleWriter;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.HostKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the rules that belong to no flow: each switch's setup, and the plain rules. The engine says what it wants, and
 * {@link #step} brings that about on another thread, one {@link StagedUpdate} at a time. What changes meanwhile
 * waits for the next.
 *
 * <p>When a term begins, a switch returns or an update fails, the switch's rules are compared with ONOS's store. Those
 * that an earlier term or release left go on carrying traffic until a second look sweeps them away.
 */
public final class StandingRules {
    /** The term that the rules are kept for. */
    public interface Owner {
        /** Has {@link #step} called soon. */
        void wake();

        /** Tells whether the switch is there, and the term may still change it. */
        boolean mayChange(DeviceId device);

        /** Tells whether the switch's master runs the application, and so has the driver. */
        boolean isServed(DeviceId device);

        /** Tells whether the engine has more copies than it can keep up with. */
        boolean isBehind();

        void confirmed(SwitchSetup setup);

        void refused(List<FlowRule> rules);
    }

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ApplicationId appId;
    private final FlowRuleService service;
    private final OvsDriver driver;
    private final Meters meters;
    private final Owner owner;
    private final LongSupplier clockMs;
    private final Map<DeviceId, SwitchRules> switches = new ConcurrentHashMap<>();
    private final Map<HostKey, PlainRoute> routes = new HashMap<>();

    /** These four are guarded by this object. */
    private Map<DeviceId, Optional<SwitchSetup>> newSetups = new HashMap<>();
    private Map<HostKey, PlainRoute> newRoutes = new HashMap<>();
    private Set<DeviceId> doubted = new HashSet<>();
    private int underWay;
    private volatile boolean maySweep;

    public StandingRules(ApplicationId appId, FlowRuleService service, OvsDriver driver, Meters meters, Owner owner,
            LongSupplier clockMs) {
        this.appId = appId;
        this.service = service;
        this.driver = driver;
        this.meters = meters;
        this.owner = owner;
        this.clockMs = clockMs;
    }

    public void setUp(SwitchSetup setup) {
        note(() -> newSetups.put(DeviceId.deviceId(setup.switchId()), Optional.of(setup)));
    }

    public void tearDown(String switchId) {
        note(() -> newSetups.put(DeviceId.deviceId(switchId), Optional.empty()));
    }

    public void setPlainRules(HostKey host, List<PlainRule> rules) {
        note(() -> newRoutes.put(host, new PlainRoute(host, rules)));
    }

    /** For a switch that is there at the start, has come, or has another master. */
    public void audit(DeviceId device) {
        note(() -> doubted.add(device));
    }

    /** The engine no longer needs what an earlier one left. */
    public void allowSweep() {
        maySweep = true;
    }

    private synchronized void note(Runnable change) {
        if (queued() == 0) {
            owner.wake();
        }
        change.run();
    }

    private int queued() {
        return newSetups.size() + newRoutes.size() + doubted.size();
    }

    /** The changes that the switches have yet to confirm. */
    public synchronized int pending() {
        return queued() + underWay;
    }

    /** It goes past the updates, since it races a SYN/ACK. */
    public void hold(Hold hold) {
        addBrief(hold.switchId(), writer -> CopyingRules.hold(writer, hold));
    }

    /** An engine that is behind misses handshakes, and each flow that it has missed would add to every roll call. */
    public void callRoll(String switchId) {
        if (!owner.isBehind()) {
            addBrief(switchId, CopyingRules::rollCall);
        }
    }

    private void addBrief(String switchId, Function<RuleWriter, FlowRule> maker) {
        SwitchRules target = switches.get(DeviceId.deviceId(switchId));
        if (target != null && target.copiesSegments() && owner.isServed(target.device)) {
            FlowRule rule = maker.apply(new RuleWriter(appId, target.device));
            // ONOS would offer a refused rule again at every poll.
            StagedUpdate.apply(service, false, List.of(rule)).thenAccept(refused -> {
                if (!refused.isEmpty()) {
                    service.removeFlowRules(rule);
                }
            });
        }
    }

    /** The switches with hosts that copy no TCP, each with the reason. */
    public Map<DeviceId, String> notCopying() {
        Map<DeviceId, String> reasons = new HashMap<>();
        switches.forEach((device, rules) -> rules.whyNoCopies().ifPresent(reason -> reasons.put(device, reason)));
        return reasons;
    }

    /** The switches that have failed again and again to take their setup. */
    public Set<DeviceId> refusing() {
        return Set.copyOf(Maps.filterValues(switches, SwitchRules::refusesSetup).keySet());
    }

    /** Runs one update, if there is anything to do. It blocks, and must also be called about once a second. */
    public void step() {
        StagedUpdate update = new StagedUpdate();
        takeChanges(update);
        List<SwitchRules> planned = plan(update);
        synchronized (this) {
            underWay = update.size() + planned.size();
        }
        Map<DeviceId, StagedUpdate.Failure> failures = update.run(service, device -> owner.mayChange(device)
                && !(switches.containsKey(device) && at(device).isSilent(clockMs.getAsLong())));

        long nowMs = clockMs.getAsLong();
        Maps.filterValues(failures, failure -> failure.overdue != null)
                .forEach((device, failure) -> at(device).await(failure.overdue, nowMs));
        for (SwitchRules each : planned) {
            each.finish(Optional.ofNullable(failures.get(each.device)), nowMs).ifPresent(owner::confirmed);
            meters.used(each.device, each.metersInUse());
        }
        Sets.difference(failures.keySet(), planned.stream().map(each -> each.device).collect(toSet()))
                .forEach(device -> at(device).fail(nowMs));
        List<FlowRule> refused = failures.values().stream().flatMap(each -> each.refused.stream())
                .filter(PlainRoute::isPlain).collect(toList());
        if (!refused.isEmpty()) {
            owner.refused(refused);
        }
        int behind = (int) switches.values().stream().filter(each -> each.isBehind() && owner.mayChange(each.device))
                .count();
        synchronized (this) {
            underWay = behind;
        }
    }

    private void takeChanges(StagedUpdate update) {
        Map<DeviceId, Optional<SwitchSetup>> setups;
        Map<HostKey, PlainRoute> changed;
        Set<DeviceId> unsure;
        synchronized (this) {
            underWay += queued();
            setups = newSetups;
            changed = newRoutes;
            unsure = doubted;
            newSetups = new HashMap<>();
            newRoutes = new HashMap<>();
            doubted = new HashSet<>();
        }
        setups.forEach((device, setup) -> at(device).want(setup));
        unsure.forEach(device -> at(device).doubt());
        changed.forEach((host, route) -> {
            route.replace(routes.getOrDefault(host, PlainRoute.none(host)), appId, update::addPlain,
                    update::removePlain);
            routes.compute(host, (key, old) -> route.isEmpty() ? null : route);
        });
    }

    private SwitchRules at(DeviceId device) {
        return switches.computeIfAbsent(device, key -> new SwitchRules(appId, device));
    }

    private List<SwitchRules> plan(StagedUpdate update) {
        long nowMs = clockMs.getAsLong();
        List<SwitchRules> planned = new ArrayList<>();
        Map<String, Map<FlowRule, FlowRule>> unclaimed = new HashMap<>();
        Set<String> swept = new HashSet<>();
        for (SwitchRules each : switches.values()) {
            if (!owner.mayChange(each.device)) {
                leave(each);
                continue;
            }
            if (each.isSilent(nowMs)) {
                continue;
            }
            boolean sweep = maySweep && each.needsSweep(nowMs);
            boolean reads = sweep || each.needsAudit(nowMs);
            try {
                if (each.needsMeans(meters.ready(each.device), nowMs)) {
                    each.offer(means(each), nowMs);
                }
                if (reads) {
                    unclaimed.put(each.device.toString(), each.read(stored(each.device), sweep, nowMs));
                }
            } catch (FlowRuleStoreException | ItemNotFoundException e) {
                log.debug("{} is between masters, or has just been removed", each.device, e);
                each.fail(nowMs);
                continue;
            }
            if (sweep) {
                swept.add(each.device.toString());
            }
            if (reads || each.needsChange()) {
                meters.used(each.device, null);
                each.plan(update);
                planned.add(each);
            }
        }
        auditPlainRules(unclaimed, update);
        swept.forEach(id -> unclaimed.get(id).keySet().forEach(rule -> update.put(StagedUpdate.Stage.SWEEP, rule)));
        return planned;
    }

    private void leave(SwitchRules away) {
        away.doubt();
        meters.forget(away.device);
        if (away.setup().isEmpty()) {
            switches.remove(away.device);
        }
    }

    private SwitchRules.Means means(SwitchRules target) {
        Optional<SwitchSetup> edge = target.setup().filter(SwitchSetup::edge);
        meters.want(target.device, edge.map(CopyingRules::meters).orElse(Map.of()));
        Optional<String> obstacle = edge.flatMap(setup -> driver.obstacle(target.device))
                .or(() -> Optional.of("it has no meters").filter(reason -> meters.areLacking(target.device)));
        return new SwitchRules.Means(
                meters.ready(target.device), obstacle, edge.isEmpty() || owner.isServed(target.device));
    }

    /** Holds and roll calls end by themselves. */
    private List<FlowEntry> stored(DeviceId device) {
        return Streams.stream(service.getFlowEntries(device))
                .filter(entry -> entry.appId() == appId.id() && !SteeredRules.isSteered(entry)
                        && entry.state() != FlowEntry.FlowEntryState.PENDING_REMOVE
                        && (entry.hardTimeout() == 0 || Table.ENTRY.has(entry))).collect(toList());
    }

    /** Adds the plain rules that these switches lack, and takes the others off the list of what nobody claims. */
    private void auditPlainRules(Map<String, Map<FlowRule, FlowRule>> unclaimed, StagedUpdate update) {
        if (!unclaimed.isEmpty()) {
            routes.values().forEach(route -> route.rulesAt(unclaimed.keySet(), appId, (rule, turn) -> {
                if (!SwitchRules.doAlike(unclaimed.get(rule.deviceId().toString()).remove(rule), rule)) {
                    update.addPlain(rule, turn);
                }
            }));
        }
    }
}
