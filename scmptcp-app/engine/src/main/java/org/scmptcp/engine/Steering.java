package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Frame;

/**
 * Brings a flow's rules in line with its route, and loses no packet meanwhile. The exits go in first, then any relays,
 * then the entries. On a later route the entries take the other priority, and the old ones go once those are in. A
 * frame carries its whole route, so it takes the old one or the new. Without an entry it takes the plain route.
 */
final class Steering {
    static final long MAX_INSTALL_MS = 10_000;

    private final Context context;
    private final FlowTable flows;
    private final RuleBook ruleBook;
    private final PlainForwarder plain;
    private final Set<Flow> changing = new LinkedHashSet<>();
    private List<Integer> priorities = List.of(Rule.LOW, Rule.HIGH);

    Steering(Context context, FlowTable flows, RuleBook ruleBook, PlainForwarder plain) {
        this.context = context;
        this.flows = flows;
        this.ruleBook = ruleBook;
        this.plain = plain;
    }

    /** While the switches may hold rules of which the dataplane knows nothing, new ones replace or outrank those. */
    void outrankUnknown(boolean outrank) {
        ruleBook.expectUnknown(outrank);
        priorities = outrank ? List.of(Rule.HIGH, Rule.LOW) : List.of(Rule.LOW, Rule.HIGH);
    }

    /** Begins to give a flow the rules of its route, whose host ports are those of any rules that it has. */
    void write(Flow flow) {
        begin(flow, false);
    }

    /** The same for a flow whose rules lead nowhere. They go at once, and the plain route carries it in between. */
    void rewrite(Flow flow) {
        begin(flow, true);
        leave(flow);
    }

    private void begin(Flow flow, boolean abrupt) {
        abandon(flow);
        flow.course.next = new Course.Way(flow.route, abrupt);
        flow.course.sinceMs = context.nowMs();
        changing.add(flow);
        proceed(flow);
    }

    /** The flows whose rules may be changing. It is not a copy. */
    Set<Flow> changing() {
        return Collections.unmodifiableSet(changing);
    }

    /** Gives up the way that is being written. */
    void abandon(Flow flow) {
        Course course = flow.course;
        if (course.next != null) {
            remove(course.next);
            course.next = null;
            course.awaited = course.awaited == course.exits ? course.exits : null;
        }
    }

    /** Takes a flow off the way that carries it. */
    void leave(Flow flow) {
        Course course = flow.course;
        if (course.current != null) {
            remove(course.current);
            course.left = course.current;
            course.current = null;
        }
    }

    private void remove(Course.Way way) {
        ruleBook.remove(way.entries);
        ruleBook.removeLast(way.relays, way.route);
    }

    /** Takes all of a flow's rules away. Its exits outlast the frames that are on their way. */
    void remove(Flow flow) {
        Course course = flow.course;
        ruleBook.remove(course.tap);
        abandon(flow);
        leave(flow);
        ruleBook.removeLast(course.exits, flow.route);
        course.tap = null;
        course.exits = null;
        course.awaited = null;
        course.left = null;
    }

    /** The same for a flow whose exits would now do harm, since its frames or its host ports have changed. */
    void clear(Flow flow) {
        ruleBook.remove(flow.course.exits);
        remove(flow);
    }

    void fail(Flow flow) {
        context.count(Counter.INSTALL_FAILED);
        flow.course.failedAtMs = context.nowMs();
        remove(flow);
    }

    /** Replaces the rules of a flow whose frames turn out to have other MAC addresses in one direction. */
    void readdress(Flow flow, Direction direction, Frame frame) {
        boolean begun = !flow.course.isEmpty();
        if (!begun || !flow.course.isChanging() && !flow.broken) {
            clear(flow);
            flows.learnAddresses(flow, direction, frame);
            if (context.filters.bar(flow, flow.route)) {
                flow.course.failedAtMs = context.nowMs();
            } else if (begun) {
                flow.activity.forgetReadings();
                write(flow);
            }
        }
    }

    void installed(RuleSet set) {
        if (set.flow.course.awaited == set) {
            ruleBook.uncover(set);
            set.flow.course.awaited = null;
            set.flow.course.sinceMs = context.nowMs();
            proceed(set.flow);
        }
    }

    void removed(RuleSet set) {
        Course course = set.flow.course;
        if (course.left != null && course.left.entries == set) {
            course.left = null;
        }
        proceed(set.flow);
    }

    /** Goes on with the flows that wait for a switch's setup or for a priority, and returns those that wait in vain. */
    List<Flow> tick() {
        ruleBook.tick();
        changing.forEach(this::proceed);
        List<Flow> late = changing.stream().filter(flow -> context.nowMs() - flow.course.sinceMs >= MAX_INSTALL_MS)
                .collect(toList());
        // A withdrawal waits for a switch that is away.
        late.forEach(flow -> flow.course.left = null);
        changing.removeIf(flow -> !flow.course.isChanging());
        late.removeIf(flow -> !flow.course.isChanging());
        return late;
    }

    /** Takes the next step, if the last is done and nothing is in its way. */
    private void proceed(Flow flow) {
        Course course = flow.course;
        Course.Way way = course.next;
        if (way == null || course.awaited != null) {
            return;
        }
        if (way.entries != null) {
            leave(flow);
            Optional.ofNullable(course.exits).ifPresent(exits -> exits.mayServeUnknown = false);
            course.current = way;
            course.next = null;
        } else if (course.exits == null && way.route.hops() > 0) {
            writeExits(flow);
        } else if (context.alphabets.serve(way.route)) {
            writeWay(flow, way);
        }
    }

    private void writeExits(Flow flow) {
        Course course = flow.course;
        course.forwardId = context.stationIds.of(flow.destination(Direction.FORWARD));
        course.reverseId = context.stationIds.of(flow.destination(Direction.REVERSE));
        for (int priority : priorities) {
            if (ruleBook.isFree(flow.ends.tuple(), Rule.Role.EXIT, priority)) {
                course.exits = await(flow, Legs.exits(flow, priority));
                course.exits.mayServeUnknown = true;
                return;
            }
        }
        makeRoom(flow, Rule.Role.EXIT);
    }

    private void writeWay(Flow flow, Course.Way way) {
        if (way.relays != null) {
            way.entries = await(flow, new Legs(context.alphabets, flow, way.relays.priority).entries);
            return;
        }
        Course.Way current = flow.course.current;
        for (int priority : priorities) {
            if ((current == null || current.entries.priority != priority)
                    && ruleBook.isFree(flow.ends.tuple(), Rule.Role.ENTRY, priority)) {
                Legs legs = new Legs(context.alphabets, flow, priority);
                if (legs.relays.isEmpty()) {
                    way.entries = way.abrupt && current != null
                            ? ruleBook.replace(current.entries, legs.entries) : ruleBook.install(flow, legs.entries);
                    flow.course.awaited = way.entries;
                    return;
                } else if (ruleBook.isFree(flow.ends.tuple(), Rule.Role.RELAY, priority)) {
                    way.relays = await(flow, legs.relays);
                    return;
                }
            }
        }
        makeRoom(flow, Rule.Role.ENTRY);
        makeRoom(flow, Rule.Role.RELAY);
        if (ruleBook.hasStuckWay(flow.ends.tuple())) {
            // Only its own priority is to be had, so the plain route carries it in between.
            leave(flow);
        }
    }

    /** An earlier engine that died in a move has left both priorities taken. The lower carries nothing. */
    private void makeRoom(Flow flow, Rule.Role role) {
        ruleBook.inherited(flow.ends.tuple()).stream().filter(old -> old.role() == role && old.priority() == Rule.LOW)
                .forEach(old -> ruleBook.drop(old, false));
    }

    private RuleSet await(Flow flow, List<Rule> rules) {
        flow.course.awaited = ruleBook.install(flow, rules);
        return flow.course.awaited;
    }

    /** Sends a frame of our own from the flow's first switch, behind what the flow has sent. */
    void send(Flow flow, Direction direction, Frame frame) {
        if (flow.course.isComplete()) {
            Rule entry = Legs.entry(context.alphabets, flow, direction);
            context.send(entry.outPort(), entry.label().map(label -> label.onto(frame)).orElse(frame.bytes()));
        } else {
            Route route = flow.route.toward(direction);
            plain.forward(route.source(), route.target(), frame);
        }
    }
}
