package org.scmptcp.cli;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.scmptcp.api.ClassInfo;
import org.scmptcp.api.ClassJson;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.TrafficMatch;

/** Lists, loads or clears the traffic classes. */
@Service
@Command(scope = "scmptcp", name = "classes", description = "Lists the traffic classes, loads a list, or clears them")
public class ClassesListCommand extends ScmptcpCommand {
    @Option(name = "-l", aliases = "--load", description = "Stores the classes in this JSON file, on ONOS's machine")
    @Completion(FileCompleter.class)
    String file;

    @Option(name = "--clear", description = "Removes the stored classes")
    boolean clear;

    @Override
    void run(ScmptcpService service) {
        ScmptcpException.Kind.BAD_INPUT.unless(file == null || !clear, "clear", "give either --load or --clear");
        List<ClassInfo> classes = clear ? service.clearClasses()
                : file != null ? LocalFile.read(file, service::loadClasses) : service.classes();
        show(classes, ClassJson::classes, ClassesListCommand::write);
    }

    static void write(Screen screen, List<ClassInfo> classes) {
        screen.table(classes, "No traffic classes.", "Class,Prefixes,Ports,Protocols,DSCP,Treatment,Source", each -> {
            TrafficMatch match = each.trafficClass().match();
            return List.of(each.trafficClass().name(), items(match.prefixes()), items(match.ports()),
                    items(Lists.transform(match.protocols(), Json::name)), items(match.dscp()),
                    each.trafficClass().treatment(), Json.name(each.source()));
        });
    }

    private static String items(List<?> items) {
        return items.isEmpty() ? "any" : Joiner.on(',').join(items);
    }
}
