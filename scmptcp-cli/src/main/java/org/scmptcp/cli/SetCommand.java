package org.scmptcp.cli;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;

/** Changes settings. */
@Service
@Command(scope = "scmptcp", name = "set", description = "Changes the policy, the mode or other settings, all or none")
public class SetCommand extends ScmptcpCommand {
    @Argument(name = "name value", required = true, multiValued = true,
            description = "Each setting's name, and then its value")
    @Completion(Completers.SettingWords.class)
    List<String> words = List.of();

    @Option(name = "-d", aliases = "--default", description = "Takes names alone, and restores their defaults")
    boolean restore;

    @Override
    void run(ScmptcpService service) {
        Map<String, String> values = new LinkedHashMap<>();
        for (Iterator<String> next = words.iterator(); next.hasNext();) {
            String name = next.next();
            if (values.containsKey(name) || !restore && !next.hasNext()) {
                throw new ScmptcpException.BadInput(
                        name, values.containsKey(name) ? "it is named twice" : "a value must follow the name");
            }
            values.put(name, restore ? null : next.next());
        }
        service.configure(values);
        show(service.settings(), Json::settings, (screen, all) -> all.stream()
                .filter(setting -> values.containsKey(setting.name()))
                .forEach(setting -> screen.line("%s=%s", setting.name(), setting.value())));
    }
}
