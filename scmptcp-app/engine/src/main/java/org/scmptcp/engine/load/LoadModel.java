package org.scmptcp.engine.load;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/** The load on every link of the current topology. */
public final class LoadModel {
    private static final long MIN_FOREIGN_PERIOD_MS = 2000;
    private static final long MAX_FOREIGN_PERIOD_MS = 60_000;
    /** A flow that speeds up shows in full only in its rules' second poll. Until then it looks like foreign traffic. */
    private static final double FOREIGN_POLLS = 1.5;
    private static final double POLL_SMOOTHING = 0.1;

    private final Side sent = new Side();
    private final Side fromHosts = new Side();
    private LinkLoad[] byEdge = new LinkLoad[0];
    private Thresholds thresholds;
    private double rulePollMs;
    /** The one that a flow joins if it is placed at the same instant, or null. */
    private Cohort cohort;

    public LoadModel(Thresholds thresholds) {
        this.thresholds = thresholds;
    }

    public void setThresholds(Thresholds newThresholds) {
        thresholds = newThresholds;
    }

    /** Keeps what is known of the links that stay, and forgets the others. */
    public void setTopology(Topology topology) {
        cohort = null;
        Set<Port> senders = new HashSet<>(topology.hostPorts());
        topology.edges().forEach(edge -> senders.add(edge.link().src()));
        sent.follow(senders, topology::capacityBps);
        fromHosts.follow(topology.hostPorts(), topology::upBps);
        byEdge = topology.edges().stream().map(edge -> sent.of(edge.link().src())).toArray(LinkLoad[]::new);
    }

    /** Notes the time between two readings of one rule's counter. */
    public void rulePolledAfter(long intervalMs) {
        rulePollMs += POLL_SMOOTHING * (Math.min(intervalMs, MAX_FOREIGN_PERIOD_MS) - rulePollMs);
    }

    public void read(PortReading reading) {
        cohort = null;
        long periodMs = Math.max(MIN_FOREIGN_PERIOD_MS, (long) (FOREIGN_POLLS * rulePollMs));
        sent.present(reading.port()).ifPresent(load -> load.read(reading,
                reading.sentBytes(), reading.sentPackets(), reading.droppedPackets(), periodMs));
        // What a host drops before its access link, no switch can count.
        fromHosts.present(reading.port())
                .ifPresent(load -> load.read(reading, reading.receivedBytes(), 0, 0, periodMs));
    }

    /** Notes a sampled packet of a flow that we did not route. Equal values of {@code flow} are one flow. */
    public void addForeign(long nowMs, FlowSample sample, Object flow, boolean tcp) {
        Stream.of(sample.inPort().flatMap(fromHosts::present), sample.outPort().flatMap(sent::present))
                .flatMap(Optional::stream)
                .forEach(load -> load.foreign().add(nowMs, flow, tcp, Math.max(1, sample.representedBytes())));
    }

    /** The load that traffic meets on an edge when it goes along it, or against it. */
    public LinkLoad of(Edge edge, Direction direction) {
        return byEdge[direction == Direction.FORWARD ? edge.index() : edge.reverseIndex()];
    }

    /** The same by the link, which need not be in the present topology. */
    public LinkLoad of(Link link, Direction direction) {
        return sent.of(direction == Direction.FORWARD ? link.src() : link.dst());
    }

    /** The loads on the two access links between two host ports. */
    public List<LinkLoad> access(Port source, Port target, Direction direction) {
        return direction == Direction.FORWARD
                ? List.of(fromHosts.of(source), sent.of(target)) : List.of(fromHosts.of(target), sent.of(source));
    }

    /** Counts a flow on a route of the current topology, in the directions in which it may carry data. */
    public Placement place(long nowMs, Route route, Set<Direction> directions, double expectedBps) {
        return place(nowMs, route, directions, expectedBps, false);
    }

    /** The same for a flow that may be UDP. */
    public Placement place(long nowMs, Route route, Set<Direction> directions, double expectedBps, boolean udp) {
        if (cohort == null || cohort.placedAtMs != nowMs) {
            cohort = new Cohort(nowMs);
        }
        return new Placement(this, route, cohort, directions, expectedBps, udp);
    }

    /** The loads on all of a route's links, its access links included. */
    public List<LinkLoad> along(Route route, Direction direction) {
        List<LinkLoad> loads = new ArrayList<>(route.hops() + 2);
        loads.addAll(access(route.source(), route.target(), direction));
        for (Link link : direction == Direction.FORWARD ? route.links() : route.links().reverse()) {
            loads.add(of(link, direction));
        }
        return loads;
    }

    /** The capacity that is unused all along a route. */
    public double roomBps(Route route, Set<Direction> directions) {
        return directions.stream().flatMap(direction -> along(route, direction).stream())
                .mapToDouble(link -> Math.max(0, link.capacityBps() - link.rateBps())).min().orElseThrow();
    }

    /** The loads on a route's links between switches. */
    public List<LinkLoad> between(Route route, Direction direction) {
        return along(route, direction).subList(2, route.hops() + 2);
    }

    /** The loads of one direction of ports. */
    private final class Side {
        private final Map<Port, LinkLoad> present = new HashMap<>();
        /** Flows count on a port that has gone until they are repaired, and it may be back before that. */
        private final Map<Port, LinkLoad> gone = new HashMap<>();

        Optional<LinkLoad> present(Port port) {
            return Optional.ofNullable(present.get(port));
        }

        LinkLoad of(Port port) {
            LinkLoad load = present.get(port);
            return load != null ? load : gone.computeIfAbsent(port, key -> new LinkLoad(() -> thresholds));
        }

        void follow(Set<Port> ports, ToDoubleFunction<Port> capacityBps) {
            for (Port port : List.copyOf(Sets.difference(present.keySet(), ports))) {
                gone.put(port, present.remove(port).unmeasured());
            }
            for (Port port : ports) {
                if (!present.containsKey(port)) {
                    present.put(port, of(port));
                    gone.remove(port);
                }
                present.get(port).setCapacity(capacityBps.applyAsDouble(port));
            }
            gone.values().removeIf(load -> load.tcpFlows() == 0);
        }
    }
}
