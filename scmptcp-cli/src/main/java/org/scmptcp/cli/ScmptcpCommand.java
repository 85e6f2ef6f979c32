package org.scmptcp.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.karaf.shell.support.CommandException;
import org.onlab.osgi.ServiceNotFoundException;
import org.onosproject.cli.AbstractShellCommand;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpAudit;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;

/** A command that answers in JSON or for people, and fails with the field and the cause if it is refused. */
public abstract class ScmptcpCommand extends AbstractShellCommand {
    abstract void run(ScmptcpService service);

    @Override
    protected void doExecute() throws CommandException {
        try {
            run(get(ScmptcpAudit.class).serviceFor(ShellUser.current()));
        } catch (ScmptcpException e) {
            // Karaf shows this without a stack trace, and a script sees the failure.
            String cause = Screen.plain(e.field() + ": " + e.getMessage());
            throw new CommandException(outputJson() ? Json.error(e).toString() : "Refused: " + cause, cause, e);
        } catch (IllegalStateException | ServiceNotFoundException e) {
            // The shape and the word are those of REST's 503.
            String cause = Screen.plain(e instanceof ServiceNotFoundException
                    ? "scMPTCP is starting or stopped" : Objects.toString(e.getMessage(), "scMPTCP is in trouble"));
            throw new CommandException(outputJson() ? mapper().createObjectNode().put("error", "unavailable")
                    .putNull("field").put("message", cause).toString() : "Failed: " + cause, cause, e);
        }
    }

    <T> void show(T value, Function<T, ObjectNode> json, BiConsumer<Screen, T> text) {
        if (outputJson()) {
            print("%s", json.apply(value));
        } else {
            text.accept(new Screen(System.out, get(DeviceService.class)), value);
        }
    }

    /** The answer of an action that has nothing to report. */
    void done() {
        if (outputJson()) {
            print("{}");
        }
    }
}
