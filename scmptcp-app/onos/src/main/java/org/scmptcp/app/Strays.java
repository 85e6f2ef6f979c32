package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Streams;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.scmptcp.app.pipeline.FlowRules;
import org.scmptcp.engine.Engine;

/**
 * Clears away what an earlier leader left and this one did not inherit.
 *
 * <p>ONOS keeps an intent on two nodes, and tells the others only while no intents change. So a new leader may never
 * hear of one, and the node that is asked to withdraw one may not know its rules.
 */
final class Strays {
    private static final long PAUSE_MS = 10_000;

    private final ApplicationId appId;
    private final FlowRuleService rules;
    private final Supplier<Set<String>> keysElsewhere;
    private final IntentInstaller installer;
    private final EngineLoop loop;
    /** Another node may go on listing an intent that has been purged. */
    private final Set<String> handled = new HashSet<>();
    private final AtomicInteger asked = new AtomicInteger(1);
    private int answered;
    private long nextMs = Long.MIN_VALUE;

    Strays(ApplicationId appId, FlowRuleService rules, Supplier<Set<String>> keysElsewhere, IntentInstaller installer,
            EngineLoop loop) {
        this.appId = appId;
        this.rules = rules;
        this.keysElsewhere = keysElsewhere;
        this.installer = installer;
        this.loop = loop;
    }

    /** For when a node has returned. */
    void lookAgain() {
        asked.incrementAndGet();
    }

    /** Not for the engine's thread. It looks once the flows have their new rules, and again until nothing is left. */
    void check() {
        int asking = asked.get();
        if (asking == answered || EngineLoop.nowMs() < nextMs || loop.ask(Engine::isRecovering)) {
            return;
        }
        nextMs = EngineLoop.nowMs() + PAUSE_MS;
        List<String> keys = keysElsewhere.get().stream().filter(key -> !installer.isOwn(key) && !handled.contains(key))
                .collect(toList());
        List<FlowRule> steered = Streams.stream(rules.getFlowEntriesById(appId))
                .filter(entry -> FlowRules.isSteered(entry) && entry.state() != FlowEntry.FlowEntryState.PENDING_REMOVE)
                .map(DefaultFlowRule::new).collect(toList());
        if (!loop.ask(engine -> installer.removeStrays(keys, steered))) {
            answered = asking;
        }
        handled.addAll(keys);
    }
}
