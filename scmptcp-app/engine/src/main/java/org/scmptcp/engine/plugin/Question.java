package org.scmptcp.engine.plugin;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.net.InetAddresses;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.policy.Hop;
import org.scmptcp.api.policy.PolicyRequest;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Tuple;

/**
 * A request as a plug-in sees it. The links' loads are the engine's live state, and are read only as they are asked
 * for. A plug-in that is late goes on asking from another thread, so {@link #close} shuts it out.
 */
final class Question implements PolicyRequest {
    private final RouteRequest request;
    private final NetworkView network;
    private final Topology topology;
    private boolean closed;

    Question(RouteRequest request, NetworkView network) {
        this.request = request;
        this.network = network;
        topology = network.topology();
    }

    synchronized void close() {
        closed = true;
    }

    @Override
    public String ingress() {
        return request.source().switchId();
    }

    @Override
    public String egress() {
        return request.target().switchId();
    }

    @Override
    public Optional<InetSocketAddress> src() {
        return request.tuple().map(tuple -> end(tuple.src(), tuple.srcPort()));
    }

    @Override
    public Optional<InetSocketAddress> dst() {
        return request.tuple().map(tuple -> end(tuple.dst(), tuple.dstPort()));
    }

    private static InetSocketAddress end(Address address, int port) {
        return new InetSocketAddress(InetAddresses.forString(address.toString()), port);
    }

    @Override
    public boolean isUdp() {
        return request.tuple().filter(Tuple::isUdp).isPresent();
    }

    @Override
    public double weight() {
        return request.weight();
    }

    @Override
    public List<List<Hop>> siblings() {
        return request.siblings().stream().map(route -> hops(route.links().stream()
                .flatMap(link -> topology.edge(link).stream()).collect(toImmutableList()))).collect(toImmutableList());
    }

    @Override
    public int spareSubflows() {
        return request.spareSubflows();
    }

    @Override
    public List<Hop> hopsFrom(String switchId) {
        int at = topology.indexOf(Port.of(switchId, 0));
        return hops(at < 0 ? List.of() : topology.outgoing(at));
    }

    private synchronized List<Hop> hops(List<Edge> edges) {
        checkState(!closed, "a request is valid only during the call that was given it");
        return edges.stream().map(this::hop).collect(toImmutableList());
    }

    private Hop hop(Edge edge) {
        double capacityBps = Double.POSITIVE_INFINITY;
        double spareBps = Double.POSITIVE_INFINITY;
        double availableBps = Double.POSITIVE_INFINITY;
        boolean bottleneck = false;
        for (Direction direction : request.directions()) {
            LinkLoad load = network.load().of(edge, direction);
            capacityBps = Math.min(capacityBps, load.capacityBps());
            spareBps = Math.min(spareBps, request.spareBps(load));
            availableBps = Math.min(availableBps, request.availableBps(load));
            bottleneck |= load.isBottleneck();
        }
        Port from = edge.link().src();
        Port to = edge.link().dst();
        return Hop.builder(from.switchId(), from.number(), to.switchId(), to.number()).delayMs(edge.delayMs())
                .capacityBps(capacityBps).spareBps(spareBps).availableBps(availableBps).bottleneck(bottleneck).build();
    }
}
