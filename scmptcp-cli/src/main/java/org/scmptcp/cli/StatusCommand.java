package org.scmptcp.cli;

import com.google.common.collect.Maps;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Shows the application's health. */
@Service
@Command(scope = "scmptcp", name = "status", description = "Shows scMPTCP's health, what it sees, and its counters")
public class StatusCommand extends ScmptcpCommand {
    @Override
    void run(ScmptcpService service) {
        show(service.status(), Json::status, (screen, status) -> {
            screen.line("policy=%s, switches=%d, links=%d, hostInterfaces=%d, flows=%d, connections=%d (%d active), "
                    + "subflows=%d", status.policy(), status.switches(), status.links(), status.hosts(), status.flows(),
                    status.connections(), status.activeConnections(), status.subflows());
            screen.line("health=%s, mode=%s, fullLinks=%d, fullAccessLinks=%d, pins=%d, drains=%d, uptimeS=%d",
                    Json.name(status.health()), Json.name(status.mode()), status.fullLinks(), status.fullAccessLinks(),
                    status.pins(), status.drains(), status.uptimeMs() / 1000);
            if (status.plainRulesPending() + status.portsOnProbation() > 0) {
                screen.line("plainRulesPending=%d, portsOnProbation=%d", status.plainRulesPending(),
                        status.portsOnProbation());
            }
            if (status.nodes().size() > 1) {
                status.nodes().forEach(node -> screen.line(
                        "node=%s, role=%s, relayedPackets=%d, unsteeredPackets=%d, dropped=%d", node.id(),
                        Json.name(node.role()), node.relayedPackets(), node.unsteeredPackets(), node.dropped()));
            }
            Maps.filterValues(status.counters(), count -> count > 0)
                    .forEach((name, count) -> screen.line("  %s=%d", name, count));
            status.warnings().forEach(warning -> screen.line("Warning: %s", warning));
        });
    }
}
