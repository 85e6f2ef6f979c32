package org.scmptcp.cli;

import java.util.Optional;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ScmptcpService;

/** Tells a host to open more subflows. */
@Service
@Command(scope = "scmptcp", name = "open", description = "Tells a host to open more subflows like one that it has")
public class OpenCommand extends SubflowCommand {
    @Option(name = "-n", aliases = "--count", description = "How many, from 1 to 7")
    String count = "1";

    @Option(name = "-a", aliases = "--address-id", description = "Start them from the host's address of this MPTCP id")
    String addressId;

    @Option(name = "-b", aliases = "--backup", description = "Open them as backups")
    boolean backup;

    @Override
    void run(ScmptcpService service) {
        service.open(connection, srcPort(), number("count", count),
                Optional.ofNullable(addressId).map(text -> number("addressId", text)), backup);
        done();
    }
}
