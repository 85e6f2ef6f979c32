package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.ScmptcpService;

/** Keeps a flow on a path. */
@Service
@Command(scope = "scmptcp", name = "pin", description = "Keeps a flow on a path, or else on its present one")
public class PinCommand extends PathCommand {
    @Override
    void run(ScmptcpService service) {
        PinInfo made = flow().map(named -> service.pin(named, service.path(switches)))
                .orElseGet(() -> service.pin(first, srcPort(), service.path(switches)));
        show(made, Json::pin, (screen, pin) -> PinsListCommand.write(screen, List.of(pin)));
    }
}
