package org.scmptcp.cli;

import static java.util.stream.Collectors.toList;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.cli.net.DeviceIdCompleter;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.ScmptcpService;

/** Moves a subflow. */
@Service
@Command(scope = "scmptcp", name = "reroute", description = "Moves a subflow to another path, without loss")
public class RerouteCommand extends SubflowCommand {
    @Argument(index = 2, name = "switch", multiValued = true,
            description = "The path's switches, the first and last included; by default, the policy's choice")
    @Completion(DeviceIdCompleter.class)
    List<String> switches = List.of();

    @Override
    void act(ScmptcpService service) {
        service.reroute(connectionId, srcPort, switches.stream().map(DeviceId::deviceId).collect(toList()));
    }
}
