package org.scmptcp.microbench;

import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.settings.Settings;

/** One policy's route decisions, asked for as the engine asks. {@link Main} gives the parameters. */
@State(Scope.Benchmark)
public class Decisions {
    @Param("1")
    public long seed;
    @Param("lba")
    public String policy;
    @Param("0")
    public int spareSubflows;

    private LoadedTorus network;
    private Settings settings;
    private List<RouteRequest> requests;

    @Setup
    public void prepare() {
        network = new LoadedTorus(seed);
        settings = Settings.DEFAULTS.with(Settings.POLICY, policy);
        requests = network.requests(spareSubflows);
    }

    /** Each invocation makes every request, so that fast and slow methods are timed on the same ones. */
    @Benchmark
    @OperationsPerInvocation(LoadedTorus.REQUESTS)
    public void decide(Blackhole sink) {
        for (RouteRequest request : requests) {
            sink.consume(settings.routingPolicy().plan(request, network));
        }
    }
}
