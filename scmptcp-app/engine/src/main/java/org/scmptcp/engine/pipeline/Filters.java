package org.scmptcp.engine.pipeline;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;

/** The switches' {@link Filter}s: where which frames may not come with a label. */
public final class Filters {
    /** Says why a flow cannot take a path. */
    public static final String OBSTACLE = "a filter or a link on the path needs the flow's frames without a label";

    private static final List<Filter> ALL = List.of(Filter.builder().forwards(true).build());

    private final Map<String, List<Filter>> bySwitch = new HashMap<>();

    /** Replaces a switch's filters, and returns those that have come or gone. */
    public Set<Filter> set(String switchId, List<Filter> filters) {
        Set<Filter> before = Set.copyOf(at(switchId));
        bySwitch.compute(switchId, (id, old) ->
                filters.isEmpty() ? null : filters.size() > Filter.LIMIT ? ALL : List.copyOf(filters));
        return Sets.symmetricDifference(before, Set.copyOf(at(switchId)));
    }

    /** Tells whether a host's frames must come in by a port without a label. */
    public boolean bar(Port inPort, HostKey host) {
        return bar(inPort, filter -> filter.mayMatch(host));
    }

    /** Tells whether any switch has one. */
    public boolean exist() {
        return !bySwitch.isEmpty();
    }

    /** The switches in which another application may send a host's frames to any neighbour. */
    Stream<String> forwarding(HostKey host) {
        return bySwitch.keySet().stream()
                .filter(id -> at(id).stream().anyMatch(filter -> filter.forwards() && filter.mayMatch(host)));
    }

    /** Tells whether a port has a filter that passes the test. */
    public boolean bar(Port inPort, Predicate<Filter> matches) {
        return bySwitch.containsKey(inPort.switchId())
                && at(inPort.switchId()).stream().anyMatch(filter -> filter.appliesAt(inPort) && matches.test(filter));
    }

    private List<Filter> at(String switchId) {
        return bySwitch.getOrDefault(switchId, List.of());
    }
}
