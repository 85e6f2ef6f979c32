package org.scmptcp.cli;

import com.google.common.primitives.Ints;
import java.util.Optional;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;
import org.scmptcp.api.ScmptcpException;

/** A command that acts on one subflow. */
public abstract class SubflowCommand extends ScmptcpCommand {
    @Argument(index = 0, name = "connection", required = true, description = "The connection's id or token")
    @Completion(Completers.Connections.class)
    String connection;

    @Argument(index = 1, name = "port", required = true, description = "The subflow's source port")
    @Completion(Completers.Ports.class)
    String port;

    int srcPort() {
        return number("srcPort", port);
    }

    /** Karaf would convert it too, but its error does not say what is wrong. */
    static int number(String field, String text) {
        return Optional.ofNullable(Ints.tryParse(text))
                .orElseThrow(() -> new ScmptcpException.BadInput(field, "a whole number is needed"));
    }
}
