package org.scmptcp.engine.settings;

import static java.util.stream.Collectors.toUnmodifiableList;

import java.util.List;
import java.util.Map;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TrafficMatch;
import org.scmptcp.api.TrafficMatch.Protocol;
import org.scmptcp.engine.wire.Tuple;

/** The operator's traffic classes, ready for matching. The first that matches wins. It never changes. */
public final class ClassList {
    public static final ClassList EMPTY = new ClassList(List.of());

    /** By IP's number. The last is IPv6's ICMP. */
    private static final Map<Integer, Protocol> PROTOCOLS =
            Map.of(Tuple.TCP, Protocol.TCP, Tuple.UDP, Protocol.UDP, 1, Protocol.ICMP, 58, Protocol.ICMP);

    private final List<TrafficClass> classes;
    /** Those of each class. */
    private final List<List<Prefix>> prefixes;

    public ClassList(List<TrafficClass> classes) {
        this.classes = List.copyOf(classes);
        prefixes = classes.stream()
                .map(each -> each.match().prefixes().stream().map(Prefix::parse).collect(toUnmodifiableList()))
                .collect(toUnmodifiableList());
    }

    public List<TrafficClass> all() {
        return classes;
    }

    /** The class of the traffic with a tuple, either way round. */
    public TrafficClass of(Tuple tuple, int dscp) {
        Protocol protocol = classes.isEmpty() ? null : PROTOCOLS.get(tuple.protocol());
        for (int i = 0; protocol != null && i < classes.size(); i++) {
            TrafficMatch match = classes.get(i).match();
            if (allows(match.protocols(), protocol) && allows(match.dscp(), dscp)
                    && hasPort(match.ports(), protocol, tuple) && hasAddress(prefixes.get(i), tuple)) {
                return classes.get(i);
            }
        }
        return TrafficClass.DEFAULT;
    }

    public static boolean isIcmp(Tuple tuple) {
        return PROTOCOLS.get(tuple.protocol()) == Protocol.ICMP;
    }

    /** Tells whether some ping could be of a class that asks for low delay. */
    public boolean mayWantLowDelayForPings() {
        return classes.stream().filter(TrafficClass::lowDelay).map(TrafficClass::match)
                .anyMatch(match -> match.ports().isEmpty() && allows(match.protocols(), Protocol.ICMP));
    }

    private static <T> boolean allows(List<T> listed, T value) {
        return listed.isEmpty() || listed.contains(value);
    }

    private static boolean hasPort(List<TrafficMatch.PortRange> ranges, Protocol protocol, Tuple tuple) {
        return ranges.isEmpty() || protocol != Protocol.ICMP
                && ranges.stream().anyMatch(each -> each.contains(tuple.srcPort()) || each.contains(tuple.dstPort()));
    }

    private static boolean hasAddress(List<Prefix> listed, Tuple tuple) {
        return listed.isEmpty()
                || listed.stream().anyMatch(each -> each.contains(tuple.src()) || each.contains(tuple.dst()));
    }
}
