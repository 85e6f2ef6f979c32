package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ScmptcpService;

/** Moves a subflow. */
@Service
@Command(scope = "scmptcp", name = "reroute",
        description = "Moves a subflow without loss, to a path or else to the policy's choice")
public class RerouteCommand extends PathCommand {
    @Override
    void run(ScmptcpService service) {
        service.reroute(connection, srcPort(), service.path(switches));
        done();
    }
}
