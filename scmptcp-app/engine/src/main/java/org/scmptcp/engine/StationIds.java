package org.scmptcp.engine;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.hash.Hashing;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.Station;

/**
 * The short ids by which labels name stations, each within its VLAN. An id follows from the address unless that one is
 * taken, so a later engine gives nearly all stations the ids that they had.
 */
final class StationIds {
    /** The id of a station for which there is none. */
    static final int NONE = 0;

    private final Map<Integer, BiMap<Long, Integer>> byVlan = new HashMap<>();

    int of(Station station) {
        BiMap<Long, Integer> ids = byVlan.get(station.vlan());
        return ids == null ? NONE : ids.getOrDefault(station.mac(), NONE);
    }

    /** Gives the station's id, which is a new one if it had none and its VLAN has any left. */
    int take(Station station) {
        if (station.vlan() == Label.NO_VLAN) {
            return NONE;
        }
        BiMap<Long, Integer> ids = byVlan.computeIfAbsent(station.vlan(), vlan -> HashBiMap.create());
        if (!ids.containsKey(station.mac()) && ids.size() < Label.MAX_STATION_ID) {
            int id = 1 + Math.floorMod(Hashing.murmur3_32().hashLong(station.mac()).asInt(), Label.MAX_STATION_ID);
            while (ids.containsValue(id)) {
                id = 1 + id % Label.MAX_STATION_ID;
            }
            ids.put(station.mac(), id);
        }
        return of(station);
    }

    void release(Station station) {
        byVlan.computeIfPresent(station.vlan(), (vlan, ids) -> {
            ids.remove(station.mac());
            return ids.isEmpty() ? null : ids;
        });
    }

    /** The MAC address of a label's station. */
    Optional<Long> macOf(Label label) {
        return Optional.ofNullable(byVlan.get(label.vlan())).map(ids -> ids.inverse().get(label.stationId()));
    }
}
