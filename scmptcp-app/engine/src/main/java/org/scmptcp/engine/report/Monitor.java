package org.scmptcp.engine.report;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.EvictingQueue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.ConnectionTotals;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;

/** Notes as events the bottlenecks that last and the settings that change, and keeps a history of the totals. */
public final class Monitor {
    static final int MAX_HISTORY = 600;
    /** A bottleneck is news after the first, and over after the second. */
    static final long LASTING_MS = 10_000;
    static final long CLEAR_MS = 30_000;

    private static final long PERIOD_MS = 1000;
    /** Three of ONOS's default polls. A port that has given no rate by then is not waited for. */
    private static final long FIRST_COUNTERS_MS = 15_000;

    private final Environment env;
    private final RecoveryPhase phase;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final SampleCollector collector;
    private final Queue<Sample> history = EvictingQueue.create(MAX_HISTORY);
    /** The bottlenecks that have been announced. Each is a link that is there, or was within {@link #CLEAR_MS}. */
    private final Map<LinkName, Long> lastFullMs = new LinkedHashMap<>();
    /** When there was last no network to measure, or null before the first review. */
    private Long blindAtMs;
    private boolean measuring;

    public Monitor(Environment env, RecoveryPhase phase, Network network, FlowTable flows, Connections connections,
            SampleCollector collector) {
        this.env = env;
        this.phase = phase;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.collector = collector;
        env.every(PERIOD_MS, this::review);
    }

    private void review() {
        collector.review();
        int bottlenecks = followBottlenecks();
        if (isMeasuring()) {
            history.add(sample(bottlenecks));
        }
    }

    List<Sample> history() {
        return List.copyOf(history);
    }

    /** Visits each direction of each link, access links included. */
    void forEachLink(BiConsumer<LinkName, LinkLoad> visitor) {
        network.topology().edges()
                .forEach(edge -> visitor.accept(LinkName.of(edge.link()), network.load().of(edge, Direction.FORWARD)));
        for (Port port : network.topology().hostPorts()) {
            List<LinkLoad> loads = network.load().access(port, port, Direction.FORWARD);
            visitor.accept(LinkName.of(LinkInfo.Kind.FROM_HOST, port, port), loads.get(0));
            visitor.accept(LinkName.of(LinkInfo.Kind.TO_HOST, port, port), loads.get(1));
        }
    }

    /** What hosts send into the network. */
    double countedBps() {
        return fromHosts().mapToDouble(LinkLoad::measuredBps).sum();
    }

    private Stream<LinkLoad> fromHosts() {
        return network.topology().hostPorts().stream()
                .map(port -> network.load().access(port, port, Direction.FORWARD).get(0));
    }

    public void settingsChanged(Settings before, Settings after) {
        String changes = Settings.ALL.stream().filter(setting -> !before.get(setting).equals(after.get(setting)))
                .map(setting -> setting.name() + " from " + Setting.quote(before.text(setting)) + " to "
                        + Setting.quote(after.text(setting))).collect(joining(", "));
        if (!changes.isEmpty()) {
            env.events().ofPlace(Type.SETTINGS_CHANGED, null, () -> "Changed " + changes + ".");
        }
    }

    /** Hosts fill their own links all the time, and TCP makes others full by fits. Neither is news. */
    private int followBottlenecks() {
        List<LinkName> full = new ArrayList<>();
        forEachLink((name, load) -> {
            if (load.congestedForMs() < 0) {
                return;
            }
            full.add(name);
            if (lastFullMs.containsKey(name)) {
                lastFullMs.put(name, env.nowMs());
            } else if (name.kind() == LinkInfo.Kind.BETWEEN_SWITCHES && load.congestedForMs() >= LASTING_MS) {
                lastFullMs.put(name, env.nowMs());
                noteBottleneck(name, load.measuredBps(), load.capacityBps(), load.loss());
            }
        });
        for (LinkName name : List.copyOf(lastFullMs.keySet())) {
            if (env.nowMs() - lastFullMs.get(name) >= CLEAR_MS) {
                lastFullMs.remove(name);
                env.events().ofPlace(
                        Type.BOTTLENECK_ENDED, name.toString(), () -> name + " is no longer a bottleneck.");
            }
        }
        return full.size();
    }

    private void noteBottleneck(LinkName name, double bps, double capacityBps, double loss) {
        env.events().ofPlace(Type.BOTTLENECK_BEGAN, name.toString(), () -> String.format(Locale.ROOT,
                "%s is a bottleneck: %s of %s, with %.1f%% loss.", name, Words.rate(bps), Words.rate(capacityBps),
                loss * 100));
    }

    /** While switches are being found and first measured, the total rises although the traffic does not. */
    private boolean isMeasuring() {
        if (network.topology().switches().isEmpty() || phase.isDiscovering()) {
            blindAtMs = env.nowMs();
            measuring = false;
        } else if (!measuring) {
            blindAtMs = blindAtMs == null ? Long.valueOf(env.nowMs()) : blindAtMs;
            measuring = env.nowMs() - blindAtMs >= FIRST_COUNTERS_MS
                    || fromHosts().allMatch(load -> load.source().isPresent());
        }
        return measuring;
    }

    private Sample sample(int bottlenecks) {
        ConnectionTotals totals = connections.totals();
        double countedBps = countedBps();
        // Rules, ports and samples are read at different times, so after a fall the part can seem more than the whole.
        double mptcpBps = Math.min(countedBps, env.isObserving() ? collector.mptcpBps() : totals.bps());
        return Sample.of(
                env.nowMs(), countedBps, mptcpBps, totals.running(), totals.subflows(), flows.size(), bottlenecks);
    }
}
