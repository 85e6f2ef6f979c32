package org.scmptcp.app;

import com.google.common.collect.Maps;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.label.Alphabet;

/**
 * Remembers how labels name each switch's ports. The switches go on forwarding while engines change, so a later engine
 * must write labels that mean the same.
 *
 * <p>A record is the format's number, the count of ports, and each one's number and whether it is a link, as
 * {@link java.io.DataOutput} writes them.
 */
final class AlphabetRecords {
    private static final String PREFIX = "alphabet/";
    private static final int FORMAT = 1;
    private static final int MAX_SWITCHES = 65_536;

    private final Records records;
    private final Map<String, Alphabet> recorded = new HashMap<>();

    AlphabetRecords(Records records) {
        this.records = records;
    }

    /** By switch. One whose record cannot be read gets a new alphabet. */
    synchronized Map<String, Alphabet> recall() {
        records.read(PREFIX, (name, bytes) -> recorded.put(name, decode(bytes)));
        return Map.copyOf(recorded);
    }

    synchronized void put(String switchId, Alphabet alphabet) {
        Alphabet old = recorded.get(switchId);
        if (!alphabet.equals(old) && (old != null || recorded.size() < MAX_SWITCHES)) {
            recorded.put(switchId, alphabet);
            records.put(PREFIX + switchId, encode(alphabet));
        }
    }

    /** For a switch that may have lost its rules. Its ports keep their places. */
    synchronized void unlink(String switchId) {
        Optional.ofNullable(recorded.get(switchId)).ifPresent(old -> put(switchId, Alphabet.of(old.ports(), Set.of())));
    }

    synchronized void forget(String switchId) {
        recorded.remove(switchId);
        records.remove(PREFIX + switchId);
    }

    private static byte[] encode(Alphabet alphabet) {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeByte(FORMAT);
        out.writeShort(alphabet.ports().size());
        for (long port : alphabet.ports()) {
            out.writeLong(port);
            out.writeBoolean(alphabet.links().contains(port));
        }
        return out.toByteArray();
    }

    private static Alphabet decode(byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        Records.readFormat(in, FORMAT);
        Map<Long, Boolean> ports = new LinkedHashMap<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            if (ports.put(in.readLong(), in.readBoolean()) != null || ports.size() > Alphabet.MAX_PORTS) {
                throw new IOException("it names a port twice, or more than " + Alphabet.MAX_PORTS);
            }
        }
        return Alphabet.of(List.copyOf(ports.keySet()), Maps.filterValues(ports, isLink -> isLink).keySet());
    }
}
