package org.scmptcp.bench;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.cli.AbstractShellCommand;
import org.onosproject.core.CoreService;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentService;

/** One round of the handshake benchmark. Both sides begin with no intent in ONOS, and so with equal flow tables. */
@Service
@Command(scope = "scmptcp-bench", name = "handshake",
        description = "Records the intents of new subflows, waits for them to go, and times bare copies")
public class HandshakeCommand extends AbstractShellCommand {
    private static final double NS_PER_MS = 1e6;

    @Option(name = "--bare", description = "Time the copies too")
    private boolean timesCopies;

    @Argument(index = 0, name = "subflows", description = "How many will be opened", required = true)
    private int subflows;

    @Argument(index = 1, name = "ready", description = "A file to create when they may be opened", required = true)
    private String readyFile;

    @Argument(index = 2, name = "recorded", required = true,
            description = "A file to create when they may be closed. The copies wait until it is deleted.")
    private String recordedFile;

    private final List<IntentLog.Entry> installed = new ArrayList<>();
    private final Set<Set<Criterion>> steered = new HashSet<>();

    @Override
    protected void doExecute() throws IOException, InterruptedException {
        try (IntentLog log = new IntentLog(get(IntentService.class))) {
            print("%s", measure(log, get(IntentService.class)));
        } catch (TimeoutException e) {
            error("%s", e.getMessage());
        }
    }

    private ObjectNode measure(IntentLog log, IntentService intents)
            throws IOException, InterruptedException, TimeoutException {
        log.skipUntil("ONOS to have no intents", () -> intents.getIntentCount() == 0);
        Files.createFile(Path.of(readyFile));
        log.readUntil("the subflows' intents", () -> steered.size() >= subflows, this::read);
        Files.createFile(Path.of(recordedFile));
        log.skipUntil("the subflows' intents to go",
                () -> intents.getIntentCount() == 0 && !Files.exists(Path.of(recordedFile)));

        List<FlowRuleIntent> originals = installed.stream().map(entry -> entry.intent).collect(toList());
        ObjectNode result = mapper().createObjectNode()
                .put("intents", installed.size()).put("lastInstalledNs", Iterables.getLast(installed).atNs);
        if (timesCopies) {
            BareIntents bare =
                    new BareIntents(intents, get(CoreService.class).registerApplication("org.scmptcp.bench"), log);
            result.put("bareMs", bare.installNs(originals) / NS_PER_MS);
            result.put("withdrawalMs", bare.clearNs() / NS_PER_MS);
            result.put("bareRulesMs", new BareRules(get(FlowRuleService.class), originals).installNs() / NS_PER_MS);
        }
        Steered.addCookies(result.putArray("cookies"), originals);
        return result;
    }

    private void read(IntentLog.Entry entry) {
        if (entry.type == IntentEvent.Type.INSTALLED) {
            installed.add(entry);
            if (Steered.isEntry(entry.intent)) {
                steered.add(Steered.subflow(entry.intent));
            }
        }
    }
}
