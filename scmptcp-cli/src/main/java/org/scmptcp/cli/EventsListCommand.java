package org.scmptcp.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;

/** Reads the event log. */
@Service
@Command(scope = "scmptcp", name = "events", description = "Shows the latest events, oldest first")
public class EventsListCommand extends ScmptcpCommand {
    @Option(name = "--after", description = "Shows the first events after this number instead")
    String after;

    @Option(name = "-k", aliases = "--kind", description = "Only these kinds, with commas between them")
    @Completion(Completers.EventKinds.class)
    String kind;

    @Option(name = "-s", aliases = "--severity", description = "The least severity: routine, info or warning")
    @Completion(Completers.Severities.class)
    String severity;

    @Option(name = "-c", aliases = "--connection", description = "Only of the connection with this id or token")
    @Completion(Completers.Connections.class)
    String connection;

    @Option(name = "-l", aliases = "--link", description = "Only of this link, or of this switch's links")
    @Completion(Completers.Targets.class)
    String link;

    @Option(name = "-n", aliases = "--limit", description = "Shows so many, up to 10000; by default 100")
    String limit;

    @Override
    void run(ScmptcpService service) {
        Map<String, String> texts = new HashMap<>();
        texts.put("after", after);
        texts.put("kind", kind);
        texts.put("severity", severity);
        texts.put("connection", connection);
        texts.put("link", link);
        texts.put("limit", limit);
        show(service.events(EventQuery.parse(texts)), Json::events, (screen, page) -> {
            if (page.missed()) {
                screen.line("Some earlier events have left the log.");
            }
            screen.table(page.events(), "No events.", ">Number,Time,Severity,Kind,Message",
                    event -> List.of(event.number(), Screen.time(event.timeMs()), Json.name(event.severity()),
                            Json.name(event.kind()), event.message()));
            if (page.more()) {
                screen.line("There are more: use --after %d.", page.next());
            }
        });
    }
}
