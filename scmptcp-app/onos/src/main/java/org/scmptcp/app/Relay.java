package org.scmptcp.app;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.onosproject.cluster.NodeId;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRuleEvent;
import org.onosproject.net.flow.FlowRuleListener;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.packet.DefaultOutboundPacket;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.app.pipeline.FlowRules;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.sflow.Datagram;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;

/**
 * Brings to the leader what only a switch's master gets, which is packets, rules' counters and foreign rules, and
 * sFlow. ONOS itself gives every node the topology, the hosts and the ports' counters, and tells an intent's submitter
 * of its fate.
 */
final class Relay implements Traffic {
    /** One for each kind that goes to the leader, and the rest for the leader's packets to other nodes. */
    private static final int THREADS = 8;

    private final Member member;
    private final Onos onos;
    private final Remote<Traffic> nodes;
    private final Chores threads;
    /** Apart, so that no kind crowds out or holds up another. */
    private final Outbox<Taken> packets;
    private final Outbox<RuleCount> counters;
    private final Outbox<Datagram> datagrams;
    private final Outbox<Filtered> filters;
    private final Outbox<Probed> probes;
    private final Map<NodeId, Outbox<Carried>> toMasters = new ConcurrentHashMap<>();
    private final FlowRuleListener ruleListener = this::ruleEvent;
    private final AtomicLong relayed = new AtomicLong();
    private final AtomicLong unsteered = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private final AtomicBoolean filtersLost = new AtomicBoolean();
    private Optional<NodeId> toldOfFilters = Optional.empty();

    Relay(Member member) {
        this.member = member;
        onos = member.onos;
        nodes = new Remote<>(Traffic.class, false, onos.messages, member.faults);
        threads = new Chores("relay", THREADS, member.faults);
        packets = new Outbox<>(threads, packet -> packet.carried().frame().length, this::passOn);
        counters = new Outbox<>(threads, count -> 0, batch -> passOn(batch.size(), leader -> leader.counters(batch)));
        datagrams = new Outbox<>(threads, datagram -> datagram.payload().length,
                batch -> passOn(batch.size(), leader -> leader.sflow(batch)));
        filters = new Outbox<>(threads, each -> each.filters().size() * Outbox.ITEM_BYTES,
                batch -> filtersLost.compareAndSet(false, !toLeader(leader -> leader.filters(batch))));
        probes = new Outbox<>(threads, each -> 0, batch -> passOn(batch.size(), leader -> leader.probes(batch)));
    }

    void start() {
        nodes.serve(() -> this);
        onos.flowRules.addListener(ruleListener);
    }

    void stop() {
        onos.flowRules.removeListener(ruleListener);
        nodes.stop();
        threads.stop();
    }

    NodeInfo info() {
        return NodeInfo.of(member.id.id(), NodeInfo.Role.FOLLOWER, relayed.get(), unsteered.get(), dropped.get());
    }

    /** Never blocks, since the caller is a switch's dispatcher thread. */
    void packet(Packet packet) {
        Optional<Term> term = member.office.serving();
        if (term.isPresent()) {
            term.get().loop.postPacket(packet);
        } else {
            offer(packets, Taken.of(packet));
        }
    }

    void probed(Port inPort, Probe probe) {
        offer(probes, Probed.of(inPort, probe));
    }

    void filtered(String switchId, List<Filter> all) {
        filtersLost.compareAndSet(false, !filters.offer(Filtered.of(switchId, all)));
    }

    /** Reports all filters again if some were lost, or the leader is another. It is for the thread that reads them. */
    void repeatFilters(Supplier<Map<String, List<Filter>>> bySwitch) {
        Optional<NodeId> leader = member.liaison.leader();
        if (filtersLost.getAndSet(false) || !leader.equals(toldOfFilters)) {
            toldOfFilters = leader;
            bySwitch.get().forEach(this::filtered);
        }
    }

    void datagram(Address source, byte[] payload) {
        offer(datagrams, Datagram.of(source.bytes(), payload));
    }

    /**
     * Sends a frame out of any switch. ONOS would pass it to the master too, but in any order, and a host drops a
     * command that a later one has overtaken.
     */
    void send(Port port, byte[] frame) {
        NodeId master = member.election.isClustered() ? onos.mastership.getMasterFor(Translation.device(port)) : null;
        if (master == null || master.equals(member.id) || !member.election.candidates().contains(master)) {
            emit(port, frame);
        } else {
            offer(toMasters.computeIfAbsent(master, this::toMaster), Carried.of(port, frame));
        }
    }

    private Outbox<Carried> toMaster(NodeId master) {
        Traffic traffic = nodes.at(master, Liaison.PATIENCE, () -> true);
        return new Outbox<>(threads, packet -> packet.frame().length, batch -> {
            try {
                traffic.emit(batch);
            } catch (IllegalStateException e) {
                dropped.addAndGet(batch.size());
            }
        });
    }

    private void emit(Port port, byte[] frame) {
        TrafficTreatment output = DefaultTrafficTreatment.builder().setOutput(Translation.number(port)).build();
        onos.packets.emit(new DefaultOutboundPacket(Translation.device(port), output, ByteBuffer.wrap(frame)));
    }

    /** The leader's own installer hears of its own switches. */
    private void ruleEvent(FlowRuleEvent event) {
        if (member.liaison.leader().isPresent() && IntentInstaller.isReading(event)
                && event.subject().appId() == member.appId.id() && FlowRules.isSteered(event.subject())) {
            offer(counters, RuleCount.of((FlowEntry) event.subject()));
        }
    }

    private <T> void offer(Outbox<T> outbox, T item) {
        if (!outbox.offer(item)) {
            dropped.incrementAndGet();
        }
    }

    private void passOn(List<Taken> batch) {
        if (toLeader(leader -> leader.packets(batch))) {
            relayed.addAndGet(batch.size());
        } else {
            batch.forEach(each -> (each.kind() == Packet.Kind.COPY ? unsteered : dropped).incrementAndGet());
        }
    }

    private void passOn(int readings, Consumer<Traffic> call) {
        if (!toLeader(call)) {
            dropped.addAndGet(readings);
        }
    }

    /** Returns whether a leader took it. That may be this node by now. */
    private boolean toLeader(Consumer<Traffic> call) {
        Optional<NodeId> leader = member.liaison.leader();
        try {
            call.accept(leader.map(id -> nodes.at(id, Liaison.PATIENCE, () -> leader.equals(member.liaison.leader())))
                    .orElse(this));
            return true;
        } catch (IllegalStateException e) {
            leader.ifPresent(id -> member.liaison.lost(id, e.getMessage()));
            return false;
        }
    }

    @Override
    public void packets(List<Taken> batch) {
        EngineLoop loop = member.term().loop;
        batch.forEach(each -> loop.postPacket(each.packet()));
    }

    @Override
    public void emit(List<Carried> batch) {
        batch.forEach(each -> emit(each.port(), each.frame()));
    }

    @Override
    public void counters(List<RuleCount> batch) {
        batch.forEach(member.term().installer::counted);
    }

    @Override
    public void filters(List<Filtered> batch) {
        FilterKeeper keeper = member.term().filters;
        batch.forEach(each -> keeper.setRules(each.switchId(), each.filters()));
    }

    @Override
    public void probes(List<Probed> batch) {
        Term term = member.term();
        term.loop.postReading((engine, nowMs) -> {
            batch.forEach(each -> term.prober.heard(Port.of(each.switchId(), each.number()), each.probe(), nowMs));
            return List.of();
        });
    }

    @Override
    public void sflow(List<Datagram> batch) {
        member.term();
        batch.forEach(each -> member.sflow.take(Address.of(each.source()), each.payload(), each.payload().length));
    }
}
