package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.pipeline.Alphabets;
import org.scmptcp.engine.pipeline.SwitchSetups;
import org.scmptcp.engine.rules.FlowState;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Tuple;

/**
 * Takes over the connections of an earlier engine, while its rules go on carrying them.
 *
 * <p>Every subflow first counts as idle. One that had rules gets them again, on the same route, as soon as that route
 * is known to be there. The old rules go only after that.
 */
public final class Recovery {
    /** A switch tries to reach its controller at least every 8 s, so after this long no more are coming. */
    static final long QUIET_MS = 10_000;
    /** A network whose links never stand still has had its time by then. */
    private static final long MAX_DISCOVERY_MS = 60_000;
    private static final long LOOK_MS = 200;
    private static final int MAX_PER_CALL = 32;
    /** Of subflows whose rules await the dataplane, and of old sets that do. New flows must not queue behind them. */
    static final int MAX_UNCONFIRMED = 64;

    private final Environment env;
    private final PortProbation probation;
    private final RecoveryPhase phase;
    private final Network network;
    private final Alphabets alphabets;
    private final SwitchSetups setups;
    private final FlowTable flows;
    private final Connections connections;
    private final Classifier classifier;
    private final RuleSets ruleSets;
    private final Steering steering;
    private final RoutePlanner planner;
    /** These three hold what was given to {@link #begin}, and only shrink. The first waits for its routes. */
    private final Deque<Membership> undiscovered = new ArrayDeque<>();
    private final Deque<Membership> ready = new ArrayDeque<>();
    private final Set<OldRules> unclaimed = new LinkedHashSet<>();
    /** The tuples of the first two. A flow that crosses the network twice has one tuple for both crossings. */
    private final Multiset<Tuple> unadopted = HashMultiset.create();
    private final List<Flow> unconfirmed = new ArrayList<>();
    private final List<OldRules> leaving = new ArrayList<>();
    private Topology seen = Topology.EMPTY;
    private long firstSeenAtMs;
    private long changedAtMs;
    /** When the removal of old entries was last asked for. */
    private long droppedAtMs;

    public Recovery(Environment env, PortProbation probation, RecoveryPhase phase, Network network, Alphabets alphabets,
            SwitchSetups setups, FlowTable flows, Connections connections, Classifier classifier, RuleSets ruleSets,
            Steering steering, RoutePlanner planner) {
        this.env = env;
        this.probation = probation;
        this.phase = phase;
        this.network = network;
        this.alphabets = alphabets;
        this.setups = setups;
        this.flows = flows;
        this.connections = connections;
        this.classifier = classifier;
        this.ruleSets = ruleSets;
        this.steering = steering;
        this.planner = planner;
        env.everyTick(this::advance);
        env.every(LOOK_MS, this::look);
    }

    public void begin(Collection<Connection> records, Collection<OldRules> oldRules, boolean restarted) {
        phase.begin(restarted);
        droppedAtMs = env.nowMs();
        if (!restarted) {
            probation.takeOver();
        } else {
            setups.holdBack();
        }
        oldRules.forEach(ruleSets::inherit);
        // Entries go first, so that no frame is sent to an exit that has gone.
        oldRules.stream().sorted(Comparator.comparing(OldRules::role)).forEach(unclaimed::add);
        for (Connection record : records) {
            connections.restore(record).ifPresent(connection -> record.subflows().forEach(subflow -> {
                if (subflow.state() == SubflowInfo.State.ACTIVE) {
                    undiscovered.add(new Membership(connection, subflow.ends(), subflow.openedByServer()));
                    unadopted.add(subflow.ends().tuple().canonical());
                } else {
                    connections.shelve(connection.id(), subflow.ends());
                }
            }));
        }
    }

    /** Tells whether rules of the earlier engine may still be needed. */
    public boolean isUnderWay() {
        return phase.isDiscovering() || !undiscovered.isEmpty() || !ready.isEmpty() || !unconfirmed.isEmpty()
                || !unclaimed.isEmpty() || !leaving.isEmpty();
    }

    /** Tells whether a subflow has yet to get its recorded route back. */
    public boolean awaits(Tuple tuple) {
        return unadopted.contains(tuple.canonical());
    }

    private void advance() {
        if (!phase.isUnderWay()) {
            return;
        }
        List<Flow> settled = unconfirmed.stream().filter(flow -> !isAwaitingRules(flow)).collect(toList());
        unconfirmed.removeAll(settled);
        // At once, or else the switches would have to hold every flow's rules twice.
        settled.forEach(flow -> ruleSets.inherited(flow.ends.tuple()).forEach(this::dropIfReplaced));
        for (int left = MAX_PER_CALL; left > 0 && !ready.isEmpty() && unconfirmed.size() < MAX_UNCONFIRMED;
                left--) {
            adopt(ready.remove());
        }
        if (undiscovered.isEmpty() && ready.isEmpty()) {
            dropOldRules();
        }
        if (!isUnderWay()) {
            phase.end();
        }
    }

    private void look() {
        if (!phase.isUnderWay()) {
            return;
        }
        Topology now = network.topology();
        boolean changed = !now.hasSameWays(seen, false) || !now.hostPorts().equals(seen.hostPorts());
        if (changed) {
            firstSeenAtMs = seen.switches().isEmpty() ? env.nowMs() : firstSeenAtMs;
            changedAtMs = env.nowMs();
            seen = now;
        }
        boolean discovering = phase.isDiscovering() && (now.switches().isEmpty()
                || env.nowMs() - changedAtMs < QUIET_MS && env.nowMs() - firstSeenAtMs < MAX_DISCOVERY_MS);
        if (!discovering) {
            phase.endDiscovery();
            setups.release();
        }
        if (changed || !discovering) {
            undiscovered.removeIf(member -> (!discovering || now.carries(member.subflow().route())
                    && alphabets.serve(member.subflow().route())) && ready.add(member));
        }
    }

    private void adopt(Membership earlier) {
        String id = earlier.connection.id();
        unadopted.remove(earlier.ends.tuple().canonical());
        // Meanwhile it may have ended, or a new flow have taken its ports.
        Optional<Membership> member = connections.get(id)
                .filter(now -> now.subflow(earlier.ends).equals(Optional.of(earlier.subflow())))
                .map(now -> new Membership(now, earlier.ends, earlier.openedByServer));
        Flow flow = new Flow(earlier.ends, Optional.empty(), env.nowMs());
        if (member.isPresent() && !classifier.classify(flow, member).exclude() && hasRoomFor(flow)
                && route(flow, member.get())) {
            connections.resume(member.get(), flow);
            env.count(Counter.RECOVERED);
            flows.add(flow);
            steering.write(flow);
            unconfirmed.add(flow);
        } else {
            connections.shelve(id, earlier.ends);
        }
    }

    private boolean hasRoomFor(Flow flow) {
        return !env.isObserving() && flows.size() < env.setting(Settings.MAX_FLOWS)
                && env.settings().scope().contains(flow.ends.tuple()) && flows.get(flow.ends).isEmpty()
                && flows.withTuple(flow.ends.tuple()).size() < FlowTable.MAX_PER_TUPLE;
    }

    /** The recorded route if it is there and its hosts have not moved, and otherwise the policy's. */
    private boolean route(Flow flow, Membership member) {
        Route old = member.subflow().route();
        Port source = network.lastPort(flow.ends.hostKey(Direction.FORWARD)).orElse(old.source());
        Port target = network.lastPort(flow.ends.hostKey(Direction.REVERSE)).orElse(old.target());
        if (source.equals(old.source()) && target.equals(old.target()) && network.topology().carries(old)
                && !steering.isBarred(flow, old)) {
            planner.keep(flow, old);
            return true;
        }
        boolean routed = !source.equals(target) && network.topology().hostPorts().containsAll(List.of(source, target))
                && planner.route(flow, source, target, Optional.of(member), RouteChange.Cause.REPAIR);
        if (routed && steering.isBarred(flow, flow.route())) {
            planner.release(flow);
            return false;
        }
        return routed;
    }

    private void dropOldRules() {
        leaving.removeIf(old -> isStuck() || !ruleSets.isInherited(old.id()));
        unclaimed.stream().filter(old -> !isNeeded(old)).limit(Math.max(0, MAX_UNCONFIRMED - leaving.size()))
                .collect(toList()).forEach(this::dropIfReplaced);
    }

    /** A set on a switch that is away goes only when that returns, and must not hold up the rest. */
    private boolean isStuck() {
        return env.nowMs() - droppedAtMs >= ControlChannel.TIMEOUT_MS;
    }

    private boolean isNeeded(OldRules old) {
        return unadopted.contains(old.tuple())
                || unconfirmed.stream().anyMatch(flow -> flow.ends.tuple().canonical().equals(old.tuple()))
                || !old.role().admits() && !isStuck() && !isCovered(old)
                        && ruleSets.inherited(old.tuple()).stream().anyMatch(other -> other.role().admits());
    }

    private void dropIfReplaced(OldRules old) {
        if (!isNeeded(old) && unclaimed.remove(old) && ruleSets.isInherited(old.id())) {
            ruleSets.drop(old, isCovered(old));
            if (old.role().admits()) {
                droppedAtMs = env.nowMs();
                leaving.add(old);
            }
        }
    }

    /** New exits match the old labels too, if the hosts have their ids again. */
    private boolean isCovered(OldRules old) {
        List<Flow> found = flows.withTuple(old.tuple());
        return old.role() == Rule.Role.EXIT && !found.isEmpty() && found.stream().allMatch(steering::hasUsualExits);
    }

    private boolean isAwaitingRules(Flow flow) {
        return steering.state(flow) == FlowState.INSTALLING || steering.state(flow) == FlowState.BROKEN;
    }
}
