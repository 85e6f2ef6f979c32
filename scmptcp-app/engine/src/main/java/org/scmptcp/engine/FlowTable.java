package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Index;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/**
 * This node's flows, by tuple, by link, by host port and by station. The setting {@code maxFlows} bounds their number.
 * Every list that it gives is a copy, so flows may be changed and removed while it is read.
 */
final class FlowTable {
    /** A tuple has one flow for each time that it crosses the network. */
    static final int MAX_PER_TUPLE = 4;

    final Holdings holdings = new Holdings();

    /** Null where a flow has left, until the next one takes its slot. */
    private final List<Flow> bySlot = new ArrayList<>();
    private final Deque<Integer> freeSlots = new ArrayDeque<>();
    private final Index<Tuple, Flow> byTuple = new Index<>();
    /** By link, host port or station. */
    private final Map<Object, Slots> byPlace = new HashMap<>();
    private long visits;

    void add(Flow flow) {
        if (freeSlots.isEmpty()) {
            freeSlots.push(bySlot.size());
            bySlot.add(null);
        }
        flow.slot = freeSlots.pop();
        bySlot.set(flow.slot, flow);
        byTuple.put(flow.ends.tuple().canonical(), flow);
        index(flow);
    }

    void remove(Flow flow) {
        if (contains(flow)) {
            unindex(flow);
            byTuple.remove(flow.ends.tuple().canonical(), flow);
            bySlot.set(flow.slot, null);
            freeSlots.push(flow.slot);
            flow.slot = Flow.NO_SLOT;
        }
    }

    boolean contains(Flow flow) {
        return flow.slot != Flow.NO_SLOT;
    }

    /** The only way to change the route of a flow that is in the table. */
    void setRoute(Flow flow, Route route) {
        unindex(flow);
        flow.route = route;
        index(flow);
    }

    /** Replies need not go to the address that the SYN came from, so each direction's are learned. */
    void learnAddresses(Flow flow, Direction direction, Frame frame) {
        unindex(flow);
        flow.setAddresses(direction, frame);
        index(flow);
    }

    /** The flows whose route uses the link, in either direction. A flow that is moving has its new route. */
    List<Flow> on(Link link) {
        return in(link.canonical());
    }

    int countOn(Link link) {
        return Optional.ofNullable(byPlace.get(link.canonical())).map(Slots::size).orElse(0);
    }

    int countOf(Station station) {
        return Optional.ofNullable(byPlace.get(station)).map(Slots::size).orElse(0);
    }

    /** The flows whose route begins or ends at the host port. */
    List<Flow> at(Port hostPort) {
        return in(hostPort);
    }

    /** The flows that begin or end at the station. */
    List<Flow> of(Station station) {
        return in(station);
    }

    List<Flow> withTuple(Tuple tuple) {
        return visited(byTuple.get(tuple.canonical()));
    }

    /** The flow that a segment is on, given where its destination is, if that is known. */
    Optional<Flow> carrying(Segment segment, Port inPort, Optional<Port> outPort) {
        return withTuple(segment.tuple()).stream()
                .filter(flow -> flow.ends.directionOf(segment, inPort, outPort, flow.route).isPresent()).findFirst();
    }

    Optional<Flow> get(Ends ends) {
        for (Flow flow : withTuple(ends.tuple())) {
            if (flow.ends.equals(ends)) {
                return Optional.of(flow);
            }
        }
        return Optional.empty();
    }

    /** The flows of the connection's live subflows, oldest first. */
    List<Flow> live(Connection connection) {
        List<Flow> live = new ArrayList<>();
        for (Subflow subflow : connection.subflows()) {
            get(subflow.ends()).filter(flow -> subflow.isLive()).ifPresent(live::add);
        }
        return live;
    }

    /** Tells whether the connection is known to work without the given subflow, for as long as that would last. */
    boolean hasWorkingSubflow(Connection connection, Ends without, Context context) {
        long nowMs = context.nowMs();
        long neededUntilMs = context.schedule.accessEndMs(without);
        return connection.subflows().stream()
                .filter(subflow -> subflow.state() == SubflowInfo.State.ACTIVE && !subflow.ends().equals(without))
                .filter(subflow -> context.schedule.accessEndMs(subflow.ends()) >= neededUntilMs)
                .flatMap(subflow -> get(subflow.ends()).stream()).anyMatch(flow -> flow.activity.isWorking(nowMs));
    }

    /** Takes time in proportion to all flows. What recurs goes by a {@link Round} instead. */
    List<Flow> all() {
        return new Round().next(Integer.MAX_VALUE);
    }

    Round round() {
        return new Round();
    }

    int size() {
        return bySlot.size() - freeSlots.size();
    }

    /** How many flows have been handed out, in all. It measures the engine's work without a clock. */
    long visits() {
        return visits;
    }

    private List<Flow> in(Object place) {
        Slots slots = byPlace.get(place);
        return slots == null ? List.of() : visited(slots.stream().mapToObj(bySlot::get).collect(toList()));
    }

    private List<Flow> visited(List<Flow> flows) {
        visits += flows.size();
        return flows;
    }

    private void index(Flow flow) {
        if (contains(flow)) {
            holdings.add(flow);
        }
        forEachPlace(flow, place -> byPlace.computeIfAbsent(place, key -> new Slots()).add(flow.slot));
    }

    private void unindex(Flow flow) {
        if (contains(flow)) {
            holdings.remove(flow);
        }
        forEachPlace(flow, place -> byPlace.computeIfPresent(place, (key, slots) -> {
            slots.remove(flow.slot);
            return slots.isEmpty() ? null : slots;
        }));
    }

    private void forEachPlace(Flow flow, Consumer<Object> action) {
        if (contains(flow)) {
            flow.route.links().forEach(link -> action.accept(link.canonical()));
            action.accept(flow.route.source());
            action.accept(flow.route.target());
            for (Direction direction : Direction.values()) {
                action.accept(flow.destination(direction));
            }
        }
    }

    /** One walk through the table, in slices. It meets, once, every flow that is there from its start to its end. */
    final class Round {
        private int slot;

        boolean isOver() {
            return slot >= bySlot.size();
        }

        List<Flow> next(int most) {
            List<Flow> slice = new ArrayList<>();
            for (; !isOver() && slice.size() < most; slot++) {
                if (bySlot.get(slot) != null) {
                    slice.add(bySlot.get(slot));
                }
            }
            return visited(slice);
        }
    }
}
