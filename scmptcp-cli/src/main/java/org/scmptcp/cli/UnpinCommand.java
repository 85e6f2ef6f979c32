package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ScmptcpService;

/** Removes a pin. */
@Service
@Command(scope = "scmptcp", name = "unpin", description = "Leaves a pinned flow to the policy again")
public class UnpinCommand extends FlowCommand {
    @Override
    void run(ScmptcpService service) {
        flow().ifPresentOrElse(service::unpin, () -> service.unpin(first, srcPort()));
        done();
    }
}
