package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;

/** The network as one search sees it. The resources and path searches of a large one are made as they are needed. */
final class NetworkModel {
    final MaxMinSharing sharing = new MaxMinSharing();
    final Topology topology;
    final DelayBounds bounds;
    private final ShortestPaths paths;
    private final LoadModel load;
    private final boolean afterMoves;
    private final Map<LinkLoad, Resource> resources = new IdentityHashMap<>();
    private final Resource[] byEdge;
    private final Map<Integer, CheapestPathSearch> searches = new HashMap<>();
    private final Map<LinkLoad, List<Double>> modelledBps = new IdentityHashMap<>();
    private long searchedEdges;

    NetworkModel(NetworkView network, DelayBounds bounds, List<Transfer> transfers, boolean afterMoves) {
        this.afterMoves = afterMoves;
        topology = network.topology();
        paths = network.shortestPaths();
        load = network.load();
        this.bounds = bounds;
        byEdge = new Resource[topology.edges().size()];
        transfers.stream().flatMap(transfer -> transfer.subflows().stream())
                .forEach(subflow -> subflow.ratesBps().forEach(
                (direction, bps) -> load.along(subflow.route(), direction)
                        .forEach(link -> modelledBps.computeIfAbsent(link, key -> new ArrayList<>()).add(bps))));
    }

    Resource resource(Edge edge, Direction direction) {
        int index = direction == Direction.FORWARD ? edge.index() : edge.reverseIndex();
        if (byEdge[index] == null) {
            byEdge[index] = resource(load.of(edge.link(), direction));
        }
        return byEdge[index];
    }

    List<Resource> access(Route route, Direction direction) {
        return load.access(route.source(), route.target(), direction).stream().map(this::resource).collect(toList());
    }

    CheapestPathSearch searchTo(Port target) {
        return searches.computeIfAbsent(topology.indexOf(target), index -> {
            searchedEdges += paths.knowsDelaysTo(index) ? 0 : topology.edges().size() / 2;
            return new CheapestPathSearch(topology, paths, index);
        });
    }

    /** What the searches for the least delays have cost. They need no prices, so an edge counts for half. */
    long searchedEdges() {
        return searchedEdges;
    }

    private Resource resource(LinkLoad link) {
        return resources.computeIfAbsent(link, key -> {
            List<Double> modelled = modelledBps.getOrDefault(link, List.of());
            return new Resource(link.tcpCapacityBps(), link.tcpFlows() - modelled.size(),
                    (afterMoves ? link.expectedTcpBps() : link.tcpBps())
                            - modelled.stream().mapToDouble(bps -> bps).sum());
        });
    }
}
