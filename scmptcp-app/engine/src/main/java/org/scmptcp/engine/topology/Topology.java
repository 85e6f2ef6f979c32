package org.scmptcp.engine.topology;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The switches, links and host ports at one moment. Only a link that works in both directions is used. */
public final class Topology {
    public static final Topology EMPTY = new Builder().build();
    /** Stands in for a capacity that is neither configured nor reported. */
    public static final double ASSUMED_CAPACITY_BPS = 1e9;

    /** Routes outlive topologies. With one object for each link and port, a hop costs a route only a reference. */
    private static final Interner<Link> LINKS = Interners.newWeakInterner();
    private static final Interner<Port> PORTS = Interners.newWeakInterner();

    private final ImmutableList<String> switches;
    private final Map<String, Integer> switchIndex;
    private final List<Edge> edges;
    private final Map<Link, Edge> edgeByLink;
    private final Set<Link> closed;
    private final List<List<Edge>> outgoing = new ArrayList<>();
    private final ImmutableSet<Port> hostPorts;
    private final ImmutableSet<Port> downPorts;
    private final ImmutableSet<Port> linkPorts;
    private final ImmutableMap<Port, PortVlans> vlans;
    private final ImmutableMap<Port, Double> capacityBps;
    private final ImmutableMap<Port, Double> upBps;

    private Topology(Builder builder) {
        switchIndex = new HashMap<>();
        edges = new ArrayList<>();
        edgeByLink = new HashMap<>();
        closed = Set.of();
        switches = ImmutableList.copyOf(builder.switches);
        hostPorts = ImmutableSet.copyOf(builder.hostPorts);
        downPorts = ImmutableSet.copyOf(builder.downPorts);
        linkPorts = ImmutableSet.copyOf(builder.linkPorts);
        vlans = ImmutableMap.copyOf(builder.vlans);
        capacityBps = ImmutableMap.copyOf(builder.capacityBps);
        upBps = ImmutableMap.copyOf(builder.upBps);
        for (String id : switches) {
            switchIndex.put(id, outgoing.size());
            outgoing.add(new ArrayList<>());
        }
        builder.delayMs.forEach((link, delayMs) -> {
            Double backMs = builder.delayMs.get(link.reversed());
            if (backMs != null && link.src().compareTo(link.dst()) < 0) {
                add(link, delayMs);
                add(link.reversed(), backMs);
            }
        });
    }

    private Topology(Topology whole, Set<Link> closed) {
        switches = whole.switches;
        switchIndex = whole.switchIndex;
        edges = whole.edges;
        edgeByLink = whole.edgeByLink;
        hostPorts = whole.hostPorts;
        downPorts = whole.downPorts;
        linkPorts = whole.linkPorts;
        vlans = whole.vlans;
        capacityBps = whole.capacityBps;
        upBps = whole.upBps;
        this.closed = Set.copyOf(closed);
        whole.outgoing.forEach(
                all -> outgoing.add(all.stream().filter(edge -> !closed.contains(edge.link())).collect(toList())));
    }

    private Topology(Topology whole, Map<Port, Double> newCapacityBps, Map<Port, Double> newUpBps,
            Map<Link, Double> newDelayMs) {
        switches = whole.switches;
        switchIndex = whole.switchIndex;
        hostPorts = whole.hostPorts;
        downPorts = whole.downPorts;
        linkPorts = whole.linkPorts;
        vlans = whole.vlans;
        closed = Set.of();
        capacityBps = merged(whole.capacityBps, newCapacityBps);
        upBps = merged(whole.upBps, newUpBps);
        edges = new ArrayList<>(whole.edges.size());
        edgeByLink = new HashMap<>();
        switches.forEach(id -> outgoing.add(new ArrayList<>()));
        for (Edge old : whole.edges) {
            Link forward = whole.edges.get(Math.min(old.index(), old.reverseIndex())).link();
            add(new Edge(old.link(), old.index(), old.from(), old.to(),
                    newDelayMs.getOrDefault(forward, old.delayMs())));
        }
    }

    private static ImmutableMap<Port, Double> merged(Map<Port, Double> oldBps, Map<Port, Double> newBps) {
        Map<Port, Double> merged = new HashMap<>(oldBps);
        merged.putAll(newBps);
        return ImmutableMap.copyOf(merged);
    }

    /** The same network, with no link closed, and with other figures. A delay is given from the link's lower port. */
    public Topology withFigures(Map<Port, Double> newCapacityBps, Map<Port, Double> newUpBps,
            Map<Link, Double> newDelayMs) {
        return newCapacityBps.isEmpty() && newUpBps.isEmpty() && newDelayMs.isEmpty() && closed.isEmpty()
                ? this : new Topology(this, newCapacityBps, newUpBps, newDelayMs);
    }

    /**
     * The same network with links, given in both directions, closed to new routes. They leave {@link #outgoing}, which
     * searches go by. But they keep their edges and numbers, and still carry the routes that use them.
     */
    public Topology closing(Set<Link> links) {
        return links.isEmpty() ? this : new Topology(this, links);
    }

    public boolean isClosed(Link link) {
        return closed.contains(link);
    }

    /** Tells whether a flow may be put on the route. */
    public boolean admits(Route route) {
        return carries(route) && (closed.isEmpty() || route.links().stream().noneMatch(closed::contains));
    }

    private void add(Link given, double delayMs) {
        Link link = LINKS.intern(Link.of(PORTS.intern(given.src()), PORTS.intern(given.dst())));
        add(new Edge(link, edges.size(), indexOf(link.src()), indexOf(link.dst()), delayMs));
    }

    private void add(Edge edge) {
        edges.add(edge);
        edgeByLink.put(edge.link(), edge);
        outgoing.get(edge.from()).add(edge);
    }

    public List<String> switches() {
        return switches;
    }

    public List<Edge> edges() {
        return Collections.unmodifiableList(edges);
    }

    public Optional<Edge> edge(Link link) {
        return Optional.ofNullable(edgeByLink.get(link));
    }

    public List<Edge> outgoing(int switchNumber) {
        return outgoing.get(switchNumber);
    }

    /** The number of the port's switch, or -1 if it is not in this topology. */
    public int indexOf(Port port) {
        return switchIndex.getOrDefault(port.switchId(), -1);
    }

    /** The ports that exist but have no carrier. */
    public Set<Port> downPorts() {
        return downPorts;
    }

    /** The ports that are up and lead to a switch, whether or not their link can be used. */
    public Set<Port> linkPorts() {
        return linkPorts;
    }

    /** Of the ports that are no trunks. */
    public Map<Port, PortVlans> vlans() {
        return vlans;
    }

    /** The ports that are up and lead to no other switch. */
    public Set<Port> hostPorts() {
        return hostPorts;
    }

    /** The rate at which the port sends. */
    public double capacityBps(Port port) {
        return capacityBps.getOrDefault(port, ASSUMED_CAPACITY_BPS);
    }

    /** The rate at which a host port receives from its hosts. Unless it is given, it is the one at which it sends. */
    public double upBps(Port port) {
        return upBps.getOrDefault(port, capacityBps(port));
    }

    /** The delay of those of the route's links that are there, one way. */
    public double delayMs(Route route) {
        return route.links().stream().flatMap(link -> edge(link).stream()).mapToDouble(Edge::delayMs).sum();
    }

    /** Tells whether both have the same switches and the same open links and, if that is asked, the same delays. */
    public boolean hasSameWays(Topology other, boolean delaysToo) {
        boolean same = switches.equals(other.switches);
        for (int at = 0; same && at < switches.size(); at++) {
            List<Edge> ours = outgoing(at);
            List<Edge> theirs = other.outgoing(at);
            same = ours.size() == theirs.size();
            for (int i = 0; same && i < ours.size(); i++) {
                same = ours.get(i).link().equals(theirs.get(i).link())
                        && (!delaysToo || ours.get(i).delayMs() == theirs.get(i).delayMs());
            }
        }
        return same;
    }

    /** Tells whether both have the same open links, and the same ports for the same uses. */
    public boolean hasSamePorts(Topology other) {
        return hasSameWays(other, false) && hostPorts.equals(other.hostPorts) && linkPorts.equals(other.linkPorts)
                && downPorts.equals(other.downPorts) && vlans.equals(other.vlans);
    }

    /** This topology's links, each in one direction, that the other does not have. */
    public List<Link> linksMissingIn(Topology other) {
        return other.edgeByLink == edgeByLink ? List.of() : edges.stream()
                .filter(edge -> edge.index() < edge.reverseIndex() && !other.edgeByLink.containsKey(edge.link()))
                .map(Edge::link).collect(toList());
    }

    /** Tells whether every part of the route is there. */
    public boolean carries(Route route) {
        return hostPorts.contains(route.source()) && hostPorts.contains(route.target())
                && edgeByLink.keySet().containsAll(route.links());
    }

    /** Collects a topology's parts. The order in which they come has no effect on routes. */
    public static final class Builder {
        private final Set<String> switches = new TreeSet<>();
        private final Set<Port> hostPorts = new TreeSet<>();
        private final Set<Port> downPorts = new TreeSet<>();
        private final Set<Port> linkPorts = new TreeSet<>();
        private final Map<Port, PortVlans> vlans = new TreeMap<>();
        private final Map<Link, Double> delayMs =
                new TreeMap<>(Comparator.comparing(Link::src).thenComparing(Link::dst));
        private final Map<Port, Double> capacityBps = new HashMap<>();
        private final Map<Port, Double> upBps = new HashMap<>();

        public Builder addSwitch(String id) {
            switches.add(id);
            return this;
        }

        public Builder addHostPort(Port port) {
            hostPorts.add(port);
            return addSwitch(port.switchId());
        }

        public Builder addDownPort(Port port) {
            downPorts.add(port);
            return addSwitch(port.switchId());
        }

        /** Adds a port that leads to a switch, though by no link that routes may take. */
        public Builder addLinkPort(Port port) {
            linkPorts.add(port);
            return addSwitch(port.switchId());
        }

        public Builder setVlans(Port port, PortVlans portVlans) {
            vlans.put(port, portVlans);
            return this;
        }

        /** Adds one direction of a link. A link from a switch to itself is ignored. */
        public Builder addLink(Link link, double linkDelayMs) {
            if (!link.src().switchId().equals(link.dst().switchId())) {
                delayMs.put(link, linkDelayMs);
            }
            return addLinkPort(link.src()).addLinkPort(link.dst());
        }

        public Builder setCapacity(Port port, double bps) {
            return set(capacityBps, port, bps);
        }

        /** Sets {@link Topology#upBps}. */
        public Builder setUpCapacity(Port port, double bps) {
            return set(upBps, port, bps);
        }

        private Builder set(Map<Port, Double> rates, Port port, double bps) {
            checkArgument(bps > 0 && Double.isFinite(bps), "the capacity of %s must be positive, not %s", port, bps);
            rates.put(port, bps);
            return this;
        }

        public Topology build() {
            return new Topology(this);
        }
    }
}
