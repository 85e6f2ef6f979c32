package org.scmptcp.cli;

import java.util.List;
import java.util.Locale;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.cli.AbstractShellCommand;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.ScmptcpService;

/** Lists the load on the links. */
@Service
@Command(scope = "scmptcp", name = "links", description = "Lists the load on each direction of each link")
public class LinksListCommand extends AbstractShellCommand {
    @Override
    protected void doExecute() {
        List<LinkInfo> links = get(ScmptcpService.class).links();
        if (outputJson()) {
            print("%s", Json.links(links));
            return;
        }
        for (LinkInfo link : links) {
            print("%s", String.format(Locale.ROOT, "%s > %s, %.2f of %.2f Mbit/s, loss=%.1f%%, flows=%d, %s%s",
                    link.src(), link.dst(), link.rateBps() / 1e6, link.capacityBps() / 1e6, link.loss() * 100,
                    link.flows(), link.source().map(source -> "source=" + source.name().toLowerCase(Locale.ROOT)
                            + ", ageMs=" + link.ageMs().orElseThrow()).orElse("not measured yet"),
                    link.bottleneck() ? ", BOTTLENECK" : ""));
        }
    }
}
