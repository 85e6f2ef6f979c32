package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;

/**
 * Keeps one rule per station in every switch, so that all unpinned traffic flows without the controller. Past
 * {@value #MAX_RULES} rules in all, further stations are reached through the controller.
 */
final class PlainRules {
    private static final int MAX_RULES = 200_000;

    private final Context context;
    private final Map<Station, List<Port>> outPorts = new HashMap<>();
    private int rules;

    PlainRules(Context context) {
        this.context = context;
    }

    void updateAll() {
        context.stations.all().forEach(this::update);
    }

    void update(Station station) {
        List<Port> old = outPorts.getOrDefault(station, List.of());
        List<Port> wanted = context.locate(station).filter(target -> !context.isObserving()).stream()
                .flatMap(target -> IntStream.range(0, context.topology().switches().size()).boxed()
                        .flatMap(number -> context.shortestPaths().outPort(number, target).stream()))
                .collect(toList());
        boolean fits = rules - old.size() + wanted.size() <= MAX_RULES;
        if (!fits) {
            context.count(Counter.STATION_LIMIT);
        }
        List<Port> ports = fits ? wanted : List.of();
        if (!ports.equals(old)) {
            rules += ports.size() - old.size();
            outPorts.compute(station, (key, value) -> ports.isEmpty() ? null : ports);
            context.decide(dataplane -> dataplane.setPlainRules(station, ports));
        }
    }
}
