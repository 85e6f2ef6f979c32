package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.cli.AbstractShellCommand;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Lists the connections with their subflows. */
@Service
@Command(scope = "scmptcp", name = "connections", description = "Lists MPTCP connections and their subflows' paths")
public class ConnectionsListCommand extends AbstractShellCommand {
    @Override
    protected void doExecute() {
        List<ConnectionInfo> connections = get(ScmptcpService.class).connections();
        if (outputJson()) {
            print("%s", Json.connections(connections));
        } else {
            new ConnectionsText(get(DeviceService.class)).lines(connections).forEach(line -> print("%s", line));
        }
    }
}
