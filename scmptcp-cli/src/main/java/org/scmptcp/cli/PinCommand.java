package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Keeps a subflow on a path. */
@Service
@Command(scope = "scmptcp", name = "pin", description = "Keeps a subflow on a path, or else on its present one")
public class PinCommand extends PathCommand {
    @Override
    void run(ScmptcpService service) {
        show(service.pin(connection, srcPort(), service.path(switches)), Json::pin,
                (screen, pin) -> PinsListCommand.write(screen, List.of(pin)));
    }
}
