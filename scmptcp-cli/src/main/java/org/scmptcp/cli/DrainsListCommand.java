package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Lists the drains. */
@Service
@Command(scope = "scmptcp", name = "drains",
        description = "Lists the drained links and switches, and what is left there")
public class DrainsListCommand extends ScmptcpCommand {
    @Override
    void run(ScmptcpService service) {
        show(service.drains(), Json::drains, DrainsListCommand::write);
    }

    static void write(Screen screen, List<DrainInfo> drains) {
        screen.table(drains, "No drains.", "Drained,Since,State,>Flows,>Mbit/s,Detail", drain -> List.of(
                drain.kind() == DrainInfo.Kind.LINK
                        ? screen.link(drain.id()) : screen.name(DeviceId.deviceId(drain.id())),
                Screen.time(drain.sinceMs()), Json.name(drain.state()), drain.flows(), Screen.mbps(drain.rateBps()),
                drain.detail()));
    }
}
