package org.scmptcp.engine.rules;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.core.Timings;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.pipeline.Alphabets;
import org.scmptcp.engine.pipeline.Filters;
import org.scmptcp.engine.pipeline.HostIds;
import org.scmptcp.engine.pipeline.PlainForwarder;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/**
 * Brings a flow's rules in line with its route, and loses no packet meanwhile. The exits go in first, then any relays,
 * then the entries. On a later route the entries take the other priority, and the old ones go once those are in. A
 * frame carries its whole route, so it takes the old one or the new. Without an entry it takes the plain route.
 */
public final class Steering {
    /** After a failure, a flow is left on its plain route for this long. */
    static final long RETRY_MS = 5000;

    /** The times to a flow's first rules, and to those of a repair. Each ends when the entries are confirmed. */
    public final Timings steerTimes = new Timings();
    public final Timings repairTimes = new Timings();

    private final Environment env;
    private final ControlChannel channel;
    private final RecoveryPhase phase;
    private final Network network;
    private final Alphabets alphabets;
    private final HostIds hostIds;
    private final Filters filters;
    private final PlainForwarder forwarder;
    private final FlowTable flows;
    private final RuleSets ruleSets;
    private final Taps taps;
    /** Only of flows in the table. One that is {@code WAITING} may have none. */
    private final Map<Flow, RuleState> byFlow = new HashMap<>();
    private final Set<RuleState> changing = new LinkedHashSet<>();

    public Steering(Environment env, ControlChannel channel, RecoveryPhase phase, Network network, Alphabets alphabets,
            HostIds hostIds, Filters filters, PlainForwarder forwarder, FlowTable flows, RuleSets ruleSets) {
        this.env = env;
        this.channel = channel;
        this.phase = phase;
        this.network = network;
        this.alphabets = alphabets;
        this.hostIds = hostIds;
        this.filters = filters;
        this.forwarder = forwarder;
        this.flows = flows;
        this.ruleSets = ruleSets;
        taps = new Taps(env, ruleSets);
    }

    public FlowState state(Flow flow) {
        return find(flow).map(RuleState::state).orElse(flows.contains(flow) ? FlowState.WAITING : FlowState.ENDED);
    }

    /** Tells whether some entries of the flow are in, be they those of an earlier route. */
    public boolean hasEntries(Flow flow) {
        return find(flow).filter(rules -> rules.current != null).isPresent();
    }

    /** Tells whether its rules are in, and its exits would take the labels that an earlier engine gave it. */
    public boolean hasUsualExits(Flow flow) {
        return find(flow).filter(rules -> rules.isComplete()
                && rules.forwardId != HostIds.NONE && rules.reverseId != HostIds.NONE).isPresent();
    }

    /** Tells whether its rules failed so long ago that it may be steered anew. */
    public boolean mayRetry(Flow flow) {
        return find(flow).filter(rules -> rules.failedAtMs != null && env.nowMs() - rules.failedAtMs >= RETRY_MS)
                .isPresent();
    }

    /** Tells whether a flow cannot take a route, since it would have to cross one of its links without a label. */
    public boolean isBarred(Flow flow, Route route) {
        return filters.exist() && Stream.of(Direction.values()).anyMatch(direction -> {
            Ends ends = flow.frames(direction);
            Route way = route.toward(direction);
            // A filter may also take a label's source for the one that it is meant for.
            return LongStream.concat(LongStream.of(ends.srcMac()), RouteRules.sources(alphabets, way))
                    .anyMatch(source -> way.links().stream().anyMatch(link ->
                            filters.bar(link.dst(), filter -> filter.mayMatch(ends.tuple(), source, ends.dstMac()))));
        });
    }

    /** The flow whose route a set's counters measure, if there is one. */
    public Optional<Flow> measuredBy(long ruleSetId) {
        return ruleSets.held(ruleSetId).filter(set -> of(set.flow).isComplete() && of(set.flow).current.entries == set)
                .map(set -> set.flow);
    }

    /** Gives a flow its first rules, unless a repair or a failure has come first. */
    public void start(Flow flow) {
        if (of(flow).isEmpty() && of(flow).failedAtMs == null) {
            of(flow).starting = true;
            write(flow);
        }
    }

    /** Begins to give a flow the rules of its route, whose host ports are those of any rules that it has. */
    public void write(Flow flow) {
        begin(of(flow), false);
    }

    /** The same for a flow whose rules lead nowhere. They go at once, and the plain route carries it in between. */
    public void rewrite(Flow flow) {
        begin(of(flow), true);
        leave(of(flow));
    }

    /** Notes that a flow in the table waits for a repair, or no longer does. */
    public void setBroken(Flow flow, boolean broken) {
        if (flows.contains(flow)) {
            if (broken && !of(flow).isBeingRepaired()) {
                of(flow).brokenAtMs = env.nowMs();
            }
            of(flow).broken = broken;
        }
    }

    /** A flow whose move may yet take a while goes by the plain route meanwhile, if its old one has stopped working. */
    public void leaveDeadEnds() {
        changing.stream().filter(rules -> rules.next != null && rules.current != null && !isCarried(rules))
                .forEach(this::leave);
    }

    /** Gives up the route that is being written, if the flow's old rules still carry it, and tells whether they do. */
    public boolean revert(Flow flow) {
        boolean carried = hasEntries(flow) && isCarried(of(flow));
        if (carried) {
            abandon(of(flow));
        }
        return carried;
    }

    /** Leaves a flow on the plain route. */
    public void fail(Flow flow) {
        env.count(Counter.INSTALL_FAILED);
        of(flow).failedAtMs = env.nowMs();
        removeAll(of(flow));
    }

    /** Takes the rules of a flow that has left the table. Its exits outlast the frames that are on their way. */
    public void end(Flow flow) {
        Optional.ofNullable(byFlow.remove(flow)).ifPresent(this::removeAll);
    }

    /** Takes a flow's rules, and its exits at once: its frames or its host ports have changed, so they do harm. */
    public void clear(Flow flow) {
        ruleSets.remove(of(flow).exits);
        removeAll(of(flow));
    }

    /** Replaces the rules of a flow whose frames turn out to have other MAC addresses in one direction. */
    public void readdress(Flow flow, Direction direction, Frame frame) {
        boolean begun = !of(flow).isEmpty();
        if (!begun || state(flow) == FlowState.STEERED) {
            clear(flow);
            flows.learnAddresses(flow, direction, frame);
            if (isBarred(flow, flow.route())) {
                of(flow).failedAtMs = env.nowMs();
            } else if (begun) {
                flow.activity.forgetReadings();
                write(flow);
            }
        }
    }

    /** Has one direction copied to the controller until {@link #untap}, if the flow is on its route. */
    public void tap(Flow flow, Direction direction) {
        if (state(flow) == FlowState.STEERED || state(flow) == FlowState.SETTLING) {
            taps.add(flow, () -> entry(of(flow), direction));
        }
    }

    public void untap(Flow flow) {
        taps.remove(flow);
    }

    /** Sends a frame of our own from the flow's first switch, behind what the flow has sent. */
    public void send(Flow flow, Direction direction, Frame frame) {
        Route route = flow.route().toward(direction);
        find(flow).filter(RuleState::isComplete).map(rules -> entry(rules, direction)).ifPresentOrElse(
                entry -> env.send(entry.outPort(), entry.label().map(label -> label.onto(frame)).orElse(frame.bytes())),
                () -> forwarder.forward(route.source(), route.target(), frame));
    }

    /** Takes the dataplane's word on a set, here and in the next two, and returns the flow that it concerns. */
    public Optional<Flow> installed(long ruleSetId) {
        channel.confirmed(ruleSetId);
        return ruleSets.held(ruleSetId).map(set -> {
            RuleState rules = of(set.flow);
            if (rules.awaited == set) {
                ruleSets.uncover(set);
                rules.awaited = null;
                rules.sinceMs = env.nowMs();
                proceed(rules);
            }
            return set.flow;
        });
    }

    public Optional<Flow> removed(long ruleSetId) {
        return ruleSets.removed(ruleSetId).map(set -> {
            find(set.flow).ifPresent(rules -> {
                rules.left = rules.left != null && rules.left.entries == set ? null : rules.left;
                proceed(rules);
            });
            return set.flow;
        });
    }

    /** If the set is one of a new route's, the caller must {@link #revert} the flow or {@link #fail} it. */
    public Optional<Flow> failed(long ruleSetId, Consumer<Flow> onNewRoute) {
        return ruleSets.held(ruleSetId).map(set -> {
            RuleState.Way next = of(set.flow).next;
            if (set.role == Rule.Role.TAP) {
                taps.fail(set.flow);
            } else if (next != null && (set == next.entries || set == next.relays)) {
                onNewRoute.accept(set.flow);
            } else {
                fail(set.flow);
            }
            return set.flow;
        });
    }

    /** Goes on with the flows that wait for a switch's setup or for a priority, and returns those that wait in vain. */
    public List<Flow> advance() {
        changing.forEach(this::proceed);
        List<RuleState> late = changing.stream()
                .filter(rules -> env.nowMs() - rules.sinceMs >= ControlChannel.TIMEOUT_MS).collect(toList());
        // A withdrawal waits for a switch that is away.
        late.forEach(rules -> rules.left = null);
        changing.removeIf(rules -> !rules.isChanging());
        return late.stream().filter(RuleState::isChanging).map(rules -> rules.flow).collect(toList());
    }

    private Optional<RuleState> find(Flow flow) {
        return Optional.ofNullable(byFlow.get(flow));
    }

    /** The flow must be in the table. */
    private RuleState of(Flow flow) {
        return byFlow.computeIfAbsent(flow, RuleState::new);
    }

    private boolean isCarried(RuleState rules) {
        return network.topology().carries(rules.current.route) && !isBarred(rules.flow, rules.current.route);
    }

    private Rule entry(RuleState rules, Direction direction) {
        return new RouteRules(alphabets, rules, rules.current.entries.priority, direction).entries.get(0);
    }

    private void begin(RuleState rules, boolean abrupt) {
        abandon(rules);
        rules.next = new RuleState.Way(rules.flow.route(), abrupt);
        rules.sinceMs = env.nowMs();
        changing.add(rules);
        proceed(rules);
    }

    /** Gives up the way that is being written. */
    private void abandon(RuleState rules) {
        if (rules.next != null) {
            remove(rules.next);
            rules.next = null;
            rules.awaited = rules.awaited == rules.exits ? rules.exits : null;
        }
    }

    /** Takes a flow off the way that carries it. */
    private void leave(RuleState rules) {
        if (rules.current != null) {
            remove(rules.current);
            rules.left = rules.current;
            rules.current = null;
        }
    }

    private void remove(RuleState.Way way) {
        ruleSets.remove(way.entries);
        ruleSets.removeLast(way.relays, way.route);
    }

    private void removeAll(RuleState rules) {
        taps.remove(rules.flow);
        abandon(rules);
        leave(rules);
        ruleSets.removeLast(rules.exits, rules.flow.route());
        rules.exits = null;
        rules.awaited = null;
        rules.left = null;
    }

    /** Takes the next step, if the last is done and nothing is in its way. */
    private void proceed(RuleState rules) {
        RuleState.Way way = rules.next;
        if (way == null || rules.awaited != null) {
            return;
        }
        if (way.entries != null) {
            leave(rules);
            rules.current = way;
            rules.next = null;
            noteTimes(rules, way);
        } else if (rules.exits == null && way.route.hops() > 0) {
            writeExits(rules);
        } else if (alphabets.serve(way.route)) {
            writeWay(rules, way);
        }
    }

    private void noteTimes(RuleState rules, RuleState.Way way) {
        if (rules.starting) {
            rules.starting = false;
            steerTimes.add(env.nowMs() - rules.flow.madeAtMs);
        }
        if (way.abrupt) {
            repairTimes.add(env.nowMs() - rules.brokenAtMs);
        }
    }

    private List<Integer> priorities() {
        return phase.mustOutrank() ? List.of(Rule.HIGH, Rule.LOW) : List.of(Rule.LOW, Rule.HIGH);
    }

    private void writeExits(RuleState rules) {
        Flow flow = rules.flow;
        rules.forwardId = hostIds.of(flow.destination(Direction.FORWARD));
        rules.reverseId = hostIds.of(flow.destination(Direction.REVERSE));
        for (int priority : priorities()) {
            if (ruleSets.isFree(flow.ends.tuple(), Rule.Role.EXIT, priority)) {
                rules.exits = await(rules, RouteRules.exits(rules, priority));
                return;
            }
        }
        ruleSets.makeRoom(flow.ends.tuple(), Rule.Role.EXIT);
    }

    private void writeWay(RuleState rules, RuleState.Way way) {
        if (way.relays != null) {
            way.entries =
                    await(rules, new RouteRules(alphabets, rules, way.relays.priority, Direction.values()).entries);
            return;
        }
        Tuple tuple = rules.flow.ends.tuple();
        RuleState.Way current = rules.current;
        for (int priority : priorities()) {
            if ((current == null || current.entries.priority != priority)
                    && ruleSets.isFree(tuple, Rule.Role.ENTRY, priority)) {
                RouteRules made = new RouteRules(alphabets, rules, priority, Direction.values());
                if (made.relays.isEmpty()) {
                    way.entries = way.abrupt && current != null ? ruleSets.replace(current.entries, made.entries)
                            : ruleSets.install(rules.flow, made.entries);
                    rules.awaited = way.entries;
                    return;
                } else if (ruleSets.isFree(tuple, Rule.Role.RELAY, priority)) {
                    way.relays = await(rules, made.relays);
                    return;
                }
            }
        }
        ruleSets.makeRoom(tuple, Rule.Role.ENTRY);
        ruleSets.makeRoom(tuple, Rule.Role.RELAY);
        if (ruleSets.hasStuckWay(tuple)) {
            // Only its own priority is to be had, so the plain route carries it in between.
            leave(rules);
        }
    }

    private RuleSet await(RuleState rules, List<Rule> set) {
        rules.awaited = ruleSets.install(rules.flow, set);
        return rules.awaited;
    }
}
