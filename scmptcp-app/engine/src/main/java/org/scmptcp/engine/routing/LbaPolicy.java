package org.scmptcp.engine.routing;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/**
 * Load- and bottleneck-aware routing: Table 1 of Jiang, Wu, Li and Wu (IEEE Access, 2018).
 *
 * <p>A subflow gets the path with the most available bandwidth, at most {@code extraHops} longer than the shortest,
 * that shares no bottleneck with a sibling. If there is none, it is unwanted. The choice is then counted as load and
 * repeated, for as many more subflows as the host allows and the access links have room for.
 *
 * <p>Access links have no detour, so they never rule a path out. They only cap its width: no path is worth an extra
 * hop for bandwidth that the host cannot use.
 */
public final class LbaPolicy implements RoutingPolicy {
    private final int extraHops;

    public LbaPolicy(int extraHops) {
        this.extraHops = extraHops;
    }

    @Override
    public Optional<RoutePlan> plan(RouteRequest request, NetworkView network) {
        Planning planning = new Planning(request, network);
        Optional<Choice> first = planning.widest(request.siblings());
        return first.isPresent()
                ? Optional.of(RoutePlan.of(first.get(), planning.extras(first.get())))
                : planning.widest(List.of()).map(RoutePlan::refusing);
    }

    private final class Planning {
        private final RouteRequest request;
        private final NetworkView network;
        private final Direction[] directions;
        private final List<LinkLoad> access = new ArrayList<>();
        private final double accessCapacityBps;
        private final WidestPathSearch search;

        Planning(RouteRequest request, NetworkView network) {
            this.request = request;
            this.network = network;
            directions = request.directions().toArray(new Direction[0]);
            for (Direction direction : directions) {
                access.addAll(network.load().access(request.source(), request.target(), direction));
            }
            accessCapacityBps = access.stream().mapToDouble(LinkLoad::capacityBps).min().orElseThrow();
            Topology topology = network.topology();
            search = new WidestPathSearch(
                    topology, topology.indexOf(request.source()), topology.indexOf(request.target()), extraHops);
        }

        List<Choice> extras(Choice first) {
            List<Choice> extras = new ArrayList<>();
            List<Route> siblings = new ArrayList<>(request.siblings());
            List<Placement> trials = new ArrayList<>();
            // Between two ports of one switch, more subflows could only share the same links.
            Optional<Choice> last = Optional.of(first).filter(choice -> choice.route().hops() > 0);
            while (last.isPresent() && extras.size() < request.spareSubflows()) {
                Route route = last.get().route();
                trials.add(network.load().place(
                        network.nowMs(), route, request.directions(), last.get().expectedBps()));
                siblings.add(route);
                last = access.stream().anyMatch(LinkLoad::isBottleneck) ? Optional.empty() : widest(siblings);
                last.ifPresent(extras::add);
            }
            trials.forEach(Placement::release);
            return extras;
        }

        Optional<Choice> widest(List<Route> siblings) {
            BitSet shunned = new BitSet();
            for (Route sibling : siblings) {
                for (Link link : sibling.links()) {
                    network.topology().edge(link).filter(this::isBottleneck)
                            .ifPresent(edge -> shunned.set(edge.index()));
                }
            }
            return search.find(edge -> shunned.get(edge.index()) ? 0 : widthBps(edge), this::cost)
                    .map(links -> Route.of(request.source(), links, request.target()))
                    .map(route -> request.choose(route, network.load()));
        }

        private boolean isBottleneck(Edge edge) {
            return Stream.of(directions).anyMatch(direction -> network.load().of(edge, direction).isBottleneck());
        }

        private double widthBps(Edge edge) {
            double bps = accessCapacityBps;
            for (Direction direction : directions) {
                bps = Math.min(bps, request.availableBps(network.load().of(edge, direction)));
            }
            return bps;
        }

        private double utilisation(Edge edge) {
            double utilisation = 0;
            for (Direction direction : directions) {
                utilisation = Math.max(utilisation, network.load().of(edge, direction).utilisation());
            }
            return utilisation;
        }

        /** Decides between paths of equal width and length: delay, which grows as a link fills. */
        private double cost(Edge edge) {
            return (1 + edge.delayMs()) * (1 + utilisation(edge));
        }
    }
}
