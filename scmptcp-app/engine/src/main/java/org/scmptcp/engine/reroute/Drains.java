package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.HashMultiset;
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
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.Scheduler;

/** Keeps the drains, and has the flows on drained links moved. */
public final class Drains {
    private static final long BUSY_SWEEP_MS = 100;
    private static final long CALM_SWEEP_MS = 1000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final MoveQueue moves;
    private final Map<String, Drain> byId = new LinkedHashMap<>();
    private final Set<Drain> unfinished = new LinkedHashSet<>();
    private final Scheduler.Job sweeping;

    public Drains(Environment env, Network network, FlowTable flows, MoveQueue moves) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.moves = moves;
        sweeping = env.every(CALM_SWEEP_MS, this::sweep);
    }

    /** A link that has come may let flows leave. */
    public void topologyChanged() {
        sweeping.runNextIn(0);
    }

    private void closeLinks() {
        network.setDrains(all());
        topologyChanged();
    }

    public List<Drain> all() {
        return List.copyOf(byId.values());
    }

    public void add(Drain drain) {
        if (byId.putIfAbsent(drain.id(), drain) == null) {
            unfinished.add(drain);
            env.events().ofPlace(Type.DRAIN_BEGAN, drain.id(), () -> "Draining " + drain.id() + ".");
            closeLinks();
        }
    }

    /** No event is to say that the present drains have finished. */
    public void takeAsReported() {
        unfinished.clear();
    }

    public void remove(String id) {
        if (byId.containsKey(id)) {
            unfinished.remove(byId.remove(id));
            env.events().ofPlace(Type.RESTORED, id, () -> "Restored " + id + ".");
            closeLinks();
        }
    }

    public boolean covers(LinkName name) {
        return name.kind() == LinkInfo.Kind.BETWEEN_SWITCHES
                ? network.drained().containsKey(Link.of(name.src(), name.dst()))
                        : byId.containsKey(name.src().switchId());
    }

    private void sweep() {
        List<Flow> leaving = onDrainedLinks().stream().filter(flow -> mustLeave(flow.route())).collect(toList());
        sweeping.runNextIn(leaving.isEmpty() ? CALM_SWEEP_MS : BUSY_SWEEP_MS);
        // Those that have waited longest go first, so that a few whose moves fail do not hold up the rest.
        leaving.forEach(flow -> moves.ask(flow, RouteChange.Cause.DRAIN, flow.history().last().atMs()));
        if (leaving.isEmpty() && !unfinished.isEmpty()) {
            states(false).forEach(this::reportIfFinished);
        }
    }

    private Set<Flow> onDrainedLinks() {
        Set<Flow> found = new LinkedHashSet<>();
        network.drained().keySet().stream().filter(link -> link.src().compareTo(link.dst()) < 0)
                .forEach(link -> found.addAll(flows.on(link)));
        return found;
    }

    private void reportIfFinished(DrainInfo state) {
        if (state.state() != DrainInfo.State.DRAINING && unfinished.remove(byId.get(state.id()))) {
            env.events().ofPlace(Type.DRAIN_FINISHED, state.id(),
                    () -> "All that can leave " + state.id() + " has left. " + state.detail());
        }
    }

    /** A flow of a drained switch's own host gains nothing by leaving the link that it has there. */
    private boolean mustLeave(Route route) {
        for (Link link : route.links()) {
            if (network.topology().isClosed(link) && network.drained().get(link).stream()
                    .anyMatch(drain -> !drain.covers(route.source()) && !drain.covers(route.target()))) {
                return true;
            }
        }
        return false;
    }

    public List<DrainInfo> states(boolean plainRulesPending) {
        if (byId.isEmpty()) {
            return List.of();
        }
        Multiset<Drain> present = HashMultiset.create();
        Multiset<Drain> stuck = HashMultiset.create();
        Set<Flow> concerned = onDrainedLinks();
        Map<Flow, Route> moving = moves.leaving();
        moving.keySet().stream().filter(flows::contains).forEach(concerned::add);
        network.whole().hostPorts().stream().filter(port -> byId.containsKey(port.switchId()))
                .forEach(port -> concerned.addAll(flows.at(port)));
        for (Flow flow : concerned) {
            Set<Drain> crossed = crossedBy(flow.route());
            if (!crossed.isEmpty() && !mustLeave(flow.route())) {
                stuck.addAll(crossed);
            }
            // Until a move is over, packets may still be on the old route.
            present.addAll(moving.containsKey(flow) ? Sets.union(crossed, crossedBy(moving.get(flow))) : crossed);
        }
        Map<Drain, Integer> dependents = network.dependents();
        return byId.values().stream().map(drain -> describe(drain, present.count(drain), stuck.count(drain),
                dependents.get(drain), plainRulesPending)).collect(toList());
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
        } else if (env.isObserving()) {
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
        route.links().forEach(link -> crossed.addAll(network.drained().get(link)));
        Optional.ofNullable(byId.get(route.source().switchId())).ifPresent(crossed::add);
        return crossed;
    }

    /** What enters a switch by its links, or what a link carries both ways. */
    private double rateBps(Drain drain) {
        return network.whole().edges().stream().filter(edge -> drain.link().isPresent()
                        ? drain.covers(edge.link()) : drain.covers(edge.link().dst()))
                .mapToDouble(edge -> network.load().of(edge, Direction.FORWARD).measuredBps()).sum();
    }
}
