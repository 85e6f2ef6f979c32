package org.scmptcp.cli;

import com.google.common.base.Strings;
import java.util.Optional;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.scmptcp.api.FlowId;

/** A command about a connection, one of its subflows, or a flow that is named by its two ends. */
public abstract class FlowCommand extends ScmptcpCommand {
    @Argument(index = 0, name = "connection", required = true,
            description = "The connection's id or token; or a flow's one end, as ADDRESS:PORT or '[ADDRESS]:PORT'")
    @Completion(Completers.Connections.class)
    String first;

    @Argument(index = 1, name = "port", description = "The subflow's source port; or the flow's other end")
    @Completion(Completers.Ports.class)
    String second;

    @Option(name = "-u", aliases = "--udp", description = "The two ends are those of a UDP flow")
    boolean udp;

    /** The flow, if the arguments are ends. */
    Optional<FlowId> flow() {
        return udp ? Optional.of(FlowId.parse(first, second).over(FlowId.Protocol.UDP))
                : first.contains(":") ? Optional.of(FlowId.parse(first, second)) : Optional.empty();
    }

    int srcPort() {
        return SubflowCommand.number("srcPort", Strings.nullToEmpty(second));
    }
}
