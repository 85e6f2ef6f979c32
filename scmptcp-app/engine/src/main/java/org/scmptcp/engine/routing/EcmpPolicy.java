package org.scmptcp.engine.routing;

import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HopCounts;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Tuple;

/**
 * Equal-cost multipath: a hash of the five-tuple picks one of the paths of fewest hops, each as likely as any other.
 * Siblings and load play no part.
 *
 * <p>The paths are counted, not listed, so a decision takes O(links). The hash is a position in their order, and each
 * hop narrows it down to the paths that go on from there.
 */
public final class EcmpPolicy implements RoutingPolicy {
    @Override
    public Optional<RoutePlan> plan(RouteRequest request, NetworkView network) {
        Topology topology = network.topology();
        return path(topology, topology.indexOf(request.source()), topology.indexOf(request.target()),
                request.tuple().map(EcmpPolicy::position).orElse(0.0))
                .map(links -> Route.of(request.source(), links, request.target()))
                .map(route -> RoutePlan.of(request.choose(route, network.load()), List.of()));
    }

    /** The path at a position from 0 up to 1 among all those of fewest hops. */
    static Optional<List<Link>> path(Topology topology, int source, int target, double position) {
        HopCounts hops = new HopCounts(topology, target);
        if (!hops.reaches(source)) {
            return Optional.empty();
        }
        // Doubles, because a large lattice has more shortest paths than a long can count.
        double[] paths = new double[topology.switches().size()];
        paths[target] = 1;
        for (int rank = 1; paths[source] == 0; rank++) {
            int at = hops.nearest(rank);
            for (Edge edge : topology.outgoing(at)) {
                paths[at] += hops.leadsCloser(edge) ? paths[edge.to()] : 0;
            }
        }
        List<Link> links = new ArrayList<>();
        double skip = Math.floor(position * paths[source]);
        for (int at = source; at != target;) {
            Edge taken = null;
            for (Edge edge : topology.outgoing(at)) {
                if (hops.leadsCloser(edge) && (taken == null || skip >= paths[taken.to()])) {
                    skip -= taken == null ? 0 : paths[taken.to()];
                    taken = edge;
                }
            }
            links.add(taken.link());
            at = taken.to();
        }
        return Optional.of(links);
    }

    private static double position(Tuple tuple) {
        long hash = Hashing.murmur3_128().newHasher().putBytes(tuple.src().bytes()).putBytes(tuple.dst().bytes())
                .putInt(tuple.srcPort()).putInt(tuple.dstPort()).hash().asLong();
        return (hash >>> 11) * 0x1.0p-53;
    }
}
