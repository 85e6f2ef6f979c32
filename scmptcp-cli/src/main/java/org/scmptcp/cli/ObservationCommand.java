package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Shows what sFlow's packet samples do. */
@Service
@Command(scope = "scmptcp", name = "observation",
        description = "Shows the MPTCP traffic that sFlow's samples show, and how much they cannot")
public class ObservationCommand extends ScmptcpCommand {
    @Override
    void run(ScmptcpService service) {
        show(service.observation(), Json::observation, (screen, seen) -> {
            screen.line("Hosts sent %s Mbit/s over the last %d s. %d samples stand for all but %s of that:",
                    Screen.mbps(seen.countedBps()), seen.windowMs() / 1000, seen.samples(),
                    Screen.percent(seen.unexplainedShare()));
            screen.line("  MPTCP      %9s Mbit/s in %d flows; %d of them are grouped into %d connections",
                    Screen.mbps(seen.mptcpBps()), seen.mptcpFlows(), seen.groupedFlows(), seen.connections());
            screen.line("  Other TCP  %9s Mbit/s in %d flows", Screen.mbps(seen.otherTcpBps()), seen.otherTcpFlows());
            screen.line("  Not TCP    %9s Mbit/s", Screen.mbps(seen.otherBps()));
            screen.line("  Unreadable %9s Mbit/s", Screen.mbps(seen.unreadableBps()));
            screen.table(seen.flows(), "No MPTCP flow was sampled.", "Flow,>Mbit/s,>Samples,Token",
                    flow -> List.of(flow.flow(), Screen.mbps(flow.rateBps()), flow.samples(),
                            flow.token().map(Json::token).orElse("unknown")));
            seen.caveats().forEach(caveat -> screen.line("Note: %s", caveat));
        });
    }
}
