package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.onosproject.cli.AbstractShellCommand;
import org.scmptcp.api.ScmptcpService;

/** A command that acts on one subflow. It prints nothing unless the action cannot be taken. */
public abstract class SubflowCommand extends AbstractShellCommand {
    @Argument(index = 0, name = "connection", required = true, description = "The connection's id")
    String connectionId;

    @Argument(index = 1, name = "port", required = true, description = "The subflow's source port")
    int srcPort;

    abstract void act(ScmptcpService service);

    @Override
    protected void doExecute() {
        try {
            act(get(ScmptcpService.class));
        } catch (IllegalArgumentException e) {
            error("Refused: %s", e.getMessage());
        }
    }
}
