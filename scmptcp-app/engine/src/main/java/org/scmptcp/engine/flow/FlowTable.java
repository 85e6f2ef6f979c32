package org.scmptcp.engine.flow;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.Index;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/**
 * The steered flows, by tuple, by link, by host port and by host. The setting {@code maxFlows} bounds their number.
 * Every list that it gives is a copy, so flows may be changed and removed while it is read.
 */
public final class FlowTable {
    /** A tuple has one flow for each time that it crosses the network. */
    public static final int MAX_PER_TUPLE = 4;

    /** Null where a flow has left, until the next one takes its slot. */
    private final List<Flow> bySlot = new ArrayList<>();
    private final Deque<Integer> freeSlots = new ArrayDeque<>();
    private final Index<Tuple, Flow> byTuple = new Index<>();
    /** By link, host port or host. */
    private final Map<Object, SlotSet> byPlace = new HashMap<>();
    private final Multiset<Port> bySource = HashMultiset.create();
    private final Multiset<String> byEndSwitch = HashMultiset.create();
    private long visits;

    public void add(Flow flow) {
        if (freeSlots.isEmpty()) {
            freeSlots.push(bySlot.size());
            bySlot.add(null);
        }
        flow.slot = freeSlots.pop();
        bySlot.set(flow.slot, flow);
        byTuple.put(flow.ends.tuple().canonical(), flow);
        index(flow);
    }

    public void remove(Flow flow) {
        if (contains(flow)) {
            unindex(flow);
            byTuple.remove(flow.ends.tuple().canonical(), flow);
            bySlot.set(flow.slot, null);
            freeSlots.push(flow.slot);
            flow.slot = Flow.NO_SLOT;
        }
    }

    public boolean contains(Flow flow) {
        return flow.slot != Flow.NO_SLOT;
    }

    /** The flow need not be in the table yet. */
    public void setRoute(Flow flow, Route route, Placement placement) {
        unindex(flow);
        flow.route = route;
        flow.placement = placement;
        index(flow);
    }

    /** Replies need not go to the address that the SYN came from, so each direction's are learned. */
    public void learnAddresses(Flow flow, Direction direction, Frame frame) {
        unindex(flow);
        flow.setAddresses(direction, frame);
        index(flow);
    }

    /** The flows whose route uses the link, in either direction. A flow that is moving has its new route. */
    public List<Flow> on(Link link) {
        return in(link.canonical());
    }

    public int countOn(Link link) {
        return Optional.ofNullable(byPlace.get(link.canonical())).map(SlotSet::size).orElse(0);
    }

    /** How many were opened from a host port. */
    public int countFrom(Port source) {
        return bySource.count(source);
    }

    /** How many begin or end in a switch. */
    public int countAt(String switchId) {
        return byEndSwitch.count(switchId);
    }

    public int countOf(HostKey host) {
        return Optional.ofNullable(byPlace.get(host)).map(SlotSet::size).orElse(0);
    }

    /** The flows whose route begins or ends at the host port. */
    public List<Flow> at(Port hostPort) {
        return in(hostPort);
    }

    /** The flows that begin or end at the host. */
    public List<Flow> of(HostKey host) {
        return in(host);
    }

    public List<Flow> withTuple(Tuple tuple) {
        return visited(byTuple.get(tuple.canonical()));
    }

    /** The flow that a packet is on, given where its destination is, if that is known. */
    public Optional<Flow> carrying(FlowPacket packet, Port inPort, Optional<Port> outPort) {
        return withTuple(packet.tuple()).stream()
                .filter(flow -> flow.ends.directionOf(packet, inPort, outPort, flow.route).isPresent()).findFirst();
    }

    public Optional<Flow> get(Ends ends) {
        for (Flow flow : withTuple(ends.tuple())) {
            if (flow.ends.equals(ends)) {
                return Optional.of(flow);
            }
        }
        return Optional.empty();
    }

    /** The flows of the connection's live subflows, oldest first. */
    public List<Flow> live(Connection connection) {
        List<Flow> live = new ArrayList<>();
        for (Subflow subflow : connection.subflows()) {
            get(subflow.ends()).filter(flow -> subflow.isLive()).ifPresent(live::add);
        }
        return live;
    }

    /** Tells whether the connection is known to work without the given subflow, for as long as that would last. */
    public boolean hasWorkingSubflow(Connection connection, Ends without, PlanSchedule schedule, long nowMs) {
        long neededUntilMs = schedule.accessEndMs(without);
        return connection.subflows().stream()
                .filter(subflow -> subflow.state() == SubflowInfo.State.ACTIVE && !subflow.ends().equals(without))
                .filter(subflow -> schedule.accessEndMs(subflow.ends()) >= neededUntilMs)
                .flatMap(subflow -> get(subflow.ends()).stream()).anyMatch(flow -> flow.activity.isWorking(nowMs));
    }

    /** Takes time in proportion to all flows. What recurs goes by a {@link Round} instead. */
    public List<Flow> all() {
        return new Round().next(Integer.MAX_VALUE);
    }

    public Round round() {
        return new Round();
    }

    public int size() {
        return bySlot.size() - freeSlots.size();
    }

    /** How many flows have been handed out, in all. It measures the engine's work without a clock. */
    public long visits() {
        return visits;
    }

    private List<Flow> in(Object place) {
        SlotSet slots = byPlace.get(place);
        return slots == null ? List.of() : visited(slots.stream().mapToObj(bySlot::get).collect(toList()));
    }

    private List<Flow> visited(List<Flow> flows) {
        visits += flows.size();
        return flows;
    }

    private void index(Flow flow) {
        if (contains(flow)) {
            bySource.add(flow.route.source());
            byEndSwitch.addAll(flow.route.endSwitches());
        }
        forEachPlace(flow, place -> byPlace.computeIfAbsent(place, key -> new SlotSet()).add(flow.slot));
    }

    private void unindex(Flow flow) {
        if (contains(flow)) {
            bySource.remove(flow.route.source());
            flow.route.endSwitches().forEach(byEndSwitch::remove);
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
    public final class Round {
        private int slot;

        public boolean isOver() {
            return slot >= bySlot.size();
        }

        public List<Flow> next(int most) {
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
