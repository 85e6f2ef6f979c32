package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.cli.AbstractShellCommand;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status;

/** Shows the application's health. */
@Service
@Command(scope = "scmptcp", name = "status", description = "Shows what scMPTCP sees, its counters and its warnings")
public class StatusCommand extends AbstractShellCommand {
    @Override
    protected void doExecute() {
        Status status = get(ScmptcpService.class).status();
        if (outputJson()) {
            print("%s", Json.status(status));
            return;
        }
        print("policy=%s, switches=%d, links=%d, hosts=%d, flows=%d, connections=%d", status.policy(),
                status.switches(), status.links(), status.hosts(), status.flows(), status.connections());
        status.counters().forEach((name, count) -> {
            if (count > 0) {
                print("  %s=%d", name, count);
            }
        });
        status.warnings().forEach(warning -> print("Warning: %s", warning));
    }
}
