package org.scmptcp.cli;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;

/** Lists the load on the links. */
@Service
@Command(scope = "scmptcp", name = "links", description = "Lists the load on each direction of each link")
public class LinksListCommand extends ScmptcpCommand {
    private static final Map<String, Comparator<LinkInfo>> ORDERS = Map.of(
            "src", (a, b) -> 0,
            "utilisation", Comparator.comparingDouble(LinkInfo::utilisation).reversed(),
            "rate", Comparator.comparingDouble(LinkInfo::rateBps).reversed(),
            "loss", Comparator.comparingDouble(LinkInfo::loss).reversed(),
            "flows", Comparator.comparingInt(LinkInfo::flows).reversed());

    @Option(name = "-w", aliases = "--switch", description = "Only the links of this switch")
    @Completion(Completers.Switches.class)
    String switchId;

    @Option(name = "-a", aliases = "--access", description = "The hosts' access links too")
    boolean access;

    @Option(name = "-s", aliases = "--sort",
            description = "By src (the default), or highest first by utilisation, rate, loss or flows")
    @Completion(value = StringsCompleter.class, values = {"src", "utilisation", "rate", "loss", "flows"})
    String sort = "src";

    @Override
    void run(ScmptcpService service) {
        if (!ORDERS.containsKey(sort)) {
            throw new ScmptcpException.BadInput("sort", "it is not one of " + new TreeSet<>(ORDERS.keySet()));
        }
        List<LinkInfo> links = new ArrayList<>(service.links());
        if (access) {
            links.addAll(service.topology().accessLinks());
        }
        if (switchId != null) {
            List<DeviceId> only = service.path(List.of(switchId));
            links.removeIf(link -> !only.contains(link.src().deviceId()) && !only.contains(link.dst().deviceId()));
        }
        links.sort(ORDERS.get(sort));
        show(links, Json::links, (screen, all) -> screen.table(all, "No links.",
                "Link,>Mbit/s,>Of,>Used,>Loss,>Flows,Measured,Notes",
                link -> List.of(screen.link(link.id()), Screen.mbps(link.rateBps()), Screen.mbps(link.capacityBps()),
                        Screen.percent(link.utilisation()), Screen.percent(link.loss()), link.flows(),
                        link.source().map(source -> Json.name(source) + ", " + link.ageMs().orElseThrow() + " ms ago")
                                .orElse("not yet"), notes(link))));
    }

    private static String notes(LinkInfo link) {
        return Stream.of(link.bottleneck() ? "BOTTLENECK" : "", link.drained() ? "drained" : "",
                link.capacityConfigured() ? "" : "capacity assumed").filter(note -> !note.isEmpty())
                .collect(joining(", "));
    }
}
