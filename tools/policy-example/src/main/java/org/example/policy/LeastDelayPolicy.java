package org.example.policy;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.scmptcp.api.policy.Hop;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.api.policy.PolicyRequest;

/** An example of a plug-in. The annotation offers it to ONOS, and the file in META-INF/services to the simulator. */
@Component(service = PolicyPlugin.class)
public class LeastDelayPolicy implements PolicyPlugin {
    /** About what the queue of a full link adds. */
    private static final double QUEUE_MS = 100;

    @Override
    public String name() {
        return "example.least-delay";
    }

    @Override
    public String description() {
        return "The quickest path, counting a full link as slow; a second subflow where a separate path is free";
    }

    @Override
    public List<List<Hop>> choose(PolicyRequest request) {
        Set<Hop> taken = request.siblings().stream().flatMap(List::stream).collect(toSet());
        List<Hop> quickest = request
                .cheapestPath(hop -> hop.delayMs() + (hop.bottleneck() || taken.contains(hop) ? QUEUE_MS : 0))
                .orElseThrow();
        List<List<Hop>> paths = new ArrayList<>(List.of(quickest));
        if (request.siblings().isEmpty() && request.spareSubflows() > 0) {
            apartFrom(quickest, request).ifPresent(paths::add);
        }
        return paths;
    }

    private static Optional<List<Hop>> apartFrom(List<Hop> path, PolicyRequest request) {
        return request.cheapestPath(
                hop -> hop.bottleneck() || path.contains(hop) ? Double.POSITIVE_INFINITY : hop.delayMs());
    }
}
