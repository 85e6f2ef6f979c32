package org.scmptcp.app;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.network.Network;

/**
 * Remembers the few ids of stations that do not follow from their addresses, so that a later engine's labels lead to
 * the same hosts.
 *
 * <p>A record is the format's number, the MAC address in 8 bytes, and the VLAN and the id in 2 each.
 */
final class StationIdRecords {
    private static final String PREFIX = "station/";
    private static final byte FORMAT = 1;
    private static final int BYTES = 13;

    private final Records records;
    private final Map<Station, Integer> recorded = new HashMap<>();

    StationIdRecords(Records records) {
        this.records = records;
    }

    synchronized Map<Station, Integer> recall() {
        records.read(PREFIX, (name, bytes) -> {
            DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
            Records.readFormat(in, FORMAT);
            Station station = Station.of(in.readLong(), in.readShort());
            int id = in.readShort();
            checkArgument(id > 0 && id <= Label.MAX_STATION_ID, "it has the id %s", id);
            recorded.put(station, id);
        });
        return Map.copyOf(recorded);
    }

    /** Takes the rules that a station is given. */
    synchronized void follow(Station station, List<PlainRule> rules) {
        Optional<Integer> id = PlainRule.unusualId(station, rules);
        if (id.isEmpty()) {
            if (recorded.remove(station) != null) {
                records.remove(key(station));
            }
        } else if ((recorded.size() < Network.MAX_STATIONS || recorded.containsKey(station))
                && !id.get().equals(recorded.put(station, id.get()))) {
            records.put(key(station), ByteBuffer.allocate(BYTES).put(FORMAT).putLong(station.mac())
                    .putShort((short) station.vlan()).putShort(id.get().shortValue()).array());
        }
    }

    private static String key(Station station) {
        return PREFIX + Long.toHexString(station.mac()) + "/" + station.vlan();
    }
}
