package org.scmptcp.engine.pipeline;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableBiMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.HostKey;

/**
 * The short ids by which labels name hosts, each within its VLAN. An id follows from the address unless that one is
 * taken. A later engine is told of those that do not, since frames would go to the wrong host while two changed places.
 */
public final class HostIds {
    /** The id of a host for which there is none. */
    public static final int NONE = 0;
    /** An earlier engine's rules are long gone by then. */
    static final long INHERITED_MS = 600_000;

    private final Map<Integer, BiMap<Long, Integer>> byVlan = new HashMap<>();
    /** These are kept for their hosts. */
    private final Map<Integer, BiMap<Long, Integer>> inherited = new HashMap<>();
    private long inheritedAtMs;

    public void inherit(long nowMs, Map<HostKey, Integer> earlier) {
        inheritedAtMs = nowMs;
        earlier.forEach((host, id) ->
                inherited.computeIfAbsent(host.vlan(), vlan -> HashBiMap.create()).forcePut(host.mac(), id));
    }

    /** Stops keeping the inherited ids once their time is up, and returns the hosts that have not come for them. */
    List<HostKey> expire(long nowMs) {
        List<HostKey> absent = new ArrayList<>();
        if (nowMs - inheritedAtMs >= INHERITED_MS) {
            inherited.forEach((vlan, ids) -> ids.keySet().stream().map(mac -> HostKey.of(mac, vlan))
                    .filter(host -> of(host) == NONE).forEach(absent::add));
            inherited.clear();
        }
        return absent;
    }

    public int of(HostKey host) {
        BiMap<Long, Integer> ids = byVlan.get(host.vlan());
        return ids == null ? NONE : ids.getOrDefault(host.mac(), NONE);
    }

    /** Gives the host's id, which is a new one if it had none and its VLAN has any left. */
    int take(HostKey host) {
        if (host.vlan() == Label.NO_VLAN || of(host) != NONE) {
            return of(host);
        }
        BiMap<Long, Integer> ids = byVlan.computeIfAbsent(host.vlan(), vlan -> HashBiMap.create());
        BiMap<Long, Integer> kept = inherited.getOrDefault(host.vlan(), ImmutableBiMap.of());
        int id = kept.getOrDefault(host.mac(), Label.usualHostId(host.mac()));
        for (int left = ids.size() < Label.MAX_HOST_ID ? Label.MAX_HOST_ID : 0; left > 0; left--) {
            if (!ids.containsValue(id) && kept.inverse().getOrDefault(id, host.mac()) == host.mac()) {
                ids.put(host.mac(), id);
                return id;
            }
            id = 1 + id % Label.MAX_HOST_ID;
        }
        return NONE;
    }

    void release(HostKey host) {
        byVlan.computeIfPresent(host.vlan(), (vlan, ids) -> {
            ids.remove(host.mac());
            return ids.isEmpty() ? null : ids;
        });
    }

    /** The MAC address of a label's host. */
    Optional<Long> macOf(Label label) {
        return Optional.ofNullable(byVlan.get(label.vlan())).map(ids -> ids.inverse().get(label.hostId()));
    }
}
