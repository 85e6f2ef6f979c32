package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Lists the steered flows that are no subflows, one on a line. */
@Service
@Command(scope = "scmptcp", name = "flows", description = "Lists the steered UDP and plain TCP, with rates and paths")
public class FlowsListCommand extends QueryCommand {
    @Override
    void run(ScmptcpService service) {
        show(page(service::flows), Json::flows, (screen, page) -> {
            screen.table(page.items(), none("No UDP or plain TCP is steered."), "Flow,State,>Mbit/s,>Delay ms,Path",
                    flow -> List.of(flow.flow(), Json.name(flow.state()) + (flow.pinned() ? ", pinned" : "")
                                    + flow.trafficClass().map(name -> ", class " + name).orElse(""),
                            Screen.mbps(flow.rateBps()), Math.round(flow.delayMs()), screen.path(flow.path())));
            screen.footer(page);
        });
    }
}
