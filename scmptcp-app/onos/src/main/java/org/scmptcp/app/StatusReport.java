package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.scmptcp.api.Status;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.operate.LinkSnapshot;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;

/** Gathers the application's health from all its parts. */
final class StatusReport {
    private final Member member;
    private final Term term;

    StatusReport(Member member, Term term) {
        this.member = member;
        this.term = term;
    }

    Status status() {
        return term.loop.ask(engine -> {
            Map<String, Long> counters = new TreeMap<>(term.loop.counters());
            counters.putAll(member.sflow.counters());
            EnumSet.allOf(Counter.class).forEach(counter -> counters.put(counter.label(), engine.counted(counter)));
            Reports reports = engine.reports();
            List<Warning> problems = problems(engine);
            return Status.builder()
                    .mode(engine.settings().get(Settings.MODE))
                    .policy(engine.settings().get(Settings.POLICY).toString())
                    .uptimeMs(EngineLoop.nowMs() - member.startedAtMs)
                    .switches(engine.topology().switches().size())
                    .links(engine.topology().edges().size())
                    .linksWithoutCapacity(term.network.linksWithoutCapacity().size())
                    .hosts(engine.stationCount())
                    .flows(engine.flowCount())
                    .connections(reports.connectionCount())
                    .bottlenecks((int) reports.links().stream().filter(LinkSnapshot::isBottleneck).count())
                    .pins(reports.pins().size())
                    .drains(reports.drains().size())
                    .plainRulesPending(term.standingRules.pending())
                    .portsOnProbation(reports.portsOnProbation())
                    .intercepting(engine.isWatching())
                    .nodes(member.roster.nodes())
                    .counters(counters)
                    .problems(problems)
                    .warnings(problems.stream().map(Warning::text).collect(toList()))
                    .build();
        });
    }

    private List<Warning> problems(Engine engine) {
        List<Warning> found = new ArrayList<>();
        member.settings.refusals()
                .forEach(text -> found.add(WarningKind.SETTING_REFUSED.warning(text)));
        term.orders.warning().ifPresent(found::add);
        found.addAll(term.plans.warnings());
        term.takeover.warning().ifPresent(found::add);
        engine.undeliveredCommands().forEach(text -> found.add(WarningKind.COMMAND_GIVEN_UP.warning(text)));
        found.addAll(member.problems());
        found.addAll(term.pipeline.warnings());
        term.loop.warning().ifPresent(found::add);
        term.network.warning().ifPresent(found::add);
        term.filters.warning(engine.topology()).ifPresent(found::add);
        List<Link> unknown = term.network.linksWithoutCapacity();
        if (!unknown.isEmpty()) {
            found.add(WarningKind.UNKNOWN_CAPACITY.warning(
                    unknown.size() + " links have no configured capacity, so their port speed stands in.",
                    "Set 'bandwidth' in the network configuration, as under links/" + unknown.get(0) + "/basic."));
        }
        if (!engine.isWatching() && engine.isRecovering()) {
            found.add(WarningKind.RECOVERING.warning("ONOS is finding the network again, so new TCP takes plain routes."
                    + (term.takeover.isShielding() ? " Meanwhile scMPTCP has " + RuleShield.PROPERTY + " on." : "")));
        } else if (!engine.isWatching() && engine.settings().get(Settings.MODE) == Mode.ACTIVE) {
            found.add(WarningKind.OVERLOAD.warning("Some new flows are over a limit, and stay on plain routes."));
        }
        found.addAll(engine.reports().warnings());
        found.addAll(member.roster.warnings());
        return found;
    }
}
