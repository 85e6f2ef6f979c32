package org.scmptcp.cli;

import java.util.Optional;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.scmptcp.api.Json;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.PlanJson;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;

/** Shows, loads or clears the contact plan. */
@Service
@Command(scope = "scmptcp", name = "plan", description = "Shows the contact plan, loads one, or clears it")
public class PlanCommand extends ScmptcpCommand {
    @Option(name = "-l", aliases = "--load", description = "Loads the plan in this JSON file, on ONOS's machine")
    @Completion(FileCompleter.class)
    String file;

    @Option(name = "--clear", description = "Removes the loaded plan")
    boolean clear;

    @Override
    void run(ScmptcpService service) {
        if (file != null && clear) {
            throw new ScmptcpException.BadInput("clear", "give either --load or --clear");
        }
        if (clear) {
            service.clearPlan();
        }
        Optional<PlanInfo> plan = file == null ? service.plan() : Optional.of(LocalFile.read(file, service::loadPlan));
        long nowMs = System.currentTimeMillis();
        show(plan, each -> PlanJson.plan(each, nowMs), (screen, each) ->
                each.ifPresentOrElse(info -> write(screen, info, nowMs), () -> screen.line("No contact plan.")));
    }

    private static void write(Screen screen, PlanInfo plan, long nowMs) {
        screen.line("state=%s, start=%s, end=%s, source=%s, since=%s", Json.name(plan.stateAt(nowMs)),
                Screen.time(plan.startMs()), Screen.time(plan.endMs()), Json.name(plan.source()),
                Screen.time(plan.sinceMs()));
        screen.line("contacts=%d, accessContacts=%d, sites=%d, orbits=%d", plan.contacts(), plan.accessContacts(),
                plan.sites().size(), plan.orbits().size());
    }
}
