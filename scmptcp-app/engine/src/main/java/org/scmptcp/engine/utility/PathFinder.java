package org.scmptcp.engine.utility;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.util.BoundedTable;

/**
 * Finds the cheapest candidates in the {@link Market}. A tree of costs for each target, made once in a round, tells
 * which searches could gain anything, and leads those nearly straight to their end.
 */
final class PathFinder {
    /** What an edge costs a search. */
    static final int STEPS_PER_EDGE = 4;
    /** The numbers that the trees may hold. A tree has one for each switch. */
    private static final int MAX_CACHED = 1 << 20;
    /** Estimates that are a little too high lead a search straight on, and its paths are hardly worse for it. */
    private static final double HASTE = 1.2;

    private final NetworkModel model;
    private final Market market;
    private final Graph graph;
    private final Graph.Tree scratch;
    private final CheapestPathSearch search;
    private final BoundedTable<Integer, double[]> trees;
    private double hopPrice;

    PathFinder(NetworkModel model, Market market) {
        this.model = model;
        this.market = market;
        graph = Graph.of(model.topology);
        scratch = graph.new Tree();
        search = new CheapestPathSearch(model.topology);
        trees = new BoundedTable<>(Math.max(2, MAX_CACHED / Math.max(1, graph.nodes())));
    }

    /** Forgets the trees. The next ones count a hop as a subflow of the given rate would. */
    void beginRound(double usualBps) {
        trees.expireWhile(tree -> true);
        hopPrice = Arrangement.HOP_COST / usualBps;
    }

    /** About the least that a lane's next bit a second could cost, with its detour. */
    double leastUnitCost(Lane lane) {
        double cost = estimates(lane.target)[lane.source] / HASTE - hopPrice * lane.leastHops;
        for (int resource : lane.access) {
            cost += market.marginal[resource];
        }
        return cost;
    }

    /** The cheapest candidate for a rate, in place of one that may be null. */
    Candidate cheapest(Arrangement arrangement, Lane lane, Candidate leaving, double bps) {
        double ownHopPrice = arrangement.hopCost / bps;
        return find(arrangement, lane, leaving, estimates(lane.target),
                resource -> market.unitCost(resource, bps) + ownHopPrice,
                market.loadBps);
    }

    /** The same by other costs of the resources, of which nothing can be estimated. */
    Candidate cheapest(Arrangement arrangement, Lane lane, Candidate leaving, IntToDoubleFunction cost,
            double[] loadBps) {
        return find(arrangement, lane, leaving, null, cost, loadBps);
    }

    /** If the cheapest path endangers low-delay traffic and another does not, it is that other. */
    private Candidate find(Arrangement arrangement, Lane lane, Candidate leaving, double[] estimates,
            IntToDoubleFunction cost, double[] loadBps) {
        Candidate found = search(arrangement, lane, leaving, estimates, cost);
        if (!arrangement.endangers(found, loadBps)) {
            return found;
        }
        double ceilingBps = lane.ceilingBps();
        double toll = model.topology.edges().size() * Arrays.stream(found.resources).mapToDouble(cost).sum();
        Candidate around = search(arrangement, lane, leaving, estimates, resource ->
                cost.applyAsDouble(resource) + (model.endangers(resource, loadBps[resource], ceilingBps) ? toll : 0));
        return arrangement.endangers(around, loadBps) ? found : around;
    }

    private Candidate search(Arrangement arrangement, Lane lane, Candidate leaving, double[] estimates,
            IntToDoubleFunction cost) {
        long before = search.edgesSeen();
        List<Edge> path = search.find(lane.source, lane.target, model.leastDelaysMs(lane.target),
                arrangement.limitMs(lane, leaving), estimates, edge -> cost.applyAsDouble(edge.index())
                        + (lane.bothWays ? cost.applyAsDouble(edge.reverseIndex()) : 0));
        model.agenda.spend(STEPS_PER_EDGE * (search.edgesSeen() - before + 2L * path.size()));
        int[] edges = new int[path.size()];
        Arrays.setAll(edges, hop -> path.get(hop).index());
        return lane.on(edges, arrangement.replacing(leaving, null));
    }

    private double[] estimates(int target) {
        return trees.get(target).orElseGet(() -> {
            graph.search(target, market.marginal, hopPrice, scratch);
            double[] costs = new double[graph.nodes()];
            Arrays.setAll(costs, node -> HASTE * scratch.cost[node]);
            trees.put(target, costs);
            model.agenda.spend((long) STEPS_PER_EDGE * graph.from.length);
            return costs;
        });
    }
}
