package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Lists subflows, one on a line. */
@Service
@Command(scope = "scmptcp", name = "subflows", description = "Lists subflows with their rates and paths")
public class SubflowsListCommand extends QueryCommand {
    @Override
    void run(ScmptcpService service) {
        show(page(service::subflows), Json::subflows, (screen, page) -> {
            screen.table(page.items(), none("No subflows."), "Connection,Subflow,State,>Mbit/s,>Delay ms,Path",
                    subflow -> List.of(subflow.connectionId(), subflow.flow(),
                            Json.name(subflow.state()) + (subflow.pinned() ? ", pinned" : "")
                                    + subflow.trafficClass().map(name -> ", class " + name).orElse(""),
                            Screen.mbps(subflow.rateBps()), Math.round(subflow.delayMs()),
                            screen.path(subflow.path())));
            screen.footer(page);
        });
    }
}
