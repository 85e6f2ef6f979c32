package org.scmptcp.app.relay;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.ApplicationId;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.packet.DefaultOutboundPacket;
import org.onosproject.net.packet.PacketService;
import org.onosproject.store.cluster.messaging.ClusterCommunicationService;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.app.cluster.LeaderElection;
import org.scmptcp.app.cluster.PeerSync;
import org.scmptcp.app.cluster.Rpc;
import org.scmptcp.app.install.RuleCount;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.runtime.BatchQueue;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;

/**
 * Brings to the leader what only a switch's master gets, which is packets, rules' counters and foreign rules, and
 * sFlow. ONOS itself gives every node the topology, the hosts and the ports' counters, and tells an intent's submitter
 * of its fate. Each kind keeps its order, and has a queue of its own, so that none crowds out or holds up another.
 */
public final class Relay {
    /** Of each queue. */
    private static final int MAX_BYTES = 16 << 20;
    private static final int BATCH_BYTES = 256 << 10;
    /** What an item is taken to need beside its payload. */
    private static final int ITEM_BYTES = 64;
    /** One for each kind that goes to the leader, and the rest for the leader's packets to other nodes. */
    private static final int THREADS = 8;

    private final PacketService packetService;
    private final MastershipService mastership;
    private final LeaderElection election;
    private final PeerSync peers;
    private final Supplier<Optional<Uplink>> localLeader;
    private final Rpc<Uplink> leaders;
    private final Rpc<Downlink> masters;
    private final Worker threads;
    private final BatchQueue<Packet> packets;
    private final BatchQueue<RuleCount> counters;
    private final BatchQueue<Uplink.Datagram> datagrams;
    private final BatchQueue<Uplink.SwitchFilters> filters;
    private final BatchQueue<Uplink.ProbeArrival> probes;
    private final Map<NodeId, BatchQueue<Downlink.PacketOut>> toMasters = new ConcurrentHashMap<>();
    private final AtomicLong relayed = new AtomicLong();
    private final AtomicLong unsteered = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private final AtomicBoolean filtersLost = new AtomicBoolean();
    private Optional<NodeId> toldOfFilters = Optional.empty();

    /** @param localLeader is there while this node leads */
    public Relay(PacketService packetService, MastershipService mastership, ClusterCommunicationService messages,
            LeaderElection election, PeerSync peers, Supplier<Optional<Uplink>> localLeader, FaultLog faults) {
        this.packetService = packetService;
        this.mastership = mastership;
        this.election = election;
        this.peers = peers;
        this.localLeader = localLeader;
        leaders = new Rpc<>(Uplink.class, false, messages, faults);
        masters = new Rpc<>(Downlink.class, false, messages, faults);
        threads = new Worker("relay", THREADS, faults);
        packets = newQueue(packet -> packet.frame().length, this::passOnPackets);
        counters = newQueue(count -> 0, batch -> passOn(batch, Uplink::counters));
        datagrams = newQueue(datagram -> datagram.payload().length, batch -> passOn(batch, Uplink::sflow));
        probes = newQueue(arrival -> 0, batch -> passOn(batch, Uplink::probes));
        filters = newQueue(each -> each.filters().size() * ITEM_BYTES,
                batch -> filtersLost.compareAndSet(false, !toLeader(batch, Uplink::filters)));
    }

    public void start(Lifetime lifetime, FlowRuleService flowRules, ApplicationId appId) {
        lifetime.onStop(threads::stop);
        leaders.serve(lifetime, this::requireLocalLeader);
        masters.serve(lifetime, () -> batch -> batch.forEach(each -> emit(each.port(), each.frame())));
        lifetime.listen(flowRules, event -> {
            // The leader's own installer hears of its own switches.
            if (peers.leader().isPresent() && event.subject().appId() == appId.id()
                    && SteeredRules.isSteered(event.subject())) {
                RuleCount.in(event).ifPresent(count -> offer(counters, count));
            }
        });
    }

    public NodeInfo info() {
        return NodeInfo.of(election.self().id(), NodeInfo.Role.FOLLOWER, relayed.get(), unsteered.get(), dropped.get());
    }

    /** Never blocks, since the caller is a switch's dispatcher thread. */
    public void packet(Packet packet) {
        localLeader.get().ifPresentOrElse(leader -> leader.packets(List.of(packet)), () -> offer(packets, packet));
    }

    public void probe(Port inPort, Probe probe) {
        offer(probes, new AutoValue_Uplink_ProbeArrival(inPort, probe));
    }

    public void datagram(Address source, byte[] payload) {
        offer(datagrams, new AutoValue_Uplink_Datagram(source, payload));
    }

    public void filters(String switchId, List<Filter> all) {
        filtersLost.compareAndSet(false, !filters.offer(new AutoValue_Uplink_SwitchFilters(switchId, all)));
    }

    /** Reports all filters again if some were lost, or the leader is another. It is for the thread that reads them. */
    public void repeatFilters(Supplier<Map<String, List<Filter>>> bySwitch) {
        Optional<NodeId> leader = peers.leader();
        if (filtersLost.getAndSet(false) || !leader.equals(toldOfFilters)) {
            toldOfFilters = leader;
            bySwitch.get().forEach(this::filters);
        }
    }

    /**
     * Sends a frame out of any switch. ONOS would pass it to the master too, but in any order, and a host drops a
     * command that a later one has overtaken.
     */
    public void send(Port port, byte[] frame) {
        NodeId master = election.isClustered() ? mastership.getMasterFor(Translation.device(port)) : null;
        if (election.isCandidate(master) && !master.equals(election.self())) {
            offer(toMasters.computeIfAbsent(master, this::toMaster), new AutoValue_Downlink_PacketOut(port, frame));
        } else {
            emit(port, frame);
        }
    }

    private BatchQueue<Downlink.PacketOut> toMaster(NodeId master) {
        Downlink downlink = masters.at(master, PeerSync.PATIENCE, () -> true);
        return newQueue(packet -> packet.frame().length, batch -> {
            try {
                downlink.emit(batch);
            } catch (IllegalStateException e) {
                dropped.addAndGet(batch.size());
            }
        });
    }

    private void emit(Port port, byte[] frame) {
        TrafficTreatment output = DefaultTrafficTreatment.builder().setOutput(Translation.number(port)).build();
        packetService.emit(new DefaultOutboundPacket(Translation.device(port), output, ByteBuffer.wrap(frame)));
    }

    private <T> BatchQueue<T> newQueue(ToIntFunction<T> payloadBytes, Consumer<List<T>> sender) {
        return new BatchQueue<>(
                threads, MAX_BYTES, BATCH_BYTES, item -> ITEM_BYTES + payloadBytes.applyAsInt(item), sender);
    }

    private <T> void offer(BatchQueue<T> queue, T item) {
        if (!queue.offer(item)) {
            dropped.incrementAndGet();
        }
    }

    private void passOnPackets(List<Packet> batch) {
        if (toLeader(batch, Uplink::packets)) {
            relayed.addAndGet(batch.size());
        } else {
            batch.forEach(each -> (each.kind() == Packet.Kind.COPY ? unsteered : dropped).incrementAndGet());
        }
    }

    private <T> void passOn(List<T> batch, BiConsumer<Uplink, List<T>> call) {
        if (!toLeader(batch, call)) {
            dropped.addAndGet(batch.size());
        }
    }

    /** Returns whether a leader took it. That may be this node by now. */
    private <T> boolean toLeader(List<T> batch, BiConsumer<Uplink, List<T>> call) {
        Optional<NodeId> leader = peers.leader();
        try {
            call.accept(leader.map(id -> leaders.at(id, PeerSync.PATIENCE, () -> leader.equals(peers.leader())))
                    .orElseGet(this::requireLocalLeader), batch);
            return true;
        } catch (IllegalStateException e) {
            leader.ifPresent(id -> peers.lost(id, e.getMessage()));
            return false;
        }
    }

    private Uplink requireLocalLeader() {
        return localLeader.get().orElseThrow(() -> new IllegalStateException("this node does not lead"));
    }
}
