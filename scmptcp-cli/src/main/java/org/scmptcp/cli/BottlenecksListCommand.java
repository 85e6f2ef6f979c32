package org.scmptcp.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Bottleneck;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SubflowInfo;

/** Lists the bottlenecks and who is on them. */
@Service
@Command(scope = "scmptcp", name = "bottlenecks", description = "Lists the congested links, oldest first")
public class BottlenecksListCommand extends ScmptcpCommand {
    private static final int MAX_NAMED = 3;

    @Option(name = "-b", aliases = "--between-switches", description = "Leaves out access links, which have no detour")
    boolean betweenSwitches;

    @Override
    void run(ScmptcpService service) {
        List<Bottleneck> found = service.bottlenecks().stream()
                .filter(each -> !betweenSwitches || each.link().kind() == LinkInfo.Kind.BETWEEN_SWITCHES)
                .collect(toList());
        show(found, Json::bottlenecks, (screen, all) -> screen.table(all, "No bottlenecks.",
                "Link,>Of Mbit/s,>Used,>Loss,>For s,>Flows,>Subflows,Fastest connections,Fastest other flow",
                each -> List.of(screen.link(each.link().id()), Screen.mbps(each.link().capacityBps()),
                        Screen.percent(each.link().utilisation()), Screen.percent(each.link().loss()),
                        each.forMs() / 1000, each.link().flows(), each.subflowCount(),
                        each.subflows().stream().map(SubflowInfo::connectionId).distinct().limit(MAX_NAMED)
                                .collect(joining(" ")),
                        each.plainFlows().stream().findFirst().map(flow -> flow.flow().toString()).orElse(""))));
    }
}
