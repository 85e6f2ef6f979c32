package org.scmptcp.engine.steering;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;

/**
 * Keeps new flows from filling a switch: up to {@code maxSwitchRules}, or to what it held when it last refused any.
 * Only entries and exits count. Moves and repairs are never held back, and routes are not planned round a full switch.
 */
public final class SwitchTables {
    /** Other applications' rules come and go too, so what a refusal taught is tried again after this long. */
    static final long MEMORY_MS = 60_000;

    private static final int RULES_PER_FLOW = 2;
    private static final double RESUME_SHARE = 0.9;
    private static final double CROWDED_SHARE = 0.8;
    private static final int MAX_WARNINGS = 8;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Steering steering;
    private final Map<String, Learned> learned = new HashMap<>();
    private final Set<String> full = new LinkedHashSet<>();
    private List<String> refusing = List.of();
    private long refusedAtMs;

    public SwitchTables(Environment env, Network network, FlowTable flows, Steering steering) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.steering = steering;
        env.everyTick(this::review);
    }

    /** Tells whether one more flow may take the route. */
    public boolean admits(Route route) {
        for (String switchId : route.endSwitches()) {
            if (full.contains(switchId) || rules(switchId) + RULES_PER_FLOW > limit(switchId)) {
                fill(switchId);
                return false;
            }
        }
        return true;
    }

    boolean isCrowded(Route route) {
        return route.endSwitches().stream().anyMatch(switchId -> rules(switchId) >= limit(switchId) * CROWDED_SHARE);
    }

    /** The switch answers, and takes no more rules. */
    public void foundFull(String switchId) {
        int number = number(switchId);
        if (number < 0 || env.isObserving()) {
            return;
        }
        long steered = network.topology().hostPorts().stream().filter(port -> port.switchId().equals(switchId))
                .flatMap(port -> flows.at(port).stream()).filter(steering::hasEntries).distinct()
                .count();
        learned.put(switchId, new Learned(env.nowMs(), (int) steered * RULES_PER_FLOW));
        fill(switchId);
    }

    /** One of the switches refused a rule, though each has room. */
    public void refused(List<String> switchIds) {
        // The rules of a refused set are withdrawn, so a full switch may have had room again when it was asked.
        if (switchIds.stream().noneMatch(learned::containsKey)) {
            env.count(Counter.RULE_REFUSED);
            refusing = switchIds;
            refusedAtMs = env.nowMs();
        }
    }

    private void review() {
        learned.entrySet().removeIf(entry -> number(entry.getKey()) < 0
                || env.nowMs() - entry.getValue().atMs >= MEMORY_MS);
        for (String switchId : List.copyOf(full)) {
            int limit = limit(switchId);
            if (rules(switchId) <= Math.min(limit * RESUME_SHARE, limit - RULES_PER_FLOW)) {
                full.remove(switchId);
                env.events().ofPlace(Type.TABLE_FREED, switchId,
                        () -> "The switch " + switchId + " has room for new flows again.");
            }
        }
    }

    public List<Warning> warnings() {
        List<Warning> warnings = new ArrayList<>();
        full.stream().limit(MAX_WARNINGS)
                .forEach(switchId -> warnings.add(WarningKind.TABLE_FULL.warning(describe(switchId))));
        if (!refusing.isEmpty() && env.nowMs() - refusedAtMs < MEMORY_MS) {
            warnings.add(WarningKind.RULE_REFUSED.warning("One of the switches " + String.join(", ", refusing)
                    + " refused a rule, though none was full just after."));
        }
        return warnings;
    }

    private void fill(String switchId) {
        if (full.add(switchId)) {
            env.count(Counter.TABLE_FULL);
            String message = describe(switchId);
            env.events().ofPlace(Type.TABLE_FULL, switchId, () -> message);
        }
    }

    private String describe(String switchId) {
        return "The switch " + switchId + (learned.containsKey(switchId)
                ? " is full, with about " + learned.get(switchId).rules + " rules of flows"
                : " has as many rules of flows as maxSwitchRules (" + limit(switchId) + ") allows")
                + ", so its hosts' new TCP takes plain routes.";
    }

    private int number(String switchId) {
        return network.topology().indexOf(Port.of(switchId, 0));
    }

    private int rules(String switchId) {
        return flows.countAt(switchId) * RULES_PER_FLOW;
    }

    private int limit(String switchId) {
        int set = env.setting(Settings.MAX_SWITCH_RULES);
        Learned found = learned.get(switchId);
        return Math.min(set == 0 ? Integer.MAX_VALUE : set, found == null ? Integer.MAX_VALUE : found.rules);
    }

    private static final class Learned {
        final long atMs;
        final int rules;

        Learned(long atMs, int rules) {
            this.atMs = atMs;
            this.rules = rules;
        }
    }
}
