package org.scmptcp.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.cli.AbstractShellCommand;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.CoreService;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceListener;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.intent.IntentService;

/** One repetition of the repair benchmark. It spans the cut, so that no login to the shell disturbs the timing. */
@Service
@Command(scope = "scmptcp-bench", name = "repair",
        description = "Waits for a link to be cut, and times its repair and then as many bare intents")
public class RepairCommand extends AbstractShellCommand {
    private static final double NS_PER_MS = 1e6;

    @Argument(index = 0, name = "port", description = "One end of the link, as device/port", required = true)
    private String oneEnd;

    @Argument(index = 1, name = "otherPort", description = "Its other end", required = true)
    private String otherEnd;

    @Argument(index = 2, name = "file", description = "A file to create when the link may be cut", required = true)
    private String readyFile;

    @Override
    protected void doExecute() throws IOException, InterruptedException {
        Set<ConnectPoint> ends = Set.of(ConnectPoint.fromString(oneEnd), ConnectPoint.fromString(otherEnd));
        CompletableFuture<Long> downNs = new CompletableFuture<>();
        DeviceListener listener = event -> {
            if (event.type() == DeviceEvent.Type.PORT_UPDATED && !event.port().isEnabled()
                    && ends.contains(new ConnectPoint(event.subject().id(), event.port().number()))) {
                downNs.complete(System.nanoTime());
            }
        };
        DeviceService devices = get(DeviceService.class);
        devices.addListener(listener);
        try (IntentLog log = new IntentLog(get(IntentService.class))) {
            print("%s", measure(log, downNs));
        } catch (TimeoutException e) {
            error("%s", e.getMessage());
        } finally {
            devices.removeListener(listener);
        }
    }

    private ObjectNode measure(IntentLog log, CompletableFuture<Long> downNs)
            throws IOException, InterruptedException, TimeoutException {
        IntentService intents = get(IntentService.class);
        ApplicationId appId = get(CoreService.class).registerApplication("org.scmptcp.bench");
        log.skipUntil("ONOS's intents to come to rest", () -> true);
        Repair repair = new Repair(intents);
        Files.createFile(Path.of(readyFile));
        log.readUntil("the link to go down, and every subflow to get new rules and lose its old ones",
                () -> downNs.isDone() && repair.isOver(), repair::read);
        BareIntents bare = new BareIntents(intents, appId, log);

        // The replacement takes the copies back to the old entries, so it is as much work as the repair.
        ObjectNode result = mapper().createObjectNode()
                .put("intents", repair.installed().size())
                .put("submittedMs", (repair.firstSubmittedNs() - downNs.join()) / NS_PER_MS)
                .put("repairMs", (repair.lastInstalledNs() - downNs.join()) / NS_PER_MS)
                .put("intentMs", bare.installNs(repair.installed()) / NS_PER_MS)
                .put("replaceMs", bare.installNs(repair.replaced()) / NS_PER_MS);
        bare.clearNs();
        Steered.addCookies(result.putArray("cookies"), repair.installed());
        return result;
    }
}
