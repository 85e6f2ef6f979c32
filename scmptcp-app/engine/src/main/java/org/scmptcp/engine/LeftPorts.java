package org.scmptcp.engine;

import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Frame;

/** The ports that stations have just moved away from. A packet still on its way from one must not get a route there. */
final class LeftPorts {
    /** For a copy in a queue or on the control channel, and then for as long as it may wait in the engine. */
    private static final long MEMORY_MS = 1000 + 2 * Completions.PATIENCE_MS;
    private static final int LIMIT = 4096;

    private final Recent<Map.Entry<Station, Port>, Boolean> left = new Recent<>(LIMIT);

    void moved(long nowMs, Station station, Optional<Port> from, Port to) {
        from.ifPresent(port -> left.put(nowMs, Map.entry(station, port), true));
        left.remove(Map.entry(station, to));
    }

    boolean isStale(Port inPort, Frame frame) {
        return left.get(Map.entry(Station.of(frame.srcMac(), frame.vlan()), inPort)).isPresent();
    }

    void expire(long nowMs) {
        left.expire(nowMs - MEMORY_MS);
    }
}
