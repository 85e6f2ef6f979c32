package org.scmptcp.cli;

import java.util.Optional;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.Page;
import org.scmptcp.api.ScmptcpService;

/** Lists the connections with their subflows. */
@Service
@Command(scope = "scmptcp", name = "connections", description = "Lists MPTCP connections and their subflows' paths")
public class ConnectionsListCommand extends QueryCommand {
    @Override
    void run(ScmptcpService service) {
        show(page(service::connections), Json::connections, this::write);
    }

    void write(Screen screen, Page<ConnectionInfo> page) {
        if (page.total() == 0) {
            screen.line("%s", none("No MPTCP connections."));
        }
        for (ConnectionInfo connection : page.items()) {
            screen.line("id=%s, version=%d, serverToken=%s, maxSubflows=%s, subflows=%d%s%s",
                    connection.id(), connection.version(), connection.serverToken().map(Json::token).orElse("unknown"),
                    connection.maxSubflows().map(String::valueOf).orElse("unannounced"), connection.subflows().size(),
                    rate(connection.rateBps()), connection.trafficClass().map(name -> ", class=" + name).orElse(""));
            connection.subflows().forEach(subflow -> screen.line("  %s%s%s, state=%s%s%s, path=%s", subflow.flow(),
                    subflow.vlan().map(vlan -> ", vlan=" + vlan).orElse(""),
                    subflow.pathId().map(id -> ", pathId=" + id).orElse(""), Json.name(subflow.state()),
                    subflow.pinned() ? ", pinned" : "", rate(subflow.rateBps()), screen.path(subflow.path())));
        }
        screen.footer(page);
    }

    private static String rate(Optional<Double> bps) {
        return bps.map(known -> ", " + Screen.mbps(known) + " Mbit/s").orElse("");
    }
}
