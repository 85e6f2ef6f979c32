package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Empties a link or a switch. */
@Service
@Command(scope = "scmptcp", name = "drain", description = "Moves all traffic off a link or a switch, for maintenance")
public class DrainCommand extends ScmptcpCommand {
    @Argument(name = "target", required = true,
            description = "A switch's id or name; or a link, as SWITCH/PORT, SWITCH/PORT-SWITCH/PORT or SWITCH-SWITCH")
    @Completion(Completers.Targets.class)
    String target;

    @Override
    void run(ScmptcpService service) {
        show(service.drain(target), Json::drain, (screen, drain) -> DrainsListCommand.write(screen, List.of(drain)));
    }
}
