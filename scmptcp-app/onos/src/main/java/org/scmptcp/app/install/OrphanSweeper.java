package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Streams;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.engine.Engine;

/**
 * Clears away what an earlier leader left and this one did not inherit.
 *
 * <p>ONOS keeps an intent on two nodes, and tells the others only while no intents change. So a new leader may never
 * hear of one, and the node that is asked to withdraw one may not know its rules.
 */
public final class OrphanSweeper {
    private static final long PAUSE_MS = 10_000;

    private final ApplicationId appId;
    private final FlowRuleService rules;
    private final Supplier<Set<String>> keysElsewhere;
    private final IntentInstaller installer;
    private final EngineLoop loop;
    /** Another node may go on listing an intent that has been purged. */
    private final Set<String> handled = new HashSet<>();
    /** How often nodes had returned when nothing was left. */
    private int cleanAt = -1;
    private long nextMs = Long.MIN_VALUE;

    public OrphanSweeper(ApplicationId appId, FlowRuleService rules, Supplier<Set<String>> keysElsewhere,
            IntentInstaller installer, EngineLoop loop) {
        this.appId = appId;
        this.rules = rules;
        this.keysElsewhere = keysElsewhere;
        this.installer = installer;
        this.loop = loop;
    }

    /**
     * Not for the engine's thread. It looks once the flows have their new rules, and again until nothing is left.
     *
     * @param returns how often a node has returned to the cluster, since each may bring intents along
     */
    public void check(int returns) {
        if (returns == cleanAt || Time.nowMs() < nextMs || loop.ask(Engine::isRecovering)) {
            return;
        }
        nextMs = Time.nowMs() + PAUSE_MS;
        List<String> keys = keysElsewhere.get().stream().filter(key -> !installer.isOwn(key) && !handled.contains(key))
                .collect(toList());
        List<FlowRule> steered = Streams.stream(rules.getFlowEntriesById(appId))
                .filter(SteeredRules::isSteered)
                .filter(entry -> entry.state() != FlowEntry.FlowEntryState.PENDING_REMOVE)
                .map(DefaultFlowRule::new).collect(toList());
        if (!loop.ask(engine -> installer.removeOrphans(keys, steered))) {
            cleanAt = returns;
        }
        handled.addAll(keys);
    }
}
