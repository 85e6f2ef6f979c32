package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ScmptcpService;

/** Moves a flow. */
@Service
@Command(scope = "scmptcp", name = "reroute",
        description = "Moves a flow without loss, to a path or else to the policy's choice")
public class RerouteCommand extends PathCommand {
    @Override
    void run(ScmptcpService service) {
        flow().ifPresentOrElse(named -> service.reroute(named, service.path(switches)),
                () -> service.reroute(first, srcPort(), service.path(switches)));
        done();
    }
}
