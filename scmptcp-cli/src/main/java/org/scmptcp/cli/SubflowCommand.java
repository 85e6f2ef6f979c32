package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.support.CommandException;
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
    protected void doExecute() throws CommandException {
        try {
            act(get(ScmptcpService.class));
        } catch (IllegalArgumentException e) {
            // Karaf shows this without a stack trace, and a script sees the failure.
            throw new CommandException("Refused: " + e.getMessage(), e.getMessage(), e);
        }
    }
}
