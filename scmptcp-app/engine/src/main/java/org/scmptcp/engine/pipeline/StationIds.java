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
import org.scmptcp.engine.topology.Station;

/**
 * The short ids by which labels name stations, each within its VLAN. An id follows from the address unless that one is
 * taken. A later engine is told of those that do not, since frames would go to the wrong host while two changed places.
 */
public final class StationIds {
    /** The id of a station for which there is none. */
    public static final int NONE = 0;
    /** An earlier engine's rules are long gone by then. */
    static final long INHERITED_MS = 600_000;

    private final Map<Integer, BiMap<Long, Integer>> byVlan = new HashMap<>();
    /** These are kept for their stations. */
    private final Map<Integer, BiMap<Long, Integer>> inherited = new HashMap<>();
    private long inheritedAtMs;

    public void inherit(long nowMs, Map<Station, Integer> earlier) {
        inheritedAtMs = nowMs;
        earlier.forEach((station, id) ->
                inherited.computeIfAbsent(station.vlan(), vlan -> HashBiMap.create()).forcePut(station.mac(), id));
    }

    /** Stops keeping the inherited ids once their time is up, and returns the stations that have not come for them. */
    List<Station> expire(long nowMs) {
        List<Station> absent = new ArrayList<>();
        if (nowMs - inheritedAtMs >= INHERITED_MS) {
            inherited.forEach((vlan, ids) -> ids.keySet().stream().map(mac -> Station.of(mac, vlan))
                    .filter(station -> of(station) == NONE).forEach(absent::add));
            inherited.clear();
        }
        return absent;
    }

    public int of(Station station) {
        BiMap<Long, Integer> ids = byVlan.get(station.vlan());
        return ids == null ? NONE : ids.getOrDefault(station.mac(), NONE);
    }

    /** Gives the station's id, which is a new one if it had none and its VLAN has any left. */
    int take(Station station) {
        if (station.vlan() == Label.NO_VLAN || of(station) != NONE) {
            return of(station);
        }
        BiMap<Long, Integer> ids = byVlan.computeIfAbsent(station.vlan(), vlan -> HashBiMap.create());
        BiMap<Long, Integer> kept = inherited.getOrDefault(station.vlan(), ImmutableBiMap.of());
        int id = kept.getOrDefault(station.mac(), Label.usualStationId(station.mac()));
        for (int left = ids.size() < Label.MAX_STATION_ID ? Label.MAX_STATION_ID : 0; left > 0; left--) {
            if (!ids.containsValue(id) && kept.inverse().getOrDefault(id, station.mac()) == station.mac()) {
                ids.put(station.mac(), id);
                return id;
            }
            id = 1 + id % Label.MAX_STATION_ID;
        }
        return NONE;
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
