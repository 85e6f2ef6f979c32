package org.scmptcp.engine.topology;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where the stations are attached. It mirrors the controller's host table, up to {@value #LIMIT} entries. */
public final class Stations {
    public static final int LIMIT = 100_000;

    private final Map<Station, Port> locations = new LinkedHashMap<>();

    /** Records a station, and tells whether there was room for it. */
    public boolean put(Station station, Port port) {
        if (locations.size() >= LIMIT && !locations.containsKey(station)) {
            return false;
        }
        locations.put(station, port);
        return true;
    }

    public void remove(Station station) {
        locations.remove(station);
    }

    public Optional<Port> locate(Station station) {
        return Optional.ofNullable(locations.get(station));
    }

    public Set<Station> all() {
        return Collections.unmodifiableSet(locations.keySet());
    }
}
