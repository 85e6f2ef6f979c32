package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowId;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.Intent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.IntentState;
import org.onosproject.net.intent.Key;
import org.onosproject.net.intent.PathIntent;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Installs each rule set as one intent, and reports its fate and its ingress counters.
 *
 * <p>An intent is purged only once it is withdrawn, since an earlier purge would leave its rules in the switches. ONOS
 * cannot withdraw one while it holds rules for a switch that is away, so that waits for the switch.
 */
public final class IntentInstaller {
    private static final long LATE_INTENTS_MS = 15_000;
    private static final long CHECK_MS = 2000;
    private static final long STOP_WAIT_MS = 10_000;
    private static final long STOP_POLL_MS = 100;
    private static final Map<IntentEvent.Type, IntentState> STATES = Map.of(
            IntentEvent.Type.INSTALLED, IntentState.INSTALLED, IntentEvent.Type.WITHDRAWN, IntentState.WITHDRAWN,
            IntentEvent.Type.FAILED, IntentState.FAILED, IntentEvent.Type.CORRUPT, IntentState.CORRUPT);

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ApplicationId appId;
    private final SteeredRules steeredRules;
    private final IntentService intents;
    private final FlowRuleService ruleService;
    private final DeviceService devices;
    private final EngineLoop loop;
    private final TableProbe probe;
    private final IntentKeys intentKeys;
    /** Keeps this activation's keys apart from those of an earlier one. */
    private final String keyPrefix = "scmptcp-" + UUID.randomUUID().toString().substring(0, 8) + "-";
    private final Map<Key, RuleSet> sets = new HashMap<>();
    /** The keys of an earlier engine's sets, whose ids are negative. */
    private final Map<Long, Key> inherited = new HashMap<>();
    /** Those of the sets that are to go. Only they are checked, since the others may be many. */
    private final Set<RuleSet> leaving = new HashSet<>();
    private final Map<FlowId, Map.Entry<Long, Rule>> ingress = new ConcurrentHashMap<>();
    private long lastInheritedId;
    private long lookAgainAtMs = Long.MAX_VALUE;

    public IntentInstaller(ApplicationId appId, SteeredRules steeredRules, IntentService intents,
            FlowRuleService ruleService, DeviceService devices, EngineLoop loop) {
        this.appId = appId;
        this.steeredRules = steeredRules;
        this.intents = intents;
        this.ruleService = ruleService;
        this.devices = devices;
        this.loop = loop;
        probe = new TableProbe(steeredRules, ruleService, devices, loop);
        intentKeys = new IntentKeys(
                id -> Key.of(keyPrefix + id, appId), key -> intents.getIntent(key) != null, System::currentTimeMillis);
    }

    /** Starts listening, and returns the sets that an earlier engine left. They stay until the engine removes them. */
    public List<OldRules> start(Lifetime lifetime) {
        List<OldRules> found = loop.ask(engine -> {
            lookAgainAtMs = Time.nowMs() + LATE_INTENTS_MS;
            return inherit();
        });
        lifetime.listen(intents, this::intentEvent);
        lifetime.listen(ruleService, event -> RuleCount.in(event).ifPresent(this::counted));
        loop.every(CHECK_MS, this::check);
        return found;
    }

    private List<OldRules> inherit() {
        List<OldRules> found = new ArrayList<>();
        for (Intent intent : ours()) {
            if (!sets.containsKey(intent.key()) && !isOwn(intent.key().toString())) {
                RuleSet set = inherit((FlowRuleIntent) intent);
                set.intent.flowRules().stream().findFirst().ifPresentOrElse(
                        rule -> found.add(SteeredRules.old(set.id, rule)), () -> remove(set.id));
            }
        }
        return found;
    }

    private RuleSet inherit(FlowRuleIntent intent) {
        RuleSet set = new RuleSet(--lastInheritedId, intent);
        set.settled = intents.getIntentState(intent.key()) != null;
        sets.put(intent.key(), set);
        inherited.put(set.id, intent.key());
        return set;
    }

    /** Tells whether an intent's key is one of this engine's. */
    boolean isOwn(String key) {
        return key.startsWith(keyPrefix);
    }

    /**
     * Removes those of an earlier engine's intents, and of the steered flows' rules in ONOS's store, that are not known
     * here. Returns whether anything of an earlier engine may still be left.
     */
    boolean removeOrphans(List<String> keys, List<FlowRule> stored) {
        // A withdrawal goes by the key alone.
        keys.stream().map(key -> Key.of(key, appId)).filter(key -> !sets.containsKey(key))
                .forEach(key -> remove(inherit(intent(key, List.of())).id));
        Map<FlowId, FlowRule> orphans = new HashMap<>();
        stored.forEach(rule -> orphans.put(rule.id(), rule));
        sets.values().forEach(set -> set.intent.flowRules().forEach(rule -> orphans.remove(rule.id())));
        if (!orphans.isEmpty()) {
            ruleService.removeFlowRules(orphans.values().toArray(FlowRule[]::new));
        }
        return !inherited.isEmpty() || !orphans.isEmpty();
    }

    void install(long id, List<Rule> rules) {
        submit(id, rules, null);
    }

    /**
     * Submits the old set's intent anew, for which ONOS sends each switch one batch. A withdrawal would cost it several
     * times as much, since it asks its consistent store for resources to release. No new rule may have an old one's
     * match and priority: ONOS would send a modification, which also changes other rules.
     */
    void replace(long oldId, long id, List<Rule> rules) {
        RuleSet old = sets.get(key(oldId));
        old.intent.flowRules().forEach(rule -> ingress.remove(rule.id()));
        intentKeys.pass(oldId, id);
        submit(id, rules, old);
    }

    private void submit(long id, List<Rule> rules, RuleSet replaced) {
        List<FlowRule> translated = new ArrayList<>();
        for (Rule rule : rules) {
            translated.add(steeredRules.steered(rule));
            if (rule.role() == Rule.Role.ENTRY) {
                ingress.put(Iterables.getLast(translated).id(), Map.entry(id, rule));
            }
        }
        RuleSet set = new RuleSet(id, intent(key(id), translated));
        set.replaced = replaced;
        sets.put(set.intent.key(), set);
        intents.submit(set.intent);
    }

    private FlowRuleIntent intent(Key key, List<FlowRule> rules) {
        // ONOS's serialiser knows Guava's empty list, but not the JDK's.
        return new FlowRuleIntent(appId, key, rules, ImmutableList.of(), PathIntent.ProtectionType.PRIMARY, null);
    }

    void remove(long id) {
        RuleSet set = sets.get(key(id));
        if (set == null) {
            // An inherited one whose withdrawal was under way, and ended before the engine heard of it.
            loop.post((engine, nowMs) -> engine.rulesRemoved(nowMs, id));
            return;
        }
        leaving.add(set);
        set.askedAtMs = Time.nowMs();
        set.intent.flowRules().forEach(rule -> ingress.remove(rule.id()));
        // While the installation is under way, a withdrawal could overtake its rules on their way to a switch.
        if (set.settled) {
            withdraw(set);
        }
    }

    private void withdraw(RuleSet set) {
        set.withdrawalAsked = true;
        intents.withdraw(set.intent);
    }

    private Key key(long id) {
        return id < 0 ? inherited.get(id) : intentKeys.of(id);
    }

    private void intentEvent(IntentEvent event) {
        IntentState state = STATES.get(event.type());
        if (state != null && event.subject().appId().equals(appId)) {
            loop.run(() -> Optional.ofNullable(sets.get(event.subject().key()))
                    .filter(set -> set.replaced == null || !set.replaced.intent.id().equals(event.subject().id()))
                    .ifPresent(set -> reached(set, state)));
        }
    }

    private void reached(RuleSet set, IntentState state) {
        boolean first = !set.settled;
        set.settled = true;
        if (set.replaced != null && (state == IntentState.INSTALLED || state == IntentState.WITHDRAWN)) {
            long goneId = set.replaced.id;
            set.replaced = null;
            loop.post((engine, nowMs) -> engine.rulesRemoved(nowMs, goneId));
        }
        if (state == IntentState.WITHDRAWN) {
            if (!leaving.contains(set)) {
                // Someone else withdrew it.
                loop.handle((engine, nowMs) -> engine.rulesFailed(nowMs, set.id));
            }
            intents.purge(set.intent);
            sets.remove(set.intent.key());
            leaving.remove(set);
            inherited.remove(set.id);
            intentKeys.release(set.id);
            loop.handle((engine, nowMs) -> engine.rulesRemoved(nowMs, set.id));
        } else if (leaving.contains(set)) {
            if (first) {
                withdraw(set);
            }
        } else {
            if (state != IntentState.INSTALLED) {
                // Before the withdrawal frees what the set did get.
                probe.examine(set.intent.flowRules());
            }
            loop.handle((engine, nowMs) -> state == IntentState.INSTALLED
                    ? engine.rulesInstalled(nowMs, set.id) : engine.rulesFailed(nowMs, set.id));
        }
    }

    /** Repeats a withdrawal that failed or got no answer, as happens when a switch is away. */
    private void check() {
        if (Time.nowMs() >= lookAgainAtMs) {
            // What a dying node submitted last may have been on its way at the start.
            lookAgainAtMs = Long.MAX_VALUE;
            inherit().forEach(old -> remove(old.id()));
        }
        for (RuleSet set : List.copyOf(leaving)) {
            if (Time.nowMs() - set.askedAtMs >= CHECK_MS) {
                IntentState state = intents.getIntentState(set.intent.key());
                set.askedAtMs = Time.nowMs();
                // An intent that is still queued has no state yet.
                if (state == null ? set.settled : state == IntentState.WITHDRAWN) {
                    reached(set, IntentState.WITHDRAWN);
                } else if (!set.withdrawalAsked || canWithdraw(set.intent)) {
                    withdraw(set);
                }
            }
        }
    }

    /** Takes a rule's counter, on any thread. */
    public void counted(RuleCount count) {
        Map.Entry<Long, Rule> counted = ingress.get(FlowId.valueOf(count.flowId()));
        if (counted != null) {
            loop.postReading((engine, nowMs) ->
                    engine.ruleCounter(nowMs, counted.getKey(), counted.getValue(), count.bytes(), count.ageMs()));
        }
    }

    private boolean canWithdraw(Intent intent) {
        return ((FlowRuleIntent) intent).flowRules().stream()
                .allMatch(rule -> devices.isAvailable(rule.deviceId()) || ruleService.getFlowEntry(rule) == null);
    }

    /** Withdraws and purges the application's intents, entries first, and waits for as long as they become fewer. */
    public void clear() {
        long untilMs = Time.nowMs() + STOP_WAIT_MS;
        Set<Key> withdrawn = new HashSet<>();
        List<Intent> left = ours();
        int fewest = left.size();
        while (!left.isEmpty() && Time.nowMs() < untilMs) {
            boolean labelling = left.stream().anyMatch(intent -> !takesLabels(intent) && canWithdraw(intent));
            for (Intent intent : left) {
                if (intents.getIntentState(intent.key()) == IntentState.WITHDRAWN) {
                    intents.purge(intent);
                    withdrawn.add(intent.key());
                } else if (!(labelling && takesLabels(intent)) && withdrawn.add(intent.key())) {
                    intents.withdraw(intent);
                }
            }
            if (left.stream().noneMatch(this::canWithdraw)) {
                break;
            }
            Uninterruptibles.sleepUninterruptibly(STOP_POLL_MS, TimeUnit.MILLISECONDS);
            left = ours();
            if (left.size() < fewest) {
                fewest = left.size();
                untilMs = Time.nowMs() + STOP_WAIT_MS;
            }
        }
        if (!left.isEmpty()) {
            log.warn("{} intents cannot be withdrawn yet, probably because a switch is away", left.size());
        }
    }

    private static boolean takesLabels(Intent intent) {
        return ((FlowRuleIntent) intent).flowRules().stream().anyMatch(SteeredRules::takesLabels);
    }

    private List<Intent> ours() {
        return known(intents, appId);
    }

    public static List<String> knownKeys(IntentService intents, ApplicationId appId) {
        return known(intents, appId).stream().map(intent -> intent.key().toString()).collect(toList());
    }

    /** The application's intents that this node knows of. Of two with one key, the later comes first. */
    private static List<Intent> known(IntentService intents, ApplicationId appId) {
        return Streams.stream(Iterables.concat(intents.getPending(), intents.getIntents()))
                .filter(intent -> intent.appId().equals(appId) && intent instanceof FlowRuleIntent).collect(toList());
    }

    private static final class RuleSet {
        final long id;
        final FlowRuleIntent intent;
        /** Whether the installation has ended, well or badly. */
        boolean settled;
        /** The set whose key it has taken, while that one's rules may be in a switch. */
        RuleSet replaced;
        boolean withdrawalAsked;
        long askedAtMs;

        RuleSet(long id, FlowRuleIntent intent) {
            this.id = id;
            this.intent = intent;
        }
    }
}
