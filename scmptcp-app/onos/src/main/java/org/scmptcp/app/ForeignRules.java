package org.scmptcp.app;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowId;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleEvent;
import org.onosproject.net.flow.FlowRuleListener;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.IndexTableId;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Warning;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.engine.settings.Mode;

/**
 * Follows the other applications' rules in the switches that this node masters, since no other node hears of them. It
 * keeps the {@link Yields} to them, and says what they mean for us.
 */
final class ForeignRules {
    /** An application id apart, since these rules are each node's own, and the others the leader's. */
    static final String APP_NAME = ScmptcpService.APP_NAME + ".yield";
    /** In one switch. */
    static final int MAX_YIELDS = 4096;
    /** Every so many reviews, all switches are read, for what no event has told. */
    static final int REVIEWS_TO_READ = 10;
    private static final int MAX_NAMED = 3;

    private final Onos onos;
    private final ApplicationId mainId;
    private final ApplicationId appId;
    private final Supplier<Mode> mode;
    private final Executor thread;
    private final FlowRuleListener listener = this::ruleEvent;
    private final Set<DeviceId> queued = ConcurrentHashMap.newKeySet();
    private final Map<DeviceId, Findings> findings =
            new ConcurrentSkipListMap<>(Comparator.comparing(Object::toString));
    private Mode reviewedFor;
    private int reviews;

    /** The executor has one thread, which may block. */
    ForeignRules(Onos onos, ApplicationId mainId, Supplier<Mode> mode, Executor thread) {
        this.onos = onos;
        this.mainId = mainId;
        this.mode = mode;
        this.thread = thread;
        appId = onos.core.registerApplication(APP_NAME);
    }

    void start() {
        onos.flowRules.addListener(listener);
        thread.execute(this::review);
    }

    /** The rules stay, as do the entries that make them needed. */
    void stop() {
        onos.flowRules.removeListener(listener);
    }

    /** To be called about once a second, on the executor's thread. */
    void review() {
        Set<DeviceId> mastered = onos.masteredSwitches();
        findings.keySet().retainAll(mastered);
        boolean all = ++reviews % REVIEWS_TO_READ == 0 || mode.get() != reviewedFor;
        reviewedFor = mode.get();
        mastered.stream().filter(id -> all || !findings.containsKey(id)).forEach(this::readSoon);
    }

    /** Tells whether a switch's rule with this cookie, or our mirror of it, forwards its packets itself. */
    boolean forwards(DeviceId id, long cookie) {
        return Optional.ofNullable(findings.get(id)).filter(found -> found.forwarding.contains(cookie)).isPresent();
    }

    List<Warning> warnings() {
        List<Findings> all = List.copyOf(findings.values());
        List<Warning> warnings = new ArrayList<>();
        if (mode.get() == Mode.OBSERVE) {
            // Where ONOS leaves unknown rules alone, those may forward.
            if (!all.isEmpty() && all.stream().noneMatch(each -> each.forwards) && !RuleShield.isOperators(
                    onos.components.getProperty(RuleShield.COMPONENT, RuleShield.PROPERTY))) {
                warnings.add(Warning.of("nothingForwards",
                        "In the mode observe scMPTCP forwards nothing, and ONOS knows of nothing else that does.",
                        "Set mode to active, or have another application forward, such as org.onosproject.fwd."));
            }
            return warnings;
        }
        name(all, each -> each.takers).ifPresent(rules -> warnings.add(Warning.of("foreignRules",
                "TCP that other applications' rules take first is neither grouped nor steered: " + rules + ".",
                "If that traffic should be steered, remove those rules or narrow them.")));
        name(all, each -> each.intruders).ifPresent(rules -> warnings.add(Warning.of("foreignTables",
                "Other applications have rules in the tables of scMPTCP's pipeline: " + rules + ".",
                "Move them to table 0, or to tables that scMPTCP does not use.")));
        findings.entrySet().stream().filter(each -> each.getValue().overLimit).findFirst()
                .ifPresent(each -> warnings.add(Warning.of("yieldLimit", "Giving way to the other applications in "
                        + each.getKey() + " would take over " + MAX_YIELDS + " rules, so their lowest are ignored.",
                        "Give those rules an Ethernet type, and a priority above " + Table.ENTRY_PRIORITY + ".")));
        return warnings;
    }

    private static Optional<String> name(List<Findings> all, Function<Findings, List<ForeignRule>> part) {
        long count = all.stream().map(part).mapToLong(List::size).sum();
        return count == 0 ? Optional.empty() : Optional.of(all.stream().map(part).flatMap(List::stream)
                .limit(MAX_NAMED).map(Object::toString).collect(joining(", "))
                + (count > MAX_NAMED ? ", and " + (count - MAX_NAMED) + " more" : ""));
    }

    private void ruleEvent(FlowRuleEvent event) {
        FlowRule rule = event.subject();
        if (event.type() != FlowRuleEvent.Type.RULE_UPDATED && isForeign(rule)
                && findings.containsKey(rule.deviceId())) {
            readSoon(rule.deviceId());
        }
    }

    private boolean isForeign(FlowRule rule) {
        return rule.appId() != mainId.id() && rule.appId() != appId.id();
    }

    private void readSoon(DeviceId id) {
        if (queued.add(id)) {
            findings.putIfAbsent(id, new Findings(List.of(), List.of(), true, false, Set.of()));
            thread.execute(() -> {
                queued.remove(id);
                read(id);
            });
        }
    }

    private void read(DeviceId id) {
        Map<FlowId, FlowRule> present = new HashMap<>();
        List<ForeignRule> first = new ArrayList<>();
        List<ForeignRule> intruders = new ArrayList<>();
        Map<Short, String> owners = new HashMap<>();
        for (FlowEntry entry : onos.flowRules.getFlowEntries(id)) {
            if (entry.state() == FlowEntry.FlowEntryState.PENDING_REMOVE
                    || entry.state() == FlowEntry.FlowEntryState.REMOVED) {
                continue;
            }
            if (entry.appId() == appId.id()) {
                present.put(entry.id(), entry);
            } else if (isForeign(entry) && entry.state() != FlowEntry.FlowEntryState.FAILED
                    && entry.table() instanceof IndexTableId) {
                int table = ((IndexTableId) entry.table()).id();
                if (table == 0 || Table.isOurs(table)) {
                    (table == 0 ? first : intruders)
                            .add(new ForeignRule(entry, owners.computeIfAbsent(entry.appId(), this::owner)));
                }
            }
        }
        first.sort(Comparator.comparingInt(ForeignRule::priority).reversed()
                .thenComparingLong(each -> each.rule.id().value()));
        Set<ConnectPoint> linkPorts =
                onos.links.getDeviceIngressLinks(id).stream().map(org.onosproject.net.Link::dst).collect(toSet());
        List<FlowRule> wanted =
                mode.get() == Mode.ACTIVE ? new Yields(appId, linkPorts::contains).to(first) : List.of();
        change(present, wanted.subList(0, Math.min(wanted.size(), MAX_YIELDS)));
        findings.put(id, new Findings(first.stream().filter(ForeignRule::takesTcp).collect(toList()), intruders,
                first.stream().anyMatch(ForeignRule::carriesIp), wanted.size() > MAX_YIELDS,
                Stream.concat(first.stream(), wanted.stream().map(rule -> new ForeignRule(rule, APP_NAME)))
                        .filter(ForeignRule::forwards).map(each -> each.rule.id().value()).collect(toSet())));
    }

    /** The new go in before the old go out, so that a filter which only changes its priority has no gap. */
    private void change(Map<FlowId, FlowRule> present, List<FlowRule> wanted) {
        List<FlowRule> missing = new ArrayList<>();
        for (FlowRule rule : wanted) {
            FlowRule old = present.remove(rule.id());
            if (old == null || !old.exactMatch(rule)) {
                missing.add(rule);
            }
        }
        if (!missing.isEmpty() || !present.isEmpty()) {
            FlowRuleOperations.Builder stages = FlowRuleOperations.builder();
            missing.forEach(stages::add);
            if (!missing.isEmpty() && !present.isEmpty()) {
                stages.newStage();
            }
            present.values().forEach(stages::remove);
            onos.flowRules.apply(stages.build());
        }
    }

    private String owner(short id) {
        return Optional.ofNullable(onos.core.getAppId(id)).map(ApplicationId::name).orElse("application " + id);
    }

    /** What one switch's foreign rules come to. */
    private static final class Findings {
        final List<ForeignRule> takers;
        final List<ForeignRule> intruders;
        final boolean forwards;
        final boolean overLimit;
        /** The cookies of the rules that forward. */
        final Set<Long> forwarding;

        Findings(List<ForeignRule> takers, List<ForeignRule> intruders, boolean forwards, boolean overLimit,
                Set<Long> forwarding) {
            this.takers = takers;
            this.intruders = intruders;
            this.forwards = forwards;
            this.overLimit = overLimit;
            this.forwarding = forwarding;
        }
    }
}
