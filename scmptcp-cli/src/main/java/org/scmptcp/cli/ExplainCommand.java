package org.scmptcp.cli;

import java.util.Locale;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Explanation;
import org.scmptcp.api.FlowExplanation;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.Json;
import org.scmptcp.api.PathDecision;
import org.scmptcp.api.PathOption;
import org.scmptcp.api.ScmptcpService;

/** Says why a connection or a flow goes the way it does. */
@Service
@Command(scope = "scmptcp", name = "explain",
        description = "Says why a flow has its path, what was rejected, why it moved, or why it is plain TCP")
public class ExplainCommand extends FlowCommand {
    @Override
    void run(ScmptcpService service) {
        Explanation found = flow().map(service::explain)
                .orElseGet(() -> second == null ? service.explain(first) : service.explain(first, srcPort()));
        show(found, Json::explanation, (screen, explanation) -> {
            screen.line("%s", explanation.summary());
            explanation.flows().forEach(flow -> write(screen, flow, explanation.summary()));
        });
    }

    private static void write(Screen screen, FlowExplanation flow, String said) {
        screen.line("");
        screen.line("%s%s", flow.flow(), flow.plainCause()
                .filter(cause -> flow.flow().protocol() == FlowId.Protocol.TCP)
                .map(cause -> ", plain TCP (" + cause + ")").orElse(""));
        if (!flow.summary().equals(said)
                && flow.history().stream().noneMatch(past -> past.reason().equals(flow.summary()))) {
            screen.line("  %s", flow.summary());
        }
        if (!flow.history().isEmpty()) {
            screen.line("  Its paths, as they were chosen:");
        }
        for (PathDecision decision : flow.history()) {
            screen.line("    %s  %s: %s", Screen.time(decision.timeMs()), decision.cause(),
                    screen.path(decision.path()));
            screen.line("      %s", decision.reason());
        }
        flow.current().ifPresent(option -> write(screen, "Now", option));
        flow.alternatives().forEach(
                option -> write(screen, option.shortest() ? "Rejected, the plain route" : "Rejected", option));
    }

    private static void write(Screen screen, String label, PathOption option) {
        screen.line("  %s: %s, %d ms, %s Mbit/s to be had at %s%s", label, screen.path(option.path()),
                Math.round(option.delayMs()), Screen.mbps(option.availableBps()), screen.link(option.limitingLink()),
                option.price().map(price -> String.format(Locale.ROOT, ", price %.3g", price)).orElse(""));
        screen.line("      %s", option.reason());
    }
}
