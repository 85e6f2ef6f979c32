package org.scmptcp.app;

import com.google.common.collect.Maps;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.onlab.packet.IpAddress;
import org.onosproject.net.Host;
import org.onosproject.net.HostId;
import org.onosproject.net.host.HostListener;
import org.onosproject.net.host.HostService;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers where the hosts are. A restarted ONOS has forgotten that, and learns of a host only from a packet that
 * reaches it, which one with pinned flows may not send for a long time.
 *
 * <p>A record is the format's number, the switch, the port and the addresses, as {@link java.io.DataOutput} writes.
 */
final class HostRecords {
    private static final String PREFIX = "host/";
    private static final int FORMAT = 1;
    private static final int MAX_ADDRESSES = 16;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Records records;
    private final HostService hosts;
    private final EngineLoop loop;
    private final HostListener listener = event -> record(event.subject().id());
    /** Those that the engine knows from their records alone. */
    private final Set<HostId> recalled = ConcurrentHashMap.newKeySet();

    HostRecords(Records records, HostService hosts, EngineLoop loop) {
        this.records = records;
        this.hosts = hosts;
        this.loop = loop;
    }

    /** Tells the engine of the hosts that ONOS does not know, and tells whether there were any. */
    boolean start() {
        Maps.filterKeys(records.all(), key -> key.startsWith(PREFIX)).forEach((key, bytes) -> {
            try {
                recall(HostId.hostId(key.substring(PREFIX.length())), bytes);
            } catch (IOException | IllegalArgumentException e) {
                log.warn("The record {} cannot be read: {}", Setting.quote(key), e.toString());
            }
        });
        hosts.addListener(listener);
        hosts.getHosts().forEach(host -> record(host.id()));
        return !recalled.isEmpty();
    }

    void stop() {
        hosts.removeListener(listener);
    }

    /** Forgets the hosts that ONOS has still not seen. One that is there is found again like a new one. */
    void forgetUnseen() {
        for (HostId id : recalled) {
            record(id);
            loop.post((engine, nowMs) ->
                    hosts.getHost(id) == null ? engine.stationGone(nowMs, Translation.station(id)) : List.of());
        }
    }

    private void recall(HostId id, byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        int format = in.readUnsignedByte();
        if (format != FORMAT) {
            throw new IOException("it has format " + format + ", and this release reads " + FORMAT);
        }
        Port port = Port.of(in.readUTF(), in.readLong());
        Set<Address> addresses = new HashSet<>();
        for (int left = in.readUnsignedByte(); left > 0; left--) {
            addresses.add(Address.of(IpAddress.valueOf(in.readUTF()).toOctets()));
        }
        if (hosts.getHost(id) == null) {
            recalled.add(id);
            loop.post((engine, nowMs) -> hosts.getHost(id) == null
                    ? engine.stationSeen(nowMs, Translation.station(id), port, addresses) : List.of());
        }
    }

    private synchronized void record(HostId id) {
        recalled.remove(id);
        Host host = hosts.getHost(id);
        if (host == null || host.locations().isEmpty()) {
            records.remove(PREFIX + id);
            return;
        }
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeByte(FORMAT);
        out.writeUTF(host.location().deviceId().toString());
        out.writeLong(host.location().port().toLong());
        out.writeByte(Math.min(host.ipAddresses().size(), MAX_ADDRESSES));
        host.ipAddresses().stream().limit(MAX_ADDRESSES).forEach(address -> out.writeUTF(address.toString()));
        records.put(PREFIX + id, out.toByteArray());
    }
}
