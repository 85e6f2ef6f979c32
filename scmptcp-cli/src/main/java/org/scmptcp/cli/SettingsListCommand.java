package org.scmptcp.cli;

import static java.util.stream.Collectors.toList;

import java.util.Comparator;
import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SettingInfo;

/** Lists the settings. */
@Service
@Command(scope = "scmptcp", name = "settings", description = "Lists the settings, or explains one")
public class SettingsListCommand extends ScmptcpCommand {
    @Argument(name = "name", description = "The setting to explain")
    @Completion(Completers.SettingNames.class)
    String name;

    @Override
    void run(ScmptcpService service) {
        List<SettingInfo> settings = service.settings().stream()
                .filter(setting -> name == null || setting.name().equals(name))
                .sorted(Comparator.comparing(SettingInfo::name)).collect(toList());
        if (settings.isEmpty()) {
            throw new ScmptcpException.NotFound("name", "no setting has that name; scmptcp:settings lists them");
        }
        show(settings, Json::settings, (screen, all) -> {
            screen.table(all, "", "Setting,Value,Default,Allowed",
                    setting -> List.of(setting.name(), setting.value(), setting.defaultValue(), setting.allowed()));
            if (name != null) {
                screen.line("%s", all.get(0).description());
            }
        });
    }
}
