package org.scmptcp.app.service;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Status;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.cluster.Membership;
import org.scmptcp.app.install.StandingRules;
import org.scmptcp.app.recovery.RuleShield;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.sflow.SflowCollector;
import org.scmptcp.app.topology.NetworkWatcher;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.LinkSnapshot;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;

/** Gathers the application's health from all its parts. */
public final class StatusReport {
    private static final int MAX_NAMED = 8;
    /** For as long as a rule that failed is warned of. */
    private static final long RULE_MEMORY_MS = 60_000;

    private final EngineLoop loop;
    private final EngineAccess access;
    private final SflowCollector sflow;
    private final Membership membership;
    private final NetworkWatcher network;
    private final StandingRules standingRules;
    private final RuleShield shield;
    private final Function<Engine, List<Warning>> otherParts;
    private final long startedAtMs;

    /** @param otherParts gives the warnings of the parts that are not named here, on the engine's thread */
    public StatusReport(EngineLoop loop, EngineAccess access, SflowCollector sflow, Membership membership,
            NetworkWatcher network, StandingRules standingRules, RuleShield shield,
            Function<Engine, List<Warning>> otherParts, long startedAtMs) {
        this.loop = loop;
        this.access = access;
        this.sflow = sflow;
        this.membership = membership;
        this.network = network;
        this.standingRules = standingRules;
        this.shield = shield;
        this.otherParts = otherParts;
        this.startedAtMs = startedAtMs;
    }

    Status status() {
        return loop.ask(engine -> {
            Map<String, Long> counters = new TreeMap<>(loop.counters());
            counters.putAll(sflow.counters());
            EnumSet.allOf(Counter.class).forEach(counter -> counters.put(counter.label(), engine.counted(counter)));
            Reports reports = engine.reports();
            List<Warning> problems = problems(engine);
            List<LinkName> full = reports.links().stream().filter(LinkSnapshot::isBottleneck).map(link -> link.name)
                    .collect(toList());
            return Status.builder()
                    .mode(engine.settings().get(Settings.MODE))
                    .policy(engine.settings().get(Settings.POLICY).toString())
                    .uptimeMs(Time.nowMs() - startedAtMs)
                    .switches(engine.topology().switches().size())
                    .links(engine.topology().edges().size())
                    .linksWithoutCapacity(network.linksWithoutCapacity().size())
                    .hosts(engine.hostCount())
                    .flows(engine.flowCount())
                    .connections(reports.connectionCount())
                    .activeConnections(reports.activeConnectionCount())
                    .subflows(reports.subflowCount())
                    .bottlenecks(full.size())
                    .fullLinks(cables(full, true))
                    .fullAccessLinks(cables(full, false))
                    .pins(reports.pins().size())
                    .drains(reports.drains().size())
                    .plainRulesPending(standingRules.pending())
                    .portsOnProbation(reports.portsOnProbation())
                    .intercepting(engine.isWatching())
                    .nodes(membership.nodes())
                    .counters(counters)
                    .steerTimes(engine.steerTimes())
                    .repairTimes(engine.repairTimes())
                    .problems(problems)
                    .warnings(problems.stream().map(Warning::text).collect(toList()))
                    .build();
        });
    }

    /** The status's warnings alone, which cost less. */
    public List<Warning> problems() {
        return loop.ask(this::problems);
    }

    /** Counts the links of one kind, whichever of their directions are given. */
    static int cables(List<LinkName> directions, boolean betweenSwitches) {
        return (int) directions.stream()
                .filter(name -> betweenSwitches == (name.kind() == LinkInfo.Kind.BETWEEN_SWITCHES))
                .map(name -> Collections.min(List.of(name.src(), name.dst()))).distinct().count();
    }

    /** A switch is drained so that it can be turned off. */
    private Optional<Warning> downSwitches(List<Drain> drains) {
        Set<String> drained = drains.stream().map(Drain::id).collect(toSet());
        List<String> down = access.downSwitches().stream().filter(id -> !drained.contains(id)).collect(toList());
        if (down.isEmpty()) {
            return Optional.empty();
        }
        String named = down.stream().limit(MAX_NAMED).collect(joining(", "))
                + (down.size() > MAX_NAMED ? " and " + (down.size() - MAX_NAMED) + " more" : "");
        return Optional.of(WarningKind.SWITCH_DOWN.warning(down.size() == 1
                ? "The switch " + named + " is down." : down.size() + " switches are down: " + named + "."));
    }

    private List<Warning> problems(Engine engine) {
        List<Warning> found = new ArrayList<>();
        downSwitches(engine.reports().drains()).ifPresent(found::add);
        found.addAll(otherParts.apply(engine));
        engine.undeliveredCommands().forEach(text -> found.add(WarningKind.COMMAND_GIVEN_UP.warning(text)));
        loop.warning().ifPresent(found::add);
        network.warning().ifPresent(found::add);
        List<Link> unknown = network.linksWithoutCapacity();
        if (!unknown.isEmpty()) {
            found.add(WarningKind.UNKNOWN_CAPACITY.warning(
                    unknown.size() + " links have no configured capacity, such as " + unknown.get(0)
                            + ", so their port speed stands in.",
                    "Set 'bandwidth' in the network configuration, as under links/" + unknown.get(0) + "/basic."));
        }
        if (!engine.isWatching() && engine.isRecovering()) {
            found.add(WarningKind.RECOVERING.warning("ONOS is finding the network again, so new TCP takes plain routes."
                    + (shield.isRaised() ? " Meanwhile scMPTCP has " + RuleShield.PROPERTY + " on." : "")));
        } else if (!engine.isWatching() && engine.settings().get(Settings.MODE) == Mode.ACTIVE) {
            found.add(WarningKind.OVERLOAD.warning("Some new flows are over a limit, and stay on plain routes."));
        }
        found.addAll(engine.reports().warnings());
        found.addAll(membership.warnings());
        if (membership.missedAnyWithin(RULE_MEMORY_MS)) {
            // ONOS fails a rule in the same way if it cannot reach the node that masters the switch.
            found.removeIf(warning -> warning.kind().equals(WarningKind.RULE_REFUSED.code()));
        }
        return found.stream().map(access.prose()::of).collect(toList());
    }
}
