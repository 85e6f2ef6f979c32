package org.scmptcp.engine.report;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Sets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.ConnectionTotals;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Notes as events what changes in the network and the settings, and keeps a history of the totals. */
public final class Monitor {
    static final int MAX_HISTORY = 600;

    private static final long PERIOD_MS = 1000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final SampleCollector collector;
    private final Queue<Sample> history = EvictingQueue.create(MAX_HISTORY);
    private Set<LinkName> bottlenecks = Set.of();

    public Monitor(Environment env, Network network, FlowTable flows, Connections connections,
            SampleCollector collector) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.collector = collector;
        env.every(PERIOD_MS, this::review);
    }

    private void review() {
        collector.review();
        followBottlenecks();
        history.add(sample());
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
        return network.topology().hostPorts().stream()
                .mapToDouble(port -> network.load().access(port, port, Direction.FORWARD).get(0).measuredBps()).sum();
    }

    /** The links of the first topology did not come up: they were found. */
    public void topologyChanged(Topology before, Topology after) {
        if (before != Topology.EMPTY) {
            noteMissing(before, after, Type.LINK_DOWN, "down");
            noteMissing(after, before, Type.LINK_UP, "up");
        }
    }

    public void settingsChanged(Settings before, Settings after) {
        String changes = Settings.ALL.stream().filter(setting -> !before.get(setting).equals(after.get(setting)))
                .map(setting -> setting.name() + " from " + Setting.quote(before.text(setting)) + " to "
                        + Setting.quote(after.text(setting))).collect(joining(", "));
        if (!changes.isEmpty()) {
            env.events().ofPlace(Type.SETTINGS_CHANGED, null, () -> "Changed " + changes + ".");
        }
    }

    private void noteMissing(Topology with, Topology without, Type kind, String word) {
        with.linksMissingIn(without).stream().map(Link::toString)
                .forEach(link -> env.events().ofPlace(kind, link, () -> "The link " + link + " is " + word + "."));
    }

    private void followBottlenecks() {
        Set<LinkName> now = new LinkedHashSet<>();
        forEachLink((name, load) -> {
            if (load.congestedForMs() >= 0 && now.add(name) && !bottlenecks.contains(name)) {
                double bps = load.measuredBps();
                double capacityBps = load.capacityBps();
                double loss = load.loss();
                env.events().ofPlace(Type.BOTTLENECK_BEGAN, name.toString(), () -> String.format(Locale.ROOT,
                        "%s is a bottleneck: %s of %s, with %.1f%% loss.", name, Words.rate(bps),
                        Words.rate(capacityBps), loss * 100));
            }
        });
        Sets.difference(bottlenecks, now).forEach(name -> env.events().ofPlace(
                Type.BOTTLENECK_ENDED, name.toString(), () -> name + " is no longer a bottleneck."));
        bottlenecks = now;
    }

    private Sample sample() {
        ConnectionTotals totals = connections.totals();
        return Sample.of(env.nowMs(), countedBps(), env.isObserving() ? collector.mptcpBps() : totals.bps(),
                totals.running(), totals.subflows(), flows.size(), bottlenecks.size());
    }
}
