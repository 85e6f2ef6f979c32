package org.scmptcp.microbench;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.routing.DiversePolicy;
import org.scmptcp.engine.routing.EcmpPolicy;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** A constellation of 72 orbits of 22 satellites under uneven load, and new flows that want a route across it. */
final class LoadedTorus implements NetworkView {
    static final int ORBITS = 72;
    static final int PER_ORBIT = 22;
    static final int REQUESTS = 64;

    private static final int SWITCHES = ORBITS * PER_ORBIT;
    private static final double LINK_BPS = 100e6;
    private static final double ACCESS_BPS = 1e9;
    private static final int RUNNING_FLOWS = 2000;
    private static final int GATEWAYS = 20;
    private static final double MEDIAN_DEMAND_BPS = 4e6;
    private static final int MAX_SIBLINGS = 3;
    /** Long enough for the load model to go by counters alone. */
    private static final int POLLS = 5;
    private static final long POLL_MS = 1000;
    private static final int PACKET_BYTES = 1500;
    private static final Set<Direction> BOTH = EnumSet.allOf(Direction.class);

    private final Random random;
    private final Topology topology;
    private final ShortestPaths shortestPaths;
    private final LoadModel load = new LoadModel(Settings.DEFAULTS.thresholds());
    private final List<Route> running = new ArrayList<>();
    private final List<RouteRequest> requests = new ArrayList<>();

    LoadedTorus(long seed) {
        random = new Random(seed);
        topology = torus();
        shortestPaths = new ShortestPaths(topology);
        load.setTopology(topology);
        int[] gateways = random.ints(GATEWAYS, 0, SWITCHES).toArray();
        for (int i = 0; i < RUNNING_FLOWS; i++) {
            // Half are downloads from a few gateways, which makes hot spots.
            int from = i % 2 == 0 ? gateways[random.nextInt(GATEWAYS)] : random.nextInt(SWITCHES);
            running.add(route(new EcmpPolicy(), request(from, another(from), List.of())));
        }
        for (int i = 0; i < REQUESTS; i++) {
            int from = random.nextInt(SWITCHES);
            int to = another(from);
            List<Route> siblings = new ArrayList<>();
            for (int count = i % 2 == 0 ? 0 : 1 + random.nextInt(MAX_SIBLINGS); count > 0; count--) {
                siblings.add(route(DiversePolicy.DISJOINT, request(from, to, siblings)));
            }
            running.addAll(siblings);
            requests.add(request(from, to, siblings));
        }
        poll(start());
    }

    /** The new flows, from hosts that could open the given number of subflows more. */
    List<RouteRequest> requests(int spareSubflows) {
        List<RouteRequest> all = new ArrayList<>();
        requests.forEach(each -> all.add(RouteRequest.of(each.source(), each.target(), BOTH, each.siblings(),
                spareSubflows).withTuple(each.tuple().orElseThrow())));
        return all;
    }

    private static Topology torus() {
        Topology.Builder builder = new Topology.Builder();
        for (int at = 0; at < SWITCHES; at++) {
            int slot = at % PER_ORBIT;
            builder.addHostPort(port(at, 0)).setCapacity(port(at, 0), ACCESS_BPS);
            join(builder, Link.of(port(at, 1), port(at - slot + (slot + 1) % PER_ORBIT, 2)), 6.5);
            // Neighbouring orbits draw together away from the equator.
            join(builder, Link.of(port(at, 3), port((at + PER_ORBIT) % SWITCHES, 4)),
                    1.2 + 0.8 * Math.abs(Math.cos(2 * Math.PI * slot / PER_ORBIT)));
        }
        return builder.build();
    }

    private static void join(Topology.Builder builder, Link link, double delayMs) {
        builder.addLink(link, delayMs).setCapacity(link.src(), LINK_BPS)
                .addLink(link.reversed(), delayMs).setCapacity(link.dst(), LINK_BPS);
    }

    private static Port port(int satellite, int number) {
        return Port.of(String.format("of:%016x", satellite + 1).intern(), number);
    }

    private int another(int satellite) {
        return (satellite + 1 + random.nextInt(SWITCHES - 1)) % SWITCHES;
    }

    private RouteRequest request(int from, int to, List<Route> siblings) {
        return RouteRequest.of(port(from, 0), port(to, 0), BOTH, siblings, 0).withTuple(
                Tuple.of(Frame.UNTAGGED, address(from), 32_768 + random.nextInt(28_000), address(to), 443));
    }

    private static Address address(int satellite) {
        return Address.of(new byte[] {10, 0, (byte) (satellite >> 8), (byte) satellite});
    }

    private Route route(RoutingPolicy policy, RouteRequest request) {
        return policy.plan(request, this).orElseThrow().choice().route();
    }

    /** Gives each running flow its log-normal demand, or what is left on its route. Returns each link's rate. */
    private Map<LinkLoad, Double> start() {
        Map<LinkLoad, Double> carriedBps = new HashMap<>();
        for (Route route : running) {
            List<LinkLoad> links = load.along(route, Direction.FORWARD);
            double leftBps = links.stream().mapToDouble(link -> link.capacityBps() - carriedBps.getOrDefault(link, 0.0))
                    .min().orElseThrow();
            double bps = Math.max(0, Math.min(leftBps, MEDIAN_DEMAND_BPS * Math.exp(1.3 * random.nextGaussian())));
            links.forEach(link -> carriedBps.merge(link, bps, Double::sum));
            load.place(0, route, Set.of(Direction.FORWARD), bps);
        }
        return carriedBps;
    }

    private void poll(Map<LinkLoad, Double> carriedBps) {
        topology.edges().forEach(edge ->
                poll(edge.link().src(), 0, carriedBps.getOrDefault(load.of(edge, Direction.FORWARD), 0.0)));
        for (Port port : topology.hostPorts()) {
            List<LinkLoad> access = load.access(port, port, Direction.FORWARD);
            poll(port, carriedBps.getOrDefault(access.get(0), 0.0), carriedBps.getOrDefault(access.get(1), 0.0));
        }
    }

    private void poll(Port port, double receivedBps, double sentBps) {
        for (long atMs = 0; atMs <= nowMs(); atMs += POLL_MS) {
            long sentBytes = (long) (sentBps * atMs / 8000);
            load.read(PortReading.of(LinkInfo.Source.OPENFLOW, port, atMs, (long) (receivedBps * atMs / 8000),
                    sentBytes, sentBytes / PACKET_BYTES, 0));
        }
    }

    @Override
    public long nowMs() {
        return POLLS * POLL_MS;
    }

    @Override
    public Topology topology() {
        return topology;
    }

    @Override
    public ShortestPaths shortestPaths() {
        return shortestPaths;
    }

    @Override
    public LoadModel load() {
        return load;
    }
}
