package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static org.scmptcp.api.ScmptcpEvent.Type.DRAIN_BEGAN;
import static org.scmptcp.api.ScmptcpEvent.Type.DRAIN_FINISHED;
import static org.scmptcp.api.ScmptcpEvent.Type.RESTORED;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.plan.Outlook;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/** Keeps drained links out of new routes, and has the flows that are on them moved. */
final class Drains {
    private static final long BUSY_SWEEP_MS = 100;
    private static final long CALM_SWEEP_MS = 1000;

    private final Context context;
    private final FlowTable flows;
    private final Moves moves;
    private final Map<String, Drain> drains = new LinkedHashMap<>();
    private final Set<Drain> unfinished = new LinkedHashSet<>();
    /** The drains that cover each link, in either direction. */
    private final ListMultimap<Link, Drain> byLink = ArrayListMultimap.create();
    private Topology whole = Topology.EMPTY;
    private Outlook outlook = Outlook.NONE;
    private long nextSweepMs = Long.MIN_VALUE;

    Drains(Context context, FlowTable flows, Moves moves) {
        this.context = context;
        this.flows = flows;
        this.moves = moves;
    }

    /** The topology with no link closed. */
    Topology whole() {
        return whole;
    }

    /** Gives the context the topology, with the drained links closed, and those that the contact plan warns of. */
    void setTopology(Topology topology, Outlook newOutlook) {
        whole = topology;
        outlook = newOutlook;
        byLink.clear();
        drains.values().forEach(drain -> whole.edges().stream().map(Edge::link).filter(drain::covers)
                .forEach(link -> byLink.put(link, drain)));
        context.setTopology(whole.closing(Closures.of(whole, all(), outlook)));
        nextSweepMs = Long.MIN_VALUE;
    }

    List<Drain> all() {
        return List.copyOf(drains.values());
    }

    void add(Drain drain) {
        if (drains.putIfAbsent(drain.id(), drain) == null) {
            unfinished.add(drain);
            context.events.ofPlace(DRAIN_BEGAN, drain.id(), () -> "Draining " + drain.id() + ".");
            setTopology(whole, outlook);
        }
    }

    void remove(String id) {
        if (drains.containsKey(id)) {
            unfinished.remove(drains.remove(id));
            context.events.ofPlace(RESTORED, id, () -> "Restored " + id + ".");
            setTopology(whole, outlook);
        }
    }

    boolean covers(LinkName name) {
        return name.kind() == LinkInfo.Kind.BETWEEN_SWITCHES
                ? byLink.containsKey(Link.of(name.src(), name.dst())) : drains.containsKey(name.src().switchId());
    }

    void tick() {
        if (drains.isEmpty() || context.nowMs() < nextSweepMs) {
            return;
        }
        List<Flow> leaving = onDrainedLinks().stream().filter(flow -> mustLeave(flow.route)).collect(toList());
        nextSweepMs = context.nowMs() + (leaving.isEmpty() ? CALM_SWEEP_MS : BUSY_SWEEP_MS);
        // Those that have waited longest go first, so that a few whose moves fail do not hold up the rest.
        leaving.forEach(flow ->
                moves.ask(flow, RouteChange.Cause.DRAIN, Iterables.getLast(flow.dossier.steps()).atMs()));
        if (leaving.isEmpty() && !unfinished.isEmpty()) {
            states(false).forEach(this::reportIfFinished);
        }
    }

    private Set<Flow> onDrainedLinks() {
        Set<Flow> found = new LinkedHashSet<>();
        byLink.keySet().stream().filter(link -> link.src().compareTo(link.dst()) < 0)
                .forEach(link -> found.addAll(flows.on(link)));
        return found;
    }

    private void reportIfFinished(DrainInfo state) {
        if (state.state() != DrainInfo.State.DRAINING && unfinished.remove(drains.get(state.id()))) {
            context.events.ofPlace(DRAIN_FINISHED, state.id(),
                    () -> "All that can leave " + state.id() + " has left. " + state.detail());
        }
    }

    /** A flow of a drained switch's own host gains nothing by leaving the link that it has there. */
    private boolean mustLeave(Route route) {
        for (Link link : route.links()) {
            if (context.topology().isClosed(link) && byLink.get(link).stream()
                    .anyMatch(drain -> !drain.covers(route.source()) && !drain.covers(route.target()))) {
                return true;
            }
        }
        return false;
    }

    List<DrainInfo> states(boolean plainRulesPending) {
        if (drains.isEmpty()) {
            return List.of();
        }
        Multiset<Drain> present = HashMultiset.create();
        Multiset<Drain> stuck = HashMultiset.create();
        Set<Flow> concerned = onDrainedLinks();
        Map<Flow, Route> moving = moves.leaving();
        moving.keySet().stream().filter(flows::contains).forEach(concerned::add);
        whole.hostPorts().stream().filter(port -> drains.containsKey(port.switchId()))
                .forEach(port -> concerned.addAll(flows.at(port)));
        for (Flow flow : concerned) {
            Set<Drain> crossed = crossedBy(flow.route);
            if (!crossed.isEmpty() && !mustLeave(flow.route)) {
                stuck.addAll(crossed);
            }
            // Until a move is over, packets may still be on the old route.
            present.addAll(moving.containsKey(flow) ? Sets.union(crossed, crossedBy(moving.get(flow))) : crossed);
        }
        int[] hosts = new int[whole.switches().size()];
        context.stations.all().forEach(station -> context.locate(station).ifPresent(at -> hosts[whole.indexOf(at)]++));
        return drains.values().stream().map(drain -> describe(drain, present.count(drain), stuck.count(drain),
                Closures.dependents(context.topology(), drain, hosts), plainRulesPending)).collect(toList());
    }

    private DrainInfo describe(Drain drain, int present, int stuck, int dependents, boolean plainRulesPending) {
        DrainInfo.Builder info = DrainInfo.builder().id(drain.id()).sinceMs(drain.madeAtMs())
                .kind(drain.link().isPresent() ? DrainInfo.Kind.LINK : DrainInfo.Kind.SWITCH)
                .flows(present).stuckFlows(stuck).dependentHosts(dependents).rateBps(rateBps(drain))
                .state(DrainInfo.State.DRAINING);
        if (present > stuck) {
            info.detail("Waiting for " + Words.count(present - stuck, "flow") + " to leave.");
        } else if (present + dependents > 0) {
            info.state(DrainInfo.State.BLOCKED).detail("It is the only way for " + Words.count(dependents, "host")
                    + " and " + Words.count(stuck, "flow") + ", so it stays in use for them.");
        } else if (context.isObserving()) {
            info.detail("In the mode observe, scMPTCP keeps no traffic off it.");
        } else if (plainRulesPending) {
            info.detail("Waiting for the switches to take the plain rules.");
        } else {
            info.state(DrainInfo.State.EMPTY).detail("It is empty, and may be switched off.");
        }
        return info.build();
    }

    private Set<Drain> crossedBy(Route route) {
        Set<Drain> crossed = new HashSet<>();
        route.links().forEach(link -> crossed.addAll(byLink.get(link)));
        Optional.ofNullable(drains.get(route.source().switchId())).ifPresent(crossed::add);
        return crossed;
    }

    /** What enters a switch by its links, or what a link carries both ways. */
    private double rateBps(Drain drain) {
        return whole.edges().stream().filter(edge -> drain.link().isPresent()
                        ? drain.covers(edge.link()) : drain.covers(edge.link().dst()))
                .mapToDouble(edge -> context.load().of(edge, Direction.FORWARD).measuredBps()).sum();
    }
}
