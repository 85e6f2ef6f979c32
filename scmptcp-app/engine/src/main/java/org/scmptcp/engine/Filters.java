package org.scmptcp.engine;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Station;

/** The switches' {@link Filter}s: where which frames may not come with a label. */
final class Filters {
    /** Says why a flow cannot take a path. */
    static final String OBSTACLE = "a filter or a link on the path needs the flow's frames without a label";

    private static final List<Filter> ALL = List.of(Filter.builder().forwards(true).build());

    private final Map<String, List<Filter>> bySwitch = new HashMap<>();
    private final Alphabets alphabets;

    Filters(Alphabets alphabets) {
        this.alphabets = alphabets;
    }

    /** Replaces a switch's filters, and returns those that have come or gone. */
    Set<Filter> set(String switchId, List<Filter> filters) {
        Set<Filter> before = Set.copyOf(at(switchId));
        bySwitch.compute(switchId, (id, old) ->
                filters.isEmpty() ? null : filters.size() > Filter.LIMIT ? ALL : List.copyOf(filters));
        return Sets.symmetricDifference(before, Set.copyOf(at(switchId)));
    }

    /** Tells whether a station's frames must come in by a port without a label. */
    boolean bar(Port inPort, Station station) {
        return bar(inPort, filter -> filter.mayMatch(station));
    }

    /** Tells whether a flow cannot take a route, since it would have to cross one of its links without a label. */
    boolean bar(Flow flow, Route route) {
        return !bySwitch.isEmpty() && Stream.of(Direction.values()).anyMatch(direction -> {
            Ends ends = flow.frames(direction);
            Route way = route.toward(direction);
            // A filter may also take a label's source for the one that it is meant for.
            return LongStream.concat(LongStream.of(ends.srcMac()), Legs.sources(alphabets, way)).anyMatch(source ->
                    way.links().stream().anyMatch(
                            link -> bar(link.dst(), filter -> filter.mayMatch(ends.tuple(), source, ends.dstMac()))));
        });
    }

    /** The switches in which another application may send a station's frames to any neighbour. */
    Stream<String> forwarding(Station station) {
        return bySwitch.keySet().stream()
                .filter(id -> at(id).stream().anyMatch(filter -> filter.forwards() && filter.mayMatch(station)));
    }

    private boolean bar(Port inPort, Predicate<Filter> matches) {
        return bySwitch.containsKey(inPort.switchId())
                && at(inPort.switchId()).stream().anyMatch(filter -> filter.appliesAt(inPort) && matches.test(filter));
    }

    private List<Filter> at(String switchId) {
        return bySwitch.getOrDefault(switchId, List.of());
    }
}
