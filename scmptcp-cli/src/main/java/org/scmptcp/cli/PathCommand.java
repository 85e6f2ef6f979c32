package org.scmptcp.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;

/** A command that gives a subflow or another flow a path. */
public abstract class PathCommand extends FlowCommand {
    @Argument(index = 2, name = "switch", multiValued = true,
            description = "The ids or names of the path's switches, the first and last included")
    @Completion(Completers.Switches.class)
    List<String> switches = List.of();
}
