package org.scmptcp.engine.settings;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.engine.load.Thresholds;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.utility.DelayBounds;

/** A value for every setting. The bundle's {@code ScmptcpManager.cfgdef} says what each does. */
public final class Settings {
    public static final Setting<PolicyName> POLICY = Setting.policy("policy", Policy.UTILITY);
    public static final Setting<Mode> MODE = Setting.oneOf("mode", Mode.ACTIVE);
    public static final Setting<Integer> EXTRA_HOPS = Setting.integer("extraHops", 3, 0, 16);
    public static final Setting<Double> BOTTLENECK_UTILISATION = Setting.fraction("bottleneckUtilisation", 0.9);
    public static final Setting<Double> BOTTLENECK_LOSS = Setting.fraction("bottleneckLoss", 0.02);
    public static final Setting<Optional<InetSocketAddress>> SFLOW_ADDRESS =
            Setting.listenAddress("sflowAddress", "127.0.0.1:6343");
    public static final Setting<Integer> SFLOW_FRESH_MS = Setting.integer("sflowFreshMs", 5000, 500, 600_000);
    public static final Setting<Double> MIN_GAIN = Setting.fraction("minGain", 0.1);
    public static final Setting<Double> MIN_UTILITY_GAIN = Setting.fraction("minUtilityGain", 0.01);
    public static final Setting<Integer> EXTRA_DELAY_MS = Setting.integer("extraDelayMs", 250, 0, 60_000);
    public static final Setting<Integer> DELAY_SPREAD_MS = Setting.integer("delaySpreadMs", 100, 0, 60_000);
    public static final Setting<Integer> HOLD_DOWN_S = Setting.integer("holdDownS", 5, 1, 3600);
    public static final Setting<Integer> COMMAND_TIMEOUT_S = Setting.integer("commandTimeoutS", 600, 1, 604_800);
    public static final Setting<Integer> IDLE_TIMEOUT_S = Setting.integer("idleTimeoutS", 30, 1, 86_400);
    public static final Setting<Integer> RETENTION_S = Setting.integer("retentionS", 600, 0, 604_800);
    public static final Setting<Integer> HANDSHAKE_TIMEOUT_MS =
            Setting.integer("handshakeTimeoutMs", 3000, 100, 60_000);
    public static final Setting<Integer> HANDOVER_MARGIN_MS = Setting.integer("handoverMarginMs", 1500, 100, 60_000);
    public static final Setting<Integer> PLAN_HORIZON_S = Setting.integer("planHorizonS", 60, 0, 3600);
    public static final Setting<Integer> MAX_FLOWS = Setting.integer("maxFlows", 10_000, 1, 1_000_000);
    public static final Setting<Integer> MAX_CONNECTIONS = Setting.integer("maxConnections", 100_000, 1, 1_000_000);
    public static final Setting<Integer> MAX_PLAIN_RULES = Setting.integer("maxPlainRules", 200_000, 0, 10_000_000);
    public static final Setting<Integer> SHORT_IDLE_TIMEOUT_S = Setting.integer("shortIdleTimeoutS", 5, 0, 86_400);
    public static final Setting<Integer> MAX_FLOW_RATE = Setting.integer("maxFlowRate", 500, 0, 1_000_000);
    public static final Setting<Integer> MAX_PORT_RATE = Setting.integer("maxPortRate", 5000, 0, 1_000_000);
    public static final Setting<Integer> MAX_PORT_FLOWS = Setting.integer("maxPortFlows", 6000, 0, 1_000_000);
    public static final Setting<Integer> MAX_PORT_STATIONS = Setting.integer("maxPortStations", 1024, 0, 100_000);
    public static final Setting<Integer> MAX_SWITCH_RULES = Setting.integer("maxSwitchRules", 16_000, 0, 10_000_000);
    public static final Setting<Set<Prefix>> SCOPE_PREFIXES =
            Setting.list("scopePrefixes", 8, "IP prefixes", Prefix::parse);
    public static final Setting<Set<Integer>> SCOPE_PORTS =
            Setting.list("scopePorts", 8, "ports", text -> Setting.parseInteger(text, 1, 65_535));

    public static final List<Setting<?>> ALL = List.of(
            POLICY, MODE, EXTRA_HOPS, BOTTLENECK_UTILISATION, BOTTLENECK_LOSS, SFLOW_ADDRESS, SFLOW_FRESH_MS,
            MIN_GAIN, MIN_UTILITY_GAIN, EXTRA_DELAY_MS, DELAY_SPREAD_MS,
            HOLD_DOWN_S, COMMAND_TIMEOUT_S, IDLE_TIMEOUT_S, RETENTION_S, HANDSHAKE_TIMEOUT_MS,
            HANDOVER_MARGIN_MS, PLAN_HORIZON_S,
            MAX_FLOWS, MAX_CONNECTIONS, MAX_PLAIN_RULES,
            SHORT_IDLE_TIMEOUT_S, MAX_FLOW_RATE, MAX_PORT_RATE, MAX_PORT_FLOWS, MAX_PORT_STATIONS, MAX_SWITCH_RULES,
            SCOPE_PREFIXES, SCOPE_PORTS);
    public static final Settings DEFAULTS = new Settings(Map.of());

    private final Map<Setting<?>, String> texts;
    private final Map<Setting<?>, Object> values = new HashMap<>();
    private final Scope scope;

    private Settings(Map<Setting<?>, String> texts) {
        this.texts = texts;
        ALL.forEach(setting -> values.put(setting, setting.parse(text(setting))));
        scope = Scope.of(get(SCOPE_PREFIXES), get(SCOPE_PORTS));
    }

    /**
     * Returns these settings with one changed.
     *
     * @throws IllegalArgumentException if the value is refused; the message names the setting and the cause
     */
    public Settings with(Setting<?> setting, String text) {
        Map<Setting<?>, String> changed = new HashMap<>(texts);
        changed.put(setting, text);
        return new Settings(changed);
    }

    @SuppressWarnings("unchecked") // The value came from the setting's own parser.
    public <T> T get(Setting<T> setting) {
        return (T) values.get(setting);
    }

    /** The value as the operator wrote it. */
    public String text(Setting<?> setting) {
        return texts.getOrDefault(setting, setting.defaultText());
    }

    public Scope scope() {
        return scope;
    }

    public Thresholds thresholds() {
        return Thresholds.of(get(BOTTLENECK_UTILISATION), get(BOTTLENECK_LOSS), get(SFLOW_FRESH_MS));
    }

    public DelayBounds delayBounds() {
        return DelayBounds.of(get(EXTRA_DELAY_MS), get(DELAY_SPREAD_MS));
    }

    /** The built-in policy that is chosen, or that stands in for a plug-in. */
    public RoutingPolicy routingPolicy() {
        return get(POLICY).builtIn().create(this);
    }
}
