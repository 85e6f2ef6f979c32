package org.scmptcp.app;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.onosproject.net.Host;
import org.onosproject.net.HostId;
import org.onosproject.net.host.HostListener;
import org.onosproject.net.host.HostService;
import org.scmptcp.engine.topology.Port;

/**
 * Remembers where the hosts are. A restarted ONOS has forgotten that, and learns of a host only from a packet that
 * reaches it, which one with pinned flows may not send for a long time.
 *
 * <p>A record is the format's number, the switch, the port and a list of addresses, as {@link java.io.DataOutput}
 * writes. The list is not read, and is written empty.
 */
final class HostRecords {
    private static final String PREFIX = "host/";
    private static final int FORMAT = 1;
    /** Anyone can make up hosts, and those that came first keep their places. */
    static final int MAX_PER_PORT = 1024;
    private static final int MAX_HOSTS = 100_000;

    private final Records records;
    private final HostService hosts;
    private final EngineLoop loop;
    private final HostListener listener = event -> record(event.subject().id());
    private final Map<HostId, Port> recorded = new HashMap<>();
    private final Multiset<Port> perPort = HashMultiset.create();
    /** Those that the engine knows from their records alone. */
    private final Set<HostId> recalled = new HashSet<>();

    HostRecords(Records records, HostService hosts, EngineLoop loop) {
        this.records = records;
        this.hosts = hosts;
        this.loop = loop;
    }

    /** Tells the engine of the hosts that ONOS does not know, and tells whether there was any record at all. */
    synchronized boolean start() {
        records.read(PREFIX, (name, bytes) -> recall(HostId.hostId(name), bytes));
        boolean any = !recorded.isEmpty();
        hosts.addListener(listener);
        hosts.getHosts().forEach(host -> record(host.id()));
        return any;
    }

    synchronized boolean has(HostId id) {
        return recorded.containsKey(id);
    }

    void stop() {
        hosts.removeListener(listener);
    }

    synchronized boolean hasUnseen() {
        return !recalled.isEmpty();
    }

    /** Forgets the hosts that ONOS has not seen once their ports are down, as ONOS does with its own. */
    synchronized void forgetUnplugged(Set<Port> hostPorts) {
        for (HostId id : List.copyOf(Sets.filter(recalled, id -> !hostPorts.contains(recorded.get(id))))) {
            record(id);
            loop.post((engine, nowMs) ->
                    hosts.getHost(id) == null ? engine.stationGone(nowMs, Translation.station(id)) : List.of());
        }
    }

    private void recall(HostId id, byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        Records.readFormat(in, FORMAT);
        Port port = Port.of(in.readUTF(), in.readLong());
        if (takePlace(id, port) && hosts.getHost(id) == null) {
            recalled.add(id);
            loop.post((engine, nowMs) -> hosts.getHost(id) == null
                    ? engine.stationSeen(nowMs, Translation.station(id), port) : List.of());
        }
    }

    private boolean takePlace(HostId id, Port port) {
        boolean room = recorded.size() < MAX_HOSTS && perPort.count(port) < MAX_PER_PORT;
        if (room) {
            recorded.put(id, port);
            perPort.add(port);
        }
        return room;
    }

    private synchronized void record(HostId id) {
        recalled.remove(id);
        Host host = hosts.getHost(id);
        Optional.ofNullable(recorded.remove(id)).ifPresent(perPort::remove);
        if (host == null || host.locations().isEmpty() || !takePlace(id, Translation.port(host.location()))) {
            records.remove(PREFIX + id);
            return;
        }
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeByte(FORMAT);
        out.writeUTF(host.location().deviceId().toString());
        out.writeLong(host.location().port().toLong());
        out.writeByte(0);
        records.put(PREFIX + id, out.toByteArray());
    }
}
