package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ScmptcpService;

/** Tells a host to close a subflow. */
@Service
@Command(scope = "scmptcp", name = "close", description = "Tells a host to close a subflow")
public class CloseCommand extends SubflowCommand {
    @Override
    void run(ScmptcpService service) {
        service.close(connection, srcPort());
        done();
    }
}
