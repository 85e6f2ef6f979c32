package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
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
import org.scmptcp.engine.operate.LinkSnapshot;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;

/** Gathers the application's health from all its parts. */
public final class StatusReport {
    private final EngineLoop loop;
    private final SflowCollector sflow;
    private final Membership membership;
    private final NetworkWatcher network;
    private final StandingRules standingRules;
    private final RuleShield shield;
    private final Function<Engine, List<Warning>> otherParts;
    private final long startedAtMs;

    /** @param otherParts gives the warnings of the parts that are not named here, on the engine's thread */
    public StatusReport(EngineLoop loop, SflowCollector sflow, Membership membership, NetworkWatcher network,
            StandingRules standingRules, RuleShield shield, Function<Engine, List<Warning>> otherParts,
            long startedAtMs) {
        this.loop = loop;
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
                    .bottlenecks((int) reports.links().stream().filter(LinkSnapshot::isBottleneck).count())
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

    private List<Warning> problems(Engine engine) {
        List<Warning> found = new ArrayList<>(otherParts.apply(engine));
        engine.undeliveredCommands().forEach(text -> found.add(WarningKind.COMMAND_GIVEN_UP.warning(text)));
        loop.warning().ifPresent(found::add);
        network.warning().ifPresent(found::add);
        List<Link> unknown = network.linksWithoutCapacity();
        if (!unknown.isEmpty()) {
            found.add(WarningKind.UNKNOWN_CAPACITY.warning(
                    unknown.size() + " links have no configured capacity, so their port speed stands in.",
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
        return found;
    }
}
