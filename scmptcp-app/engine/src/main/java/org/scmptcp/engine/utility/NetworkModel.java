package org.scmptcp.engine.utility;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.Agenda;

/**
 * The network as one run of the {@link Optimiser} sees it: numbered resources, each one direction of a link. Those
 * between switches have their edges' numbers, and the access links follow as they are met.
 */
final class NetworkModel {
    /** Low-delay traffic meets no queue on a link that is less full than this. */
    static final double CALM_SHARE = 0.8;
    private static final int STEPS_PER_LINK = 30;

    final Agenda agenda = new Agenda();
    final Topology topology;
    final ShortestPaths paths;
    final DelayBounds bounds;
    final LoadModel load;
    final List<LinkLoad> links = new ArrayList<>();
    final List<Arrangement> arrangements = new ArrayList<>();
    /** What the traffic outside the model leaves of each resource. This and the next two are set by {@link #close}. */
    double[] capacityBps;
    boolean[] carriesLowDelay;
    boolean hasLowDelay;

    private final Map<LinkLoad, Integer> accessNumbers = new IdentityHashMap<>();
    private final ListMultimap<Integer, Arrangement> byTarget = MultimapBuilder.treeKeys().arrayListValues().build();
    private int[] modelledFlows = {};
    private double[] modelledBps = {};
    private double[] modelledUdpBps = {};

    NetworkModel(NetworkView network, DelayBounds bounds) {
        topology = network.topology();
        paths = network.shortestPaths();
        load = network.load();
        this.bounds = bounds;
        topology.edges().forEach(edge -> links.add(load.of(edge, Direction.FORWARD)));
    }

    void add(Arrangement arrangement) {
        byTarget.put(arrangement.lanes.get(0).target, arrangement);
    }

    /** Puts the arrangements in a new order, in which those with one target still follow each other. */
    void shuffle(Random random) {
        List<Collection<Arrangement>> groups = new ArrayList<>(byTarget.asMap().values());
        Collections.shuffle(groups, random);
        arrangements.clear();
        groups.forEach(arrangements::addAll);
        agenda.spend(arrangements.size());
    }

    int access(LinkLoad link) {
        return accessNumbers.computeIfAbsent(link, key -> {
            links.add(link);
            return links.size() - 1;
        });
    }

    /** Notes that a flow which the links' loads count is in the model. */
    void include(Candidate observed, double bps, boolean udp) {
        if (modelledFlows.length < links.size()) {
            modelledFlows = Arrays.copyOf(modelledFlows, 2 * links.size());
            modelledBps = Arrays.copyOf(modelledBps, 2 * links.size());
            modelledUdpBps = Arrays.copyOf(modelledUdpBps, 2 * links.size());
        }
        for (int resource : observed.resources) {
            modelledFlows[resource]++;
            modelledBps[resource] += bps;
            modelledUdpBps[resource] += udp ? bps : 0;
        }
    }

    /**
     * After the last transfer. Flows outside the model keep what they have: TCP up to its share by number, and UDP in
     * full.
     */
    void close() {
        arrangements.addAll(byTarget.values());
        agenda.forEach(arrangements.size(), i -> arrangements.get(i).measure());
        capacityBps = new double[links.size()];
        carriesLowDelay = new boolean[links.size()];
        agenda.forEach(links.size(), resource -> {
            LinkLoad link = links.get(resource);
            int ours = resource < modelledFlows.length ? modelledFlows[resource] : 0;
            int others = Math.max(0, link.tcpFlows() - ours);
            double othersBps = Math.max(0, link.expectedTcpBps() - (ours == 0 ? 0 : modelledBps[resource]));
            double wholeBps = link.tcpCapacityBps();
            double yieldedBps = Math.min(othersBps, wholeBps * others / (others + Math.max(1, ours)));
            double udpBps = others == 0 ? 0 : link.udpBps() - (ours == 0 ? 0 : modelledUdpBps[resource]);
            capacityBps[resource] =
                    Math.max(wholeBps - Math.max(yieldedBps, udpBps), wholeBps * LinkLoad.MIN_OPEN_SHARE);
            carriesLowDelay[resource] = link.carriesLowDelay();
            hasLowDelay |= link.carriesLowDelay();
            agenda.spend(STEPS_PER_LINK);
        });
    }

    boolean isLossy(Candidate candidate) {
        return Arrays.stream(candidate.resources).anyMatch(resource -> links.get(resource).isLossy());
    }

    /** The delay of the quickest path from each switch to one. */
    double[] leastDelaysMs(int target) {
        agenda.spend(paths.knowsDelaysTo(target)
                ? STEPS_PER_LINK : PathFinder.STEPS_PER_EDGE * topology.edges().size());
        return paths.leastDelaysMs(target);
    }

    int leastHops(int source, int target) {
        agenda.spend(paths.knowsTreeTo(target) ? STEPS_PER_LINK : PathFinder.STEPS_PER_EDGE * topology.edges().size());
        Edge[] tree = paths.tree(target);
        int hops = 0;
        for (Edge edge = tree[source]; edge != null; edge = tree[edge.to()]) {
            hops++;
        }
        return hops;
    }

    /** Tells whether a flow that may reach a rate could make a queue before low-delay traffic. */
    boolean endangers(int resource, double othersBps, double mostBps) {
        return carriesLowDelay[resource] && othersBps + mostBps > CALM_SHARE * capacityBps[resource];
    }
}
