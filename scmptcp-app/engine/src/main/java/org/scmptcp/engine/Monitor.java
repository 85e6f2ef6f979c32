package org.scmptcp.engine;

import static java.util.stream.Collectors.joining;
import static org.scmptcp.api.ScmptcpEvent.Type.BOTTLENECK_BEGAN;
import static org.scmptcp.api.ScmptcpEvent.Type.BOTTLENECK_ENDED;
import static org.scmptcp.api.ScmptcpEvent.Type.LINK_DOWN;
import static org.scmptcp.api.ScmptcpEvent.Type.LINK_UP;
import static org.scmptcp.api.ScmptcpEvent.Type.SETTINGS_CHANGED;

import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Notes as events what changes in the network and the settings, and keeps a history of the totals. */
final class Monitor {
    static final int MAX_HISTORY = 600;

    private static final long PERIOD_MS = 1000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Observer observer;
    private final Deque<Sample> history = new ArrayDeque<>();
    private Set<LinkName> bottlenecks = Set.of();
    private long nextMs = Long.MIN_VALUE;

    Monitor(Context context, FlowTable flows, Connections connections, Observer observer) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.observer = observer;
    }

    void tick() {
        if (context.nowMs() < nextMs) {
            return;
        }
        nextMs = context.nowMs() + PERIOD_MS;
        context.symptoms.review(flows, connections);
        observer.review();
        followBottlenecks();
        if (history.size() == MAX_HISTORY) {
            history.remove();
        }
        history.add(totals());
    }

    List<Sample> history() {
        return List.copyOf(history);
    }

    /** Visits each direction of each link, access links included. */
    void forEachLink(BiConsumer<LinkName, LinkLoad> visitor) {
        context.topology().edges()
                .forEach(edge -> visitor.accept(LinkName.of(edge.link()), context.load().of(edge, Direction.FORWARD)));
        for (Port port : context.topology().hostPorts()) {
            List<LinkLoad> loads = context.load().access(port, port, Direction.FORWARD);
            visitor.accept(LinkName.of(LinkInfo.Kind.FROM_HOST, port, port), loads.get(0));
            visitor.accept(LinkName.of(LinkInfo.Kind.TO_HOST, port, port), loads.get(1));
        }
    }

    /** What hosts send into the network. */
    double countedBps() {
        return context.topology().hostPorts().stream()
                .mapToDouble(port -> context.load().access(port, port, Direction.FORWARD).get(0).measuredBps()).sum();
    }

    /** The links of the first topology did not come up: they were found. */
    void topologyChanged(Topology before, Topology after) {
        if (before != Topology.EMPTY) {
            noteMissing(before, after, LINK_DOWN, "down");
            noteMissing(after, before, LINK_UP, "up");
        }
    }

    void settingsChanged(Settings before, Settings after) {
        String changes = Settings.ALL.stream().filter(setting -> !before.get(setting).equals(after.get(setting)))
                .map(setting -> setting.name() + " from " + Setting.quote(before.text(setting)) + " to "
                        + Setting.quote(after.text(setting))).collect(joining(", "));
        if (!changes.isEmpty()) {
            context.events.ofPlace(SETTINGS_CHANGED, null, () -> "Changed " + changes + ".");
        }
    }

    private void noteMissing(Topology with, Topology without, ScmptcpEvent.Type kind, String word) {
        with.linksMissingIn(without).stream().map(Link::toString)
                .forEach(link -> context.events.ofPlace(kind, link, () -> "The link " + link + " is " + word + "."));
    }

    private void followBottlenecks() {
        Set<LinkName> now = new LinkedHashSet<>();
        forEachLink((name, load) -> {
            if (load.congestedForMs() >= 0 && now.add(name) && !bottlenecks.contains(name)) {
                double bps = load.measuredBps();
                double capacityBps = load.capacityBps();
                double loss = load.loss();
                context.events.ofPlace(BOTTLENECK_BEGAN, name.toString(), () -> String.format(Locale.ROOT,
                        "%s is a bottleneck: %s of %s, with %.1f%% loss.", name, Words.rate(bps),
                        Words.rate(capacityBps), loss * 100));
            }
        });
        Sets.difference(bottlenecks, now).forEach(name -> context.events.ofPlace(
                BOTTLENECK_ENDED, name.toString(), () -> name + " is no longer a bottleneck."));
        bottlenecks = now;
    }

    private Sample totals() {
        Tally tally = connections.tally();
        return Sample.of(context.nowMs(), countedBps(), context.isObserving() ? observer.mptcpBps() : tally.bps(),
                tally.running(), tally.subflows(), flows.size(), bottlenecks.size());
    }
}
