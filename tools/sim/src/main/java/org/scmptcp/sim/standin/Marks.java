package org.scmptcp.sim.standin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One switch's connection tracking. When it is full, the connection that was marked first is forgotten. */
final class Marks {
    private static final int MAX_CONNECTIONS = 65_536;

    private final Map<List<Long>, Long> marks = new LinkedHashMap<>();

    void keep(Packet packet) {
        marks.put(connection(packet), packet.get(Packet.CT_MARK));
        if (marks.size() > MAX_CONNECTIONS) {
            marks.remove(marks.keySet().iterator().next());
        }
    }

    void recall(Packet packet) {
        packet.set(Packet.CT_MARK, marks.getOrDefault(connection(packet), 0L));
    }

    private static List<Long> connection(Packet packet) {
        long src = packet.get(Packet.IPV4_SRC) << Character.SIZE | packet.get(Packet.TCP_SRC);
        long dst = packet.get(Packet.IPV4_DST) << Character.SIZE | packet.get(Packet.TCP_DST);
        return List.of(Math.min(src, dst), Math.max(src, dst));
    }
}
