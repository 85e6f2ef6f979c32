package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.ScmptcpService;

/** Lists the pins. */
@Service
@Command(scope = "scmptcp", name = "pins", description = "Lists the pinned flows, oldest first")
public class PinsListCommand extends ScmptcpCommand {
    @Override
    void run(ScmptcpService service) {
        show(service.pins(), Json::pins, PinsListCommand::write);
    }

    static void write(Screen screen, List<PinInfo> pins) {
        screen.table(pins, "No pins.", "Connection,Subflow,Path,State,Detail", pin -> List.of(
                pin.connectionId().orElse("-"), pin.flow(), screen.path(pin.path()), Json.name(pin.state()),
                pin.detail()));
    }
}
