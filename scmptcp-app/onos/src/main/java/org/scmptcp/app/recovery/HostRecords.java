package org.scmptcp.app.recovery;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.onosproject.net.HostId;
import org.onosproject.net.host.HostService;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.RecordTable;
import org.scmptcp.app.store.Records;
import org.scmptcp.engine.topology.Port;

/**
 * Remembers where the hosts are. A restarted ONOS has forgotten that, and learns of a host only from a packet that
 * reaches it, which one with running connections may not send for a long time.
 *
 * <p>A record is the switch, the port, and the length of a list of addresses that only release 0.1.0 fills or reads.
 */
public final class HostRecords {
    /** Anyone can make up hosts, and those that came first keep their places. */
    static final int MAX_PER_PORT = 1024;

    private static final int MAX_HOSTS = 100_000;

    private final HostService hosts;
    private final EngineLoop loop;
    private final RecordTable<HostId, Port> recorded;
    private final Multiset<Port> perPort;
    /** Those that the engine knows from their records alone. */
    private final Set<HostId> recalled = new HashSet<>();

    public HostRecords(Records records, HostService hosts, EngineLoop loop) {
        this.hosts = hosts;
        this.loop = loop;
        recorded = new RecordTable<>(records, "host/", MAX_HOSTS, HostId::hostId,
                in -> Port.of(in.readUTF(), in.readLong()), (port, out) -> {
                    out.writeUTF(port.switchId());
                    out.writeLong(port.number());
                    out.writeByte(0);
                });
        perPort = HashMultiset.create(recorded.asMap().values());
    }

    /** Tells the engine of the hosts that ONOS does not know, and tells whether there was any record at all. */
    public synchronized boolean start(Lifetime lifetime) {
        Maps.filterKeys(recorded.asMap(), id -> hosts.getHost(id) == null).forEach((id, port) -> {
            recalled.add(id);
            postUnlessKnown(id, (engine, nowMs) -> engine.hostSeen(nowMs, Translation.hostKey(id), port));
        });
        boolean any = !recorded.asMap().isEmpty();
        lifetime.listen(hosts, event -> record(event.subject().id()));
        hosts.getHosts().forEach(host -> record(host.id()));
        return any;
    }

    public synchronized boolean has(HostId id) {
        return recorded.asMap().containsKey(id);
    }

    synchronized boolean hasUnseen() {
        return !recalled.isEmpty();
    }

    /** Forgets the hosts that ONOS has not seen once their ports are down, as ONOS does with its own. */
    synchronized void forgetUnplugged(Set<Port> hostPorts) {
        for (HostId id : List.copyOf(Sets.filter(recalled, id -> !hostPorts.contains(recorded.asMap().get(id))))) {
            record(id);
            postUnlessKnown(id, (engine, nowMs) -> engine.hostGone(nowMs, Translation.hostKey(id)));
        }
    }

    private void postUnlessKnown(HostId id, EngineLoop.Event event) {
        loop.post((engine, nowMs) -> hosts.getHost(id) == null ? event.handle(engine, nowMs) : List.of());
    }

    private synchronized void record(HostId id) {
        recalled.remove(id);
        Optional.ofNullable(recorded.asMap().get(id)).ifPresent(perPort::remove);
        Optional.ofNullable(hosts.getHost(id)).filter(host -> !host.locations().isEmpty())
                .map(host -> Translation.port(host.location())).filter(port -> perPort.count(port) < MAX_PER_PORT)
                .ifPresentOrElse(port -> recorded.put(id, port), () -> recorded.remove(id));
        Optional.ofNullable(recorded.asMap().get(id)).ifPresent(perPort::add);
    }
}
