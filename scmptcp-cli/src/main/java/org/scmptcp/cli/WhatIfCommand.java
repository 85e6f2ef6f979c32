package org.scmptcp.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.HostInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.Prediction;
import org.scmptcp.api.PredictionJson;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Supposition;

/** Predicts what a drain, a failure or another policy would do. */
@Service
@Command(scope = "scmptcp", name = "whatif",
        description = "Predicts what drains, failures or another policy would do to the traffic, and changes nothing")
public class WhatIfCommand extends ScmptcpCommand {
    private static final int MAX_ROWS = 20;

    @Option(name = "-d", aliases = "--drain", multiValued = true,
            description = "Supposes that this switch or link is drained; may be repeated")
    @Completion(Completers.Targets.class)
    List<String> drains = List.of();

    @Option(name = "-f", aliases = "--fail", multiValued = true,
            description = "Supposes that this switch or link fails; may be repeated")
    @Completion(Completers.Targets.class)
    List<String> failures = List.of();

    @Option(name = "-p", aliases = "--policy", description = "Supposes that all traffic is opened under this policy")
    @Completion(Completers.Policies.class)
    String policy;

    @Override
    void run(ScmptcpService service) {
        show(service.whatIf(Supposition.of(drains, failures, Optional.ofNullable(policy))), PredictionJson::prediction,
                WhatIfCommand::write);
    }

    private static void write(Screen screen, Prediction prediction) {
        screen.line("%s", prediction.summary());
        prediction.caveats().forEach(caveat -> screen.line("%s", caveat));
        writeHosts(screen, "Host interfaces cut off", prediction.cutOffHosts());
        writeHosts(screen, "Host interfaces that depend on what is drained", prediction.dependentHosts());
        if (prediction.affected() > 0) {
            screen.line("");
            screen.table(first(prediction.transfers()), "",
                    "Connection,Client,Server,Effect,>Mbit/s now,>Then,Paths then",
                    each -> List.of(each.connectionId().orElse("-"), each.client(), each.server(),
                            Json.name(each.effect()), Screen.mbps(each.rateBps()), Screen.mbps(each.predictedBps()),
                            each.predictedPaths().stream().map(screen::path).distinct().collect(joining(", "))));
            writeRest(screen, prediction.affected());
        }
        screen.line("");
        screen.table(first(prediction.bottlenecks()), "No link between switches would be full.",
                "Full link,>Of Mbit/s,>Mbit/s now,>Then,New",
                each -> List.of(screen.link(each.id()), Screen.mbps(each.capacityBps()), Screen.mbps(each.rateBps()),
                        Screen.mbps(each.predictedBps()), each.added() ? "yes" : "no"));
        writeRest(screen, prediction.bottlenecks().size());
    }

    private static void writeHosts(Screen screen, String heading, List<HostInfo> hosts) {
        if (!hosts.isEmpty()) {
            screen.line("");
            screen.table(first(hosts), "", heading + ",Addresses,At", each -> List.of(each.label(),
                    each.addresses().stream().map(Object::toString).collect(joining(" ")),
                    screen.link(each.location().toString())));
            writeRest(screen, hosts.size());
        }
    }

    private static <T> List<T> first(List<T> items) {
        return items.subList(0, Math.min(items.size(), MAX_ROWS));
    }

    private static void writeRest(Screen screen, int count) {
        if (count > MAX_ROWS) {
            screen.line("The first %d are shown. With -j, up to %d are.", MAX_ROWS, Prediction.MAX_LISTED);
        }
    }
}
