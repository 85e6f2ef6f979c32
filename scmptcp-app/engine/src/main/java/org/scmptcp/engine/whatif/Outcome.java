package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.scmptcp.api.LinkPrediction;
import org.scmptcp.engine.network.ClosedLinks;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/**
 * Where a snapshot's traffic would settle after some drains and failures, or under another policy. The model is run
 * with the change and without it, and what differs between the two is the change's effect.
 */
public final class Outcome {
    /** One for each of the snapshot's transfers. */
    public final List<Fate> fates;

    private final Snapshot snapshot;
    private final List<Drain> drains;
    private final List<Drain> failures;
    private final SupposedNetwork network;
    private final List<TransferState> before;
    private final List<TransferState> after;

    /**
     * Works it out, which may take seconds.
     *
     * @param failures each as the drain of the same switch or link
     * @param settings the snapshot's, or those with another policy
     * @param outOfTime once it says so, the policy is asked no more
     */
    public Outcome(Snapshot snapshot, List<Drain> drains, List<Drain> failures, Settings settings,
            BooleanSupplier outOfTime) {
        this.snapshot = snapshot;
        this.drains = drains;
        this.failures = failures;
        SupposedNetwork present = new SupposedNetwork(snapshot, List.of(), List.of());
        // A repair or a drain may be under way, and its moves are not the supposed change's.
        List<TransferState> settled =
                new Rerouter(present, snapshot.settings.routingPolicy(), outOfTime).repair(snapshot.transfers);
        before = new Sharing(present, snapshot.settings, settled).asRouted();

        network = new SupposedNetwork(snapshot, drains, failures);
        Rerouter rerouter = new Rerouter(network, settings.routingPolicy(), outOfTime);
        boolean samePolicy = settings.get(Settings.POLICY).equals(snapshot.settings.get(Settings.POLICY));
        List<TransferState> routed = samePolicy ? rerouter.repair(settled) : rerouter.reopen(settled);
        after = routed.equals(settled) ? before : new Sharing(network, settings, routed).settled(outOfTime);
        fates = IntStream.range(0, after.size())
                .mapToObj(at -> new Fate(snapshot.transfers.get(at), before.get(at), after.get(at), drains,
                        snapshot.drains))
                .collect(toList());
    }

    /** The links between switches that would be full. */
    public List<LinkPrediction> bottlenecks() {
        Map<Link, Double> withoutBps = loadsBps(before);
        Map<Link, Double> withBps = loadsBps(after);
        return network.topology().edges().stream().map(Edge::link).filter(link -> isFull(link, withBps))
                .map(link -> LinkPrediction.of(link.toString(), snapshot.whole.capacityBps(link.src()),
                        snapshot.measuredBps.getOrDefault(link, 0.0),
                        Math.min(withBps.get(link), snapshot.whole.capacityBps(link.src())),
                        !isFull(link, withoutBps)))
                .collect(toList());
    }

    private boolean isFull(Link link, Map<Link, Double> loadsBps) {
        return loadsBps.get(link)
                >= snapshot.whole.capacityBps(link.src()) * snapshot.settings.thresholds().utilisation();
    }

    private Map<Link, Double> loadsBps(List<TransferState> transfers) {
        Map<Link, Double> loadsBps = new HashMap<>();
        snapshot.whole.edges().forEach(edge -> loadsBps.put(edge.link(), unsteeredBps(edge.link())));
        transfers.forEach(transfer -> transfer.subflows().forEach(subflow -> subflow.ratesBps().forEach((way, bps) ->
                subflow.route().toward(way).links().forEach(link -> loadsBps.merge(link, bps, Double::sum)))));
        return loadsBps;
    }

    private double unsteeredBps(Link link) {
        return snapshot.unsteeredBps.getOrDefault(link, 0.0);
    }

    /** The traffic that is not steered and would have to go elsewhere. Its ends are not known, so neither is where. */
    public double displacedBps() {
        List<Drain> places = List.copyOf(Sets.union(Set.copyOf(drains), Set.copyOf(failures)));
        return Lists.transform(snapshot.whole.edges(), Edge::link).stream()
                .filter(link -> places.stream()
                        .anyMatch(place -> place.link().isPresent() ? place.covers(link) : place.covers(link.dst())))
                .mapToDouble(this::unsteeredBps).sum();
    }

    /** The switches whose hosts the failures would part from most others, given each host's port. */
    public Set<String> cutOffSwitches(List<Port> hosts) {
        return parted(snapshot.whole, failures, hosts);
    }

    /** The same for switching off what is drained, after those failures. Drains in force count for what is new. */
    public Set<String> dependentSwitches(List<Port> hosts) {
        List<Drain> all = List.copyOf(Sets.union(Set.copyOf(drains), Set.copyOf(snapshot.drains)));
        Set<String> anew =
                Sets.difference(parted(network.topology(), all, hosts), parted(snapshot.whole, snapshot.drains, hosts));
        return Sets.difference(Sets.union(parted(network.topology(), drains, hosts), anew), cutOffSwitches(hosts));
    }

    private static Set<String> parted(Topology topology, List<Drain> gone, List<Port> hosts) {
        int[] bySwitch = new int[topology.switches().size()];
        hosts.stream().filter(topology.hostPorts()::contains).forEach(port -> bySwitch[topology.indexOf(port)]++);
        return Set.copyOf(ClosedLinks.parted(topology, gone, bySwitch).mapToObj(topology.switches()::get)
                .collect(toList()));
    }
}
