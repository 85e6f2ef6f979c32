package org.scmptcp.engine.topology;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.wire.Address;

/** Where the stations are attached. It mirrors the controller's host table, up to {@value #LIMIT} entries. */
public final class Stations {
    public static final int LIMIT = 100_000;

    private final Map<Station, Port> locations = new LinkedHashMap<>();
    private final SetMultimap<Station, Address> addresses = HashMultimap.create();
    private final SetMultimap<Address, Station> holders = HashMultimap.create();

    /** Records a station, and tells whether there was room for it. */
    public boolean put(Station station, Port port, Set<Address> held) {
        if (locations.size() >= LIMIT && !locations.containsKey(station)) {
            return false;
        }
        locations.put(station, port);
        addresses.replaceValues(station, held).forEach(address -> holders.remove(address, station));
        held.forEach(address -> holders.put(address, station));
        return true;
    }

    public void remove(Station station) {
        locations.remove(station);
        addresses.removeAll(station).forEach(address -> holders.remove(address, station));
    }

    public Optional<Port> locate(Station station) {
        return Optional.ofNullable(locations.get(station));
    }

    public List<Station> holders(Address address, int vlan) {
        return holders.get(address).stream().filter(station -> station.vlan() == vlan).collect(toList());
    }

    public Set<Station> all() {
        return Collections.unmodifiableSet(locations.keySet());
    }
}
