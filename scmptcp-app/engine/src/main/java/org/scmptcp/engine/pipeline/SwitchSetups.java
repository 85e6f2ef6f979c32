package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Keeps each switch's {@link SwitchSetup} in step with the network, and knows which one the switch has confirmed. */
public final class SwitchSetups {
    private final Environment env;
    private final PlanSchedule schedule;
    private final PortProbation probation;
    private final Network network;
    private final Alphabets alphabets;
    private final FloodTree tree = new FloodTree();
    private final Map<String, State> switches = new HashMap<>();
    private final Set<String> stale = new TreeSet<>();
    private Topology followed = Topology.EMPTY;
    private List<Object> circumstances = List.of();
    private boolean mayGrow;
    private boolean heldBack;

    public SwitchSetups(Environment env, PlanSchedule schedule, PortProbation probation, Network network,
            Alphabets alphabets) {
        this.env = env;
        this.schedule = schedule;
        this.probation = probation;
        this.network = network;
        this.alphabets = alphabets;
    }

    /** After a restart, the setups that the switches have know the network better than the engine does yet. */
    public void holdBack() {
        heldBack = true;
    }

    /** The setups go out in this call, so that the plain rules that follow find their links named. */
    public void release() {
        if (heldBack) {
            heldBack = false;
            update();
        }
    }

    boolean isHeldBack() {
        return heldBack;
    }

    Optional<SwitchSetup> confirmed(String switchId) {
        return Optional.ofNullable(switches.get(switchId)).map(state -> state.confirmed);
    }

    /** The switch's ports that are up, and by which it does not flood though it should. */
    List<Port> onProbation(SwitchSetup setup) {
        return switches.get(setup.switchId()).hostPorts.stream().filter(port -> !setup.hostPorts().contains(port)
                && !setup.treePorts().contains(port) && !schedule.isLinkPort(port)).collect(toList());
    }

    /** The ports whose probation has not ended, or not in their switch. */
    public int portsOnProbation() {
        return env.isObserving() ? 0 : (int) followed.hostPorts().stream()
                .filter(port -> probation.isServedBy(port) || probation.isOver(port)
                        && confirmed(port.switchId()).filter(setup -> setup.hostPorts().contains(port)).isEmpty())
                .count();
    }

    public void confirm(SwitchSetup setup) {
        State state = switches.get(setup.switchId());
        if (state != null && state.sent != null) {
            state.confirmed = setup;
            // An equal setup may have been sent earlier, with others after it. So only the very one counts.
            if (setup == state.sent) {
                state.mayFlood = floodPorts(setup);
                alphabets.confirm(setup.switchId());
                mayGrow = true;
            }
        }
    }

    /** Ends the probations that are over. It comes before the plain rules' work in each tick. */
    void tick() {
        probation.tick().forEach(port -> stale.add(port.switchId()));
        update();
    }

    /** Follows whatever has changed. */
    public void update() {
        Topology now = network.topology();
        List<Object> present = List.of(env.settings(), env.classes(), schedule.inForce().map(System::identityHashCode));
        if (!present.equals(circumstances) || now != followed && !now.hasSamePorts(followed)) {
            circumstances = present;
            follow(now);
        }
        followed = now;
        if (mayGrow) {
            mayGrow = false;
            tree.grow(this::isClosed).forEach(this::touch);
        }
        if (!heldBack && !env.isObserving()) {
            stale.stream().filter(switches::containsKey).forEach(this::send);
            stale.clear();
        }
    }

    private void follow(Topology topology) {
        probation.follow(topology);
        Set<String> ids = env.isObserving() ? Set.of() : new HashSet<>(topology.switches());
        for (String id : new TreeSet<>(Sets.difference(switches.keySet(), ids))) {
            alphabets.doubt(id);
            if (switches.remove(id).sent != null) {
                env.decide(dataplane -> dataplane.tearDown(id));
            }
        }
        tree.follow(env.isObserving() ? Topology.EMPTY : topology);
        ids.forEach(id -> switches.computeIfAbsent(id, key -> new State()).clearPorts());
        if (!ids.isEmpty()) {
            topology.hostPorts().forEach(port -> switches.get(port.switchId()).hostPorts.add(port));
            topology.linkPorts().forEach(port -> switches.get(port.switchId()).linkPorts.add(port));
            // An antenna's first join would outrun rules that were installed only once its port had come up.
            topology.downPorts().stream().filter(schedule::mayGetAntenna)
                    .forEach(port -> switches.get(port.switchId()).awaitsHost = true);
        }
        stale.addAll(ids);
        mayGrow = true;
    }

    private void touch(Link link) {
        stale.addAll(List.of(link.src().switchId(), link.dst().switchId()));
    }

    private boolean isClosed(Port port) {
        State state = switches.get(port.switchId());
        return state != null && state.mayFlood != null && !state.mayFlood.contains(port);
    }

    private void send(String id) {
        State state = switches.get(id);
        Set<Port> hosts = state.hostPorts.stream().filter(probation::isOver).collect(toSet());
        boolean onProbation = state.hostPorts.stream().anyMatch(probation::isServedBy);
        SwitchSetup setup = SwitchSetup.builder().switchId(id).hostPorts(hosts)
                .treePorts(Sets.filter(state.linkPorts, tree::contains))
                .blockedPorts(Sets.filter(state.linkPorts, port -> !tree.contains(port)))
                .alphabet(alphabets.follow(id, state.linkPorts, followed.downPorts()))
                .copiesFloods(onProbation).edge(onProbation || !hosts.isEmpty() || state.awaitsHost)
                .vlans(Maps.toMap(Sets.intersection(hosts, followed.vlans().keySet()), followed.vlans()::get))
                .scope(env.settings().scope()).portRate(env.setting(Settings.MAX_PORT_RATE))
                .copiesPings(env.classes().mayWantLowDelayForPings()).build();
        if (!setup.equals(state.sent)) {
            state.sent = setup;
            if (state.mayFlood != null) {
                state.mayFlood.addAll(floodPorts(setup));
            }
            env.decide(dataplane -> dataplane.setUp(setup));
        }
    }

    private static Set<Port> floodPorts(SwitchSetup setup) {
        return new HashSet<>(Sets.union(setup.hostPorts(), setup.treePorts()));
    }

    /** Of one switch. */
    private static final class State {
        final List<Port> hostPorts = new ArrayList<>();
        final Set<Port> linkPorts = new HashSet<>();
        boolean awaitsHost;
        /** Both are null until there is one. */
        SwitchSetup sent;
        SwitchSetup confirmed;
        /** The ports that pass floods in any setup that the switch may have. Null while that may be any at all. */
        Set<Port> mayFlood;

        void clearPorts() {
            hostPorts.clear();
            linkPorts.clear();
            awaitsHost = false;
        }
    }
}
