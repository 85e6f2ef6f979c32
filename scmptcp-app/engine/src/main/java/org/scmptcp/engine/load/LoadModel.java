package org.scmptcp.engine.load;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;

/** The load on every link of the current topology. */
public final class LoadModel {
    private final Map<Port, LinkLoad> sent = new HashMap<>();
    private final Map<Port, LinkLoad> fromHosts = new HashMap<>();
    private LinkLoad[] byEdge = new LinkLoad[0];
    private Thresholds thresholds;

    public LoadModel(Thresholds thresholds) {
        this.thresholds = thresholds;
    }

    public void setThresholds(Thresholds newThresholds) {
        thresholds = newThresholds;
    }

    /** Keeps what is known of the links that stay, and forgets the others. */
    public void setTopology(Topology topology) {
        Set<Port> senders = new HashSet<>(topology.hostPorts());
        topology.edges().forEach(edge -> senders.add(edge.link().src()));
        follow(sent, senders, topology);
        follow(fromHosts, topology.hostPorts(), topology);
        byEdge = topology.edges().stream().map(edge -> sent.get(edge.link().src())).toArray(LinkLoad[]::new);
    }

    private void follow(Map<Port, LinkLoad> loads, Set<Port> ports, Topology topology) {
        loads.keySet().retainAll(ports);
        ports.forEach(port -> loads.computeIfAbsent(port, p -> new LinkLoad(() -> thresholds))
                .setCapacity(topology.capacityBps(port)));
    }

    public void read(PortReading reading) {
        Optional.ofNullable(sent.get(reading.port())).ifPresent(load -> load.read(reading.source(), reading.atMs(),
                reading.sentBytes(), reading.sentPackets(), reading.droppedPackets()));
        // What a host drops before its access link, no switch can count.
        Optional.ofNullable(fromHosts.get(reading.port()))
                .ifPresent(load -> load.read(reading.source(), reading.atMs(), reading.receivedBytes(), 0, 0));
    }

    /** Notes a sampled packet of a flow that we did not route. Equal values of {@code flow} are one flow. */
    public void addForeign(long nowMs, FlowSample sample, Object flow, boolean tcp) {
        Stream.concat(sample.inPort().map(fromHosts::get).stream(), sample.outPort().map(sent::get).stream())
                .forEach(load -> load.foreign().add(nowMs, flow, tcp, Math.max(1, sample.representedBytes())));
    }

    /** The load that traffic meets on an edge when it goes along it, or against it. */
    public LinkLoad of(Edge edge, Direction direction) {
        return byEdge[direction == Direction.FORWARD ? edge.index() : edge.reverseIndex()];
    }

    /** The loads on the two access links between two host ports. */
    public List<LinkLoad> access(Port source, Port target, Direction direction) {
        return direction == Direction.FORWARD
                ? List.of(fromHosts.get(source), sent.get(target)) : List.of(fromHosts.get(target), sent.get(source));
    }

    /** Counts a flow on a route of the current topology, in the directions in which it may carry data. */
    public Placement place(long nowMs, Route route, Set<Direction> directions, double expectedBps) {
        Placement placement = new Placement(along(route, Direction.FORWARD), along(route, Direction.REVERSE));
        placement.expect(nowMs, directions, expectedBps);
        return placement;
    }

    /** The loads on all of a route's links, its access links included. */
    public List<LinkLoad> along(Route route, Direction direction) {
        List<LinkLoad> loads = new ArrayList<>(access(route.source(), route.target(), direction));
        loads.addAll(between(route, direction));
        return loads;
    }

    /** The capacity that is unused all along a route. */
    public double roomBps(Route route, Set<Direction> directions) {
        return directions.stream().flatMap(direction -> along(route, direction).stream())
                .mapToDouble(link -> Math.max(0, link.capacityBps() - link.rateBps())).min().orElseThrow();
    }

    /** The loads on a route's links between switches. */
    public List<LinkLoad> between(Route route, Direction direction) {
        return route.toward(direction).links().stream().map(link -> sent.get(link.src())).collect(toList());
    }
}
