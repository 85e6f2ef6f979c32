package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.scmptcp.api.Prediction;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Status;
import org.scmptcp.api.Supposition;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.whatif.PredictionWriter;
import org.scmptcp.app.whatif.ScenarioWriter;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.settings.PolicyName;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.whatif.Outcome;
import org.scmptcp.engine.whatif.Snapshot;
import org.scmptcp.engine.whatif.SnapshotScan;

/**
 * Predicts and exports, in the caller's thread. Any viewer may ask, so one call works at a time and for a limited time:
 * together they never take more than one core from the engine.
 */
final class WhatIf {
    /** Together they stay within the dashboard's timeout. */
    private static final long MAX_WAIT_S = 5;
    private static final long MAX_WORK_S = 6;
    /** Each holds one of the threads that answer other nodes. */
    private static final int MAX_WAITING = 3;
    private static final ObjectMapper MAPPER = new ObjectMapper().disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);

    private final EngineAccess access;
    private final NetworkReport network;
    private final Semaphore turn = new Semaphore(1, true);

    WhatIf(EngineAccess access, NetworkReport network) {
        this.access = access;
        this.network = network;
    }

    Prediction predict(Supposition supposition) {
        NetworkNames names = access.names();
        List<Drain> drains = places(names, "drain", supposition.drains());
        List<Drain> failures = places(names, "fail", supposition.failures());
        // A bad name is refused before it has waited for its turn.
        withPolicy(access.ask(Engine::settings), supposition.policy());
        return inTurn(() -> {
            long untilMs = Time.nowMs() + TimeUnit.SECONDS.toMillis(MAX_WORK_S);
            BooleanSupplier outOfTime = () -> Time.nowMs() > untilMs;
            Snapshot snapshot = snapshot();
            Settings settings = withPolicy(snapshot.settings, supposition.policy());
            Outcome outcome = new Outcome(snapshot, drains, failures, settings, outOfTime);
            List<String> caveats = caveats(snapshot, settings, outcome, outOfTime.getAsBoolean());
            return new PredictionWriter(outcome, network.topology().hosts())
                    .write(settings.get(Settings.POLICY).toString(), caveats);
        });
    }

    void export(OutputStream json) throws IOException {
        ObjectNode scenario = inTurn(() -> ScenarioWriter.write(snapshot(), network.topology().switches().stream()
                .filter(each -> each.name().isPresent())
                .collect(toMap(each -> each.id().toString(), each -> each.name().orElseThrow()))));
        MAPPER.writerWithDefaultPrettyPrinter().writeValue(json, scenario);
        json.write('\n');
    }

    private static List<Drain> places(NetworkNames names, String field, List<String> targets) {
        return targets.stream().map(target -> names.drain(field, target, 0)).collect(toList());
    }

    private static Settings withPolicy(Settings settings, Optional<String> policy) {
        Settings supposed;
        try {
            supposed = policy.map(name -> settings.with(Settings.POLICY, name)).orElse(settings);
        } catch (IllegalArgumentException e) {
            throw new ScmptcpException.BadInput("policy", e.getMessage());
        }
        // A plug-in may keep state, and is asked only by the engine's thread, about the real network.
        PolicyName name = supposed.get(Settings.POLICY);
        ScmptcpException.Kind.BAD_INPUT.unless(name == name.builtIn() || name.equals(settings.get(Settings.POLICY)),
                "policy", "a plug-in cannot be supposed; export the scenario, and play it with sim --plugin");
        return supposed;
    }

    private <T> T inTurn(Supplier<T> work) {
        if (turn.getQueueLength() >= MAX_WAITING
                || !Uninterruptibles.tryAcquireUninterruptibly(turn, MAX_WAIT_S, TimeUnit.SECONDS)) {
            throw new IllegalStateException("other predictions are being worked out; try again in a few seconds");
        }
        try {
            return work.get();
        } finally {
            turn.release();
        }
    }

    /** Each slice is a task of its own, so packets that arrive meanwhile are handled in between. */
    private Snapshot snapshot() {
        SnapshotScan scan = access.ask(Engine::beginSnapshot);
        Optional<Snapshot> snapshot = Optional.empty();
        while (snapshot.isEmpty()) {
            snapshot = access.ask(engine -> scan.proceed());
        }
        return snapshot.get();
    }

    private static List<String> caveats(Snapshot snapshot, Settings settings, Outcome outcome, boolean late) {
        List<String> caveats = new ArrayList<>();
        if (settings.get(Settings.MODE) == Status.Mode.OBSERVE) {
            caveats.add("In the mode observe nothing is steered, so no transfer is known.");
        }
        if (!settings.get(Settings.POLICY).equals(snapshot.settings.get(Settings.POLICY))) {
            caveats.add("This is for the same traffic, opened anew under that policy. After a real change, open"
                    + " subflows keep their paths unless the policy moves them.");
        }
        PolicyName policy = settings.get(Settings.POLICY);
        if (policy != policy.builtIn()) {
            caveats.add("A plug-in is not asked, so the new paths here are those of " + policy.builtIn() + ". To see"
                    + " what " + policy + " does, export the scenario and play it with sim --plugin.");
        }
        if (outcome.displacedBps() > 0) {
            caveats.add("About " + Words.rate(outcome.displacedBps())
                    + " that is not steered would have to go elsewhere too, and is left out.");
        }
        if (late) {
            caveats.add("The work was cut short after " + MAX_WORK_S + " s, so the policy may do better than this.");
        }
        return caveats;
    }
}
