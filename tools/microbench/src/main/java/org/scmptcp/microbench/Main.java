package org.scmptcp.microbench;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** Checks every policy's routes, times the policies and the baseline, and prints the times as JSON. */
public final class Main {
    private static final int SPARE_SUBFLOWS = 4;
    private static final int ITERATIONS = 3;

    private final long seed = Long.getLong("seed");
    private final long iterationMs = Long.getLong("iterationMs");
    private final LoadedTorus network = new LoadedTorus(seed);
    private final ObjectNode result = new ObjectMapper().createObjectNode();

    private Main() {
    }

    public static void main(String[] args) throws RunnerException {
        System.out.println(new Main().measure());
    }

    private ObjectNode measure() throws RunnerException {
        describe(result.putObject("network"));
        time(result.putArray("dijkstraUs"), options(Searches.class, "dijkstra"));
        ArrayNode policies = result.putArray("policies");
        for (Policy policy : Policy.values()) {
            ObjectNode entry = policies.addObject().put("policy", policy.toString());
            check(policy, 0);
            time(entry.putArray("decisionUs"), decisions(policy, 0));
            double extras = check(policy, SPARE_SUBFLOWS);
            entry.put("meanExtras", extras);
            if (extras > 0) {
                time(entry.putArray("withExtrasUs"), decisions(policy, SPARE_SUBFLOWS));
            }
        }
        return result;
    }

    private void describe(ObjectNode into) {
        LinkLoad[] loads = network.topology().edges().stream().map(edge -> network.load().of(edge, Direction.FORWARD))
                .toArray(LinkLoad[]::new);
        into.put("orbits", LoadedTorus.ORBITS).put("perOrbit", LoadedTorus.PER_ORBIT)
                .put("requests", LoadedTorus.REQUESTS).put("links", loads.length)
                .put("bottlenecks", List.of(loads).stream().filter(LinkLoad::isBottleneck).count())
                .put("meanUtilisation",
                        List.of(loads).stream().mapToDouble(LinkLoad::utilisation).average().orElseThrow());
    }

    /** Fails unless each route is a loop-free way between its two ports. Returns the mean number of extra routes. */
    private double check(Policy policy, int spareSubflows) {
        Settings settings = Settings.DEFAULTS.with(Settings.POLICY, policy.toString());
        double extras = 0;
        for (RouteRequest request : network.requests(spareSubflows)) {
            RoutePlan plan = settings.routingPolicy().plan(request, network).orElseThrow();
            checkState(plan.extras().size() <= spareSubflows && serves(plan.choice().route(), request)
                    && plan.extras().stream().allMatch(extra -> serves(extra.route(), request)),
                    "%s gave a wrong plan from %s to %s", policy, request.source(), request.target());
            extras += plan.extras().size();
        }
        return extras / LoadedTorus.REQUESTS;
    }

    private boolean serves(Route route, RouteRequest request) {
        return route.source().equals(request.source()) && route.target().equals(request.target())
                && network.topology().carries(route) && Set.copyOf(route.switches()).size() == route.hops() + 1
                && IntStream.rangeClosed(0, route.hops())
                        .allMatch(i -> route.inPort(i).switchId().equals(route.outPort(i).switchId()));
    }

    private ChainedOptionsBuilder decisions(Policy policy, int spareSubflows) {
        return options(Decisions.class, "decide").param("policy", policy.toString())
                .param("spareSubflows", Integer.toString(spareSubflows));
    }

    private ChainedOptionsBuilder options(Class<?> type, String method) {
        TimeValue iteration = TimeValue.milliseconds(iterationMs);
        return new OptionsBuilder().include(type.getName() + "." + method + "$").param("seed", Long.toString(seed))
                .mode(Mode.AverageTime).timeUnit(TimeUnit.MICROSECONDS).forks(1).shouldFailOnError(true)
                .warmupIterations(ITERATIONS).warmupTime(iteration)
                .measurementIterations(ITERATIONS).measurementTime(iteration).verbosity(VerboseMode.SILENT);
    }

    private static void time(ArrayNode iterationsUs, ChainedOptionsBuilder options) throws RunnerException {
        new Runner(options.build()).runSingle().getAggregatedResult().getIterationResults()
                .forEach(iteration -> iterationsUs.add(iteration.getPrimaryResult().getScore()));
    }
}
