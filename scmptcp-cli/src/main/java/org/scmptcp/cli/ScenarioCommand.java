package org.scmptcp.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ScmptcpService;

/** Prints the live network as a scenario. It writes no file, since a viewer may run it. */
@Service
@Command(scope = "scmptcp", name = "scenario",
        description = "Prints the network and its present traffic as a scenario for the simulator")
public class ScenarioCommand extends ScmptcpCommand {
    @Override
    void run(ScmptcpService service) {
        try {
            service.exportScenario(System.out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
