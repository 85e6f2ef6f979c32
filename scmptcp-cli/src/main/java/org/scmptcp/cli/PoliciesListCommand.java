package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Lists the policies. */
@Service
@Command(scope = "scmptcp", name = "policies", description = "Lists the routing policies, built in or plugged in")
public class PoliciesListCommand extends ScmptcpCommand {
    @Override
    void run(ScmptcpService service) {
        show(service.policies(), Json::policies, (screen, all) -> screen.table(all, "", "Policy,Selected,Description",
                policy -> List.of(policy.name(), policy.selected() ? "yes" : "", policy.description())));
    }
}
