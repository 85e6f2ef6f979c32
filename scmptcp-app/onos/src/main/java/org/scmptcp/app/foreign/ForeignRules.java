package org.scmptcp.app.foreign;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.CoreService;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowId;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleEvent;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.flow.FlowRuleStoreException;
import org.onosproject.net.flow.IndexTableId;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.packet.PacketRequest;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.app.recovery.RuleShield;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.app.topology.LocalSwitches;
import org.scmptcp.engine.label.Filter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the other applications' rules in the switches that this node masters, since no other node hears of them. It
 * keeps the {@link YieldRules} to them, reports their {@link RuleFilters}, and says what they mean for us.
 */
public final class ForeignRules {
    /** An application id apart, since these rules are each node's own, and the others the leader's. */
    static final String APP_NAME = ScmptcpService.APP_NAME + ".yield";
    /** In one switch. */
    static final int MAX_YIELDS = 4096;
    /** Every so many reviews, all switches are read, for what no event has told. */
    static final int REVIEWS_TO_READ = 10;

    private static final int MAX_NAMED = 3;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final CoreService core;
    private final FlowRuleService flowRules;
    private final LinkService links;
    private final PacketService packets;
    private final ComponentConfigService components;
    private final LocalSwitches switches;
    private final ApplicationId mainId;
    private final ApplicationId appId;
    private final Supplier<Mode> mode;
    private final Map<DeviceId, Findings> findings =
            new ConcurrentSkipListMap<>(Comparator.comparing(Object::toString));
    /** What ONOS requests from every switch. It is read from a consistent store, so only after a change. */
    private volatile Supplier<Set<TrafficSelector>> requested;
    private Worker thread;
    private BiConsumer<String, List<Filter>> reporter;
    private Mode reviewedFor;
    private int reviews;

    public ForeignRules(CoreService core, FlowRuleService flowRules, LinkService links, PacketService packets,
            ComponentConfigService components, LocalSwitches switches, Supplier<Mode> mode) {
        this.core = core;
        this.flowRules = flowRules;
        this.links = links;
        this.packets = packets;
        this.components = components;
        this.switches = switches;
        this.mode = mode;
        mainId = core.registerApplication(ScmptcpService.APP_NAME);
        appId = core.registerApplication(APP_NAME);
        forgetRequests();
    }

    /**
     * The rules stay after the lifetime, as do the entries that make them needed.
     *
     * @param worker has one thread, which may block
     * @param listener gets a switch's filters whenever they are read
     */
    public void start(Lifetime lifetime, Worker worker, BiConsumer<String, List<Filter>> listener) {
        thread = worker;
        reporter = listener;
        lifetime.listen(flowRules, this::ruleEvent);
        thread.execute(this::review);
    }

    /** To be called about once a second, on the worker's thread. */
    public void review() {
        Set<DeviceId> mastered = switches.ids();
        findings.keySet().retainAll(mastered);
        boolean all = ++reviews % REVIEWS_TO_READ == 0 || mode.get() != reviewedFor;
        reviewedFor = mode.get();
        if (all) {
            forgetRequests();
        }
        mastered.stream().filter(id -> all || !findings.containsKey(id)).forEach(this::readSoon);
    }

    /** The filters of the switches that this node masters, as far as they are known. It reads those not yet read. */
    public Map<String, List<Filter>> filters() {
        Map<String, List<Filter>> bySwitch = new HashMap<>();
        for (DeviceId id : switches.ids()) {
            try {
                Optional.ofNullable(findings.get(id)).filter(found -> found != Findings.UNREAD)
                        .map(found -> found.filters).orElseGet(() -> new Reading(id).filters())
                        .ifPresent(filters -> bySwitch.put(id.toString(), filters));
            } catch (FlowRuleStoreException e) {
                log.debug("{} is between masters, and the next will report it", id, e);
            }
        }
        return bySwitch;
    }

    public boolean isYield(long cookie) {
        return (short) (cookie >>> Long.SIZE - Short.SIZE) == appId.id();
    }

    /** Tells whether a switch's rule with this cookie, or our mirror of it, forwards its packets itself. */
    public boolean forwards(DeviceId id, long cookie) {
        return Optional.ofNullable(findings.get(id)).filter(found -> found.forwarding.contains(cookie)).isPresent();
    }

    public List<Warning> warnings() {
        List<Findings> all = List.copyOf(findings.values());
        List<Warning> warnings = new ArrayList<>();
        if (mode.get() == Mode.OBSERVE) {
            // Where ONOS leaves unknown rules alone, those may forward.
            if (!all.isEmpty() && all.stream().noneMatch(each -> each.forwards) && !RuleShield.isOperators(
                    components.getProperty(RuleShield.COMPONENT, RuleShield.PROPERTY))) {
                warnings.add(WarningKind.NOTHING_FORWARDS.warning(
                        "In the mode observe scMPTCP forwards nothing, and ONOS knows of nothing else that does."));
            }
            return warnings;
        }
        name(all, each -> each.takers).ifPresent(rules -> warnings.add(WarningKind.FOREIGN_RULES.warning(
                "TCP that other applications' rules take first is neither grouped nor steered: " + rules + ".")));
        name(all, each -> each.filtering).ifPresent(rules -> warnings.add(WarningKind.FOREIGN_FILTERS.warning(
                "Other applications' rules need frames without a label: " + rules + ". Flows that they could match"
                        + " are not steered across those switches, which get a rule for each host concerned.")));
        name(all, each -> each.intruders).ifPresent(rules -> warnings.add(WarningKind.FOREIGN_TABLES.warning(
                "Other applications have rules in the tables of scMPTCP's pipeline: " + rules + ".")));
        findings.entrySet().stream().filter(each -> each.getValue().overLimit).findFirst()
                .ifPresent(each -> warnings.add(WarningKind.YIELD_LIMIT.warning(
                        "Giving way to the other applications in "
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
            forgetRequests();
            readSoon(rule.deviceId());
        }
    }

    private boolean isForeign(FlowRule rule) {
        return rule.appId() != mainId.id() && rule.appId() != appId.id();
    }

    private void readSoon(DeviceId id) {
        findings.putIfAbsent(id, Findings.UNREAD);
        thread.coalesce(id, () -> read(id));
    }

    private void forgetRequests() {
        requested = Suppliers.memoize(() -> packets.getRequests().stream()
                .filter(request -> request.deviceId().isEmpty()).map(PacketRequest::selector).collect(toSet()));
    }

    private void read(DeviceId id) {
        Reading reading = new Reading(id);
        reading.filters().ifPresent(filters -> reporter.accept(id.toString(), filters));
        List<FlowRule> wanted =
                mode.get() == Mode.ACTIVE ? new YieldRules(appId, reading::isLinkPort).to(reading.first) : List.of();
        change(reading.yields, wanted.subList(0, Math.min(wanted.size(), MAX_YIELDS)));
        findings.put(id, new Findings(reading, wanted));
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
            flowRules.apply(stages.build());
        }
    }

    private String owner(short id) {
        return Optional.ofNullable(core.getAppId(id)).map(ApplicationId::name).orElse("application " + id);
    }

    /** One switch's rules, as ONOS's store has them. */
    private final class Reading {
        final Map<FlowId, FlowRule> yields = new HashMap<>();
        /** Those of the first table, with the highest first. */
        final List<ForeignRule> first = new ArrayList<>();
        final List<ForeignRule> intruders = new ArrayList<>();
        final ListMultimap<ForeignRule, Filter> byRule = LinkedListMultimap.create();

        /** ONOS looks through all its links for them. */
        private final Supplier<Set<Long>> linkPorts;
        private boolean hasOurs;

        Reading(DeviceId id) {
            linkPorts = Suppliers.memoize(() -> links.getDeviceIngressLinks(id).stream()
                    .map(link -> link.dst().port().toLong()).collect(toSet()));
            Map<Short, String> owners = new HashMap<>();
            for (FlowEntry entry : flowRules.getFlowEntries(id)) {
                if (entry.state() != FlowEntry.FlowEntryState.PENDING_REMOVE
                        && entry.state() != FlowEntry.FlowEntryState.REMOVED) {
                    sort(entry, owners);
                }
            }
            first.sort(Comparator.comparingInt(ForeignRule::priority).reversed()
                    .thenComparingLong(each -> each.rule.id().value()));
            first.forEach(each -> byRule.putAll(each, RuleFilters.of(each, match -> requested.get().contains(match))));
        }

        private void sort(FlowEntry entry, Map<Short, String> owners) {
            if (entry.appId() == appId.id()) {
                yields.put(entry.id(), entry);
            } else if (!isForeign(entry)) {
                hasOurs = true;
            } else if (entry.state() != FlowEntry.FlowEntryState.FAILED && entry.table() instanceof IndexTableId) {
                int table = ((IndexTableId) entry.table()).id();
                if (table == 0 || Table.isOurs(table)) {
                    (table == 0 ? first : intruders).add(
                            new ForeignRule(entry, owners.computeIfAbsent(entry.appId(), ForeignRules.this::owner)));
                }
            }
        }

        boolean isLinkPort(ConnectPoint point) {
            return linkPorts.get().contains(point.port().toLong());
        }

        boolean isOnLinks(Filter filter) {
            return filter.inPort().map(linkPorts.get()::contains).orElse(!linkPorts.get().isEmpty());
        }

        /**
         * Empty if the store knows too little to say that there are none, as after a restart. A rule for a host's port
         * counts while there is room, since that port may turn out to be a link.
         */
        Optional<List<Filter>> filters() {
            Set<Filter> all = new LinkedHashSet<>(byRule.values());
            if (all.size() > Filter.LIMIT / 2) {
                all.removeIf(filter -> !filter.forwards() && filter.inPort().isPresent() && !isOnLinks(filter));
            }
            return all.isEmpty() && !hasOurs
                    ? Optional.empty() : Optional.of(all.stream().limit(Filter.LIMIT + 1).collect(toList()));
        }
    }

    /** What one switch's foreign rules come to. */
    private static final class Findings {
        static final Findings UNREAD = new Findings();

        List<ForeignRule> takers = List.of();
        List<ForeignRule> intruders = List.of();
        /** Those that keep labels from a link. */
        List<ForeignRule> filtering = List.of();
        Optional<List<Filter>> filters = Optional.empty();
        boolean forwards = true;
        boolean overLimit;
        /** The cookies of the rules that forward. */
        Set<Long> forwarding = Set.of();

        private Findings() {
        }

        Findings(Reading reading, List<FlowRule> yields) {
            takers = reading.first.stream().filter(ForeignRule::takesTcp).collect(toList());
            intruders = reading.intruders;
            filtering = List.copyOf(Multimaps.filterValues(reading.byRule, reading::isOnLinks).keySet());
            filters = reading.filters();
            forwards = reading.first.stream().anyMatch(ForeignRule::carriesIp);
            overLimit = yields.size() > MAX_YIELDS;
            forwarding = Stream.concat(reading.first.stream(), yields.stream().map(it -> new ForeignRule(it, APP_NAME)))
                    .filter(ForeignRule::forwards).map(each -> each.rule.id().value()).collect(toSet());
        }
    }
}
