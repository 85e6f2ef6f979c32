package org.scmptcp.app.label;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.onosproject.net.HostId;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.RecordTable;
import org.scmptcp.app.store.Records;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.topology.HostKey;

/**
 * Remembers what labels mean: how they name each switch's ports, and the few ids of hosts that do not follow from
 * their addresses. The switches go on forwarding while engines change, so a later engine must mean the same.
 */
public final class LabelRecords {
    private static final int MAX_SWITCHES = 65_536;

    private final RecordTable<String, Alphabet> alphabets;
    private final RecordTable<HostId, Integer> hostIds;

    public LabelRecords(Records records) {
        alphabets = new RecordTable<>(
                records, "alphabet/", MAX_SWITCHES, id -> id, LabelRecords::readAlphabet, LabelRecords::writeAlphabet);
        hostIds = new RecordTable<>(records, "stationId/", Network.MAX_HOSTS, HostId::hostId,
                LabelRecords::readHostId, (id, out) -> out.writeShort(id));
    }

    /** By switch. One whose record cannot be read gets a new alphabet. */
    public synchronized Map<String, Alphabet> alphabets() {
        return Map.copyOf(alphabets.asMap());
    }

    public synchronized Map<HostKey, Integer> hostIds() {
        return hostIds.asMap().entrySet().stream()
                .collect(toMap(entry -> Translation.hostKey(entry.getKey()), Map.Entry::getValue));
    }

    public synchronized void put(String switchId, Alphabet alphabet) {
        alphabets.put(switchId, alphabet);
    }

    /** For a switch that may have lost its rules. Its ports keep their places. */
    public synchronized void unlink(String switchId) {
        Optional.ofNullable(alphabets.asMap().get(switchId))
                .ifPresent(old -> put(switchId, Alphabet.of(old.ports(), Set.of())));
    }

    public synchronized void forget(String switchId) {
        alphabets.remove(switchId);
    }

    /** Takes the rules that a host is given. */
    public synchronized void follow(HostKey hostKey, List<PlainRule> rules) {
        HostId host = Translation.host(hostKey);
        PlainRule.unusualId(hostKey, rules)
                .ifPresentOrElse(id -> hostIds.put(host, id), () -> hostIds.remove(host));
    }

    private static int readHostId(DataInput in) throws IOException {
        int id = in.readShort();
        checkArgument(id > 0 && id <= Label.MAX_HOST_ID, "it has the id %s", id);
        return id;
    }

    private static void writeAlphabet(Alphabet alphabet, DataOutput out) throws IOException {
        out.writeShort(alphabet.ports().size());
        for (long port : alphabet.ports()) {
            out.writeLong(port);
            out.writeBoolean(alphabet.links().contains(port));
        }
    }

    private static Alphabet readAlphabet(DataInput in) throws IOException {
        Map<Long, Boolean> ports = new LinkedHashMap<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            checkArgument(ports.put(in.readLong(), in.readBoolean()) == null && ports.size() <= Alphabet.MAX_PORTS,
                    "it names a port twice, or more than %s", Alphabet.MAX_PORTS);
        }
        return Alphabet.of(List.copyOf(ports.keySet()), Maps.filterValues(ports, isLink -> isLink).keySet());
    }
}
