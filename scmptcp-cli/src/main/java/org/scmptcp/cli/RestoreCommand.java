package org.scmptcp.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ScmptcpService;

/** Ends a drain. */
@Service
@Command(scope = "scmptcp", name = "restore", description = "Lets traffic use a drained link or switch again")
public class RestoreCommand extends ScmptcpCommand {
    @Argument(name = "target", required = true, description = "The link or switch, as for scmptcp:drain")
    @Completion(Completers.Drains.class)
    String target;

    @Override
    void run(ScmptcpService service) {
        service.restore(target);
        done();
    }
}
