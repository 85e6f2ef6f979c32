package org.scmptcp.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.AuditJson;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpAudit;
import org.scmptcp.api.ScmptcpService;

/** Reads the audit trail. */
@Service
@Command(scope = "scmptcp", name = "audit", description = "Shows who did what, and past warnings, oldest first")
public class AuditCommand extends ScmptcpCommand {
    @Option(name = "-k", aliases = "--kind",
            description = "Only these, with commas between them: action, refusal, warning, warningEnded, event, start")
    String kind;

    @Option(name = "-u", aliases = "--user", description = "Only this user's")
    String user;

    @Option(name = "-n", aliases = "--limit", description = "Shows the latest so many, up to 3000; by default 100")
    String limit;

    @Override
    void run(ScmptcpService service) {
        Map<String, String> texts = new HashMap<>();
        texts.put("kind", kind);
        texts.put("user", user);
        texts.put("limit", limit);
        show(get(ScmptcpAudit.class).entries(AuditQuery.parse(texts)), AuditJson::entries, (screen, page) -> {
            if (page.offset() > 0) {
                screen.line("%d earlier entries are not shown. Filter, or use --limit.", page.offset());
            }
            screen.table(page.items(), "No entries.", "Time,Node,Kind,Message", entry ->
                    List.of(Screen.time(entry.timeMs()), entry.node(), Json.name(entry.kind()), entry.message()));
        });
    }
}
