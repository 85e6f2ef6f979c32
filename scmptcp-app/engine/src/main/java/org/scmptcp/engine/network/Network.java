package org.scmptcp.engine.network;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.plan.Outlook;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** The topology that routes may use, its load, and where the hosts are. */
public final class Network implements NetworkView {
    /** The table of hosts mirrors the controller's, up to so many. */
    public static final int MAX_HOSTS = 100_000;

    /** For a copy in a queue or on the control channel, and then for as long as it may wait in the engine. */
    private static final long LEFT_MS = 5000;
    private static final int MAX_LEFT = 4096;

    private final Environment env;
    private final PortProbation probation;
    private final LoadModel load = new LoadModel(Settings.DEFAULTS.thresholds());
    private final Map<HostKey, Port> hosts = new LinkedHashMap<>();
    /** The ports that hosts have just left. A packet still on its way from one must not get a route there. */
    private final BoundedTable<Map.Entry<HostKey, Port>, Boolean> left;
    /** The drains that cover each link, in either direction. */
    private final ListMultimap<Link, Drain> drained = ArrayListMultimap.create();
    private List<Drain> drains = List.of();
    private Outlook outlook = Outlook.NONE;
    private Topology whole = Topology.EMPTY;
    private Topology topology = Topology.EMPTY;
    private ShortestPaths shortestPaths = new ShortestPaths(topology);

    public Network(Environment env, PortProbation probation) {
        this.env = env;
        this.probation = probation;
        left = env.table(MAX_LEFT, LEFT_MS);
    }

    /** The outlook says which of its links the contact plan warns of. */
    public void setTopology(Topology newTopology, Outlook newOutlook) {
        whole = newTopology;
        outlook = newOutlook;
        closeLinks();
    }

    /** The oldest comes first. */
    public void setDrains(List<Drain> newDrains) {
        drains = newDrains;
        closeLinks();
    }

    /** A closed link stays in the topology, so the flows on it are not broken, but no search sees it. */
    private void closeLinks() {
        drained.clear();
        drains.forEach(drain -> whole.edges().stream().map(Edge::link).filter(drain::covers)
                .forEach(link -> drained.put(link, drain)));
        topology = whole.closing(ClosedLinks.of(whole, drains, outlook));
        shortestPaths = shortestPaths.in(topology);
        load.setTopology(topology);
    }

    /** The topology with no link closed. */
    public Topology whole() {
        return whole;
    }

    /** The oldest comes first. */
    public List<Drain> drains() {
        return drains;
    }

    public Outlook outlook() {
        return outlook;
    }

    public ListMultimap<Link, Drain> drained() {
        return Multimaps.unmodifiableListMultimap(drained);
    }

    /** For each drain, the hosts that could no longer reach most others if its link or switch were turned off. */
    public Map<Drain, Integer> dependents() {
        int[] bySwitch = new int[whole.switches().size()];
        hosts.keySet().forEach(host -> locate(host).ifPresent(at -> bySwitch[whole.indexOf(at)]++));
        return Maps.toMap(drains, drain -> ClosedLinks.parted(topology, List.of(drain), bySwitch)
                .map(at -> bySwitch[at]).sum());
    }

    /** Records where a host is, and tells whether there was room for it. */
    public boolean place(HostKey host, Port port) {
        if (hosts.size() >= MAX_HOSTS && !hosts.containsKey(host)) {
            return false;
        }
        Port before = hosts.put(host, port);
        if (before != null && !before.equals(port)) {
            left.put(Map.entry(host, before), true);
        }
        left.remove(Map.entry(host, port));
        return true;
    }

    public void forget(HostKey host) {
        hosts.remove(host);
    }

    public Set<HostKey> hosts() {
        return Collections.unmodifiableSet(hosts.keySet());
    }

    /** A tuple as it is, and then in each other VLAN that has a host. An operator names a flow without one. */
    public Stream<Tuple> inEachVlan(Tuple tuple) {
        return Stream.concat(Stream.of(tuple.vlan()), hosts.keySet().stream().map(HostKey::vlan)).distinct()
                .map(tuple::inVlan);
    }

    /** Where a host was last seen, even if that port is down or is now a link. */
    public Optional<Port> lastPort(HostKey host) {
        return Optional.ofNullable(hosts.get(host));
    }

    /** Where a host is, unless that port is down or is now a link. */
    public Optional<Port> locate(HostKey host) {
        return lastPort(host).filter(topology.hostPorts()::contains);
    }

    public Optional<Port> destination(Frame frame) {
        return locate(HostKey.of(frame.dstMac(), frame.vlan()));
    }

    /**
     * Tells whether a frame came in by a host port at which its sender may still be. A port on probation may be a link
     * that passes on what a host elsewhere has sent.
     */
    public boolean isSendersPort(Port inPort, Frame frame) {
        HostKey sender = HostKey.of(frame.srcMac(), frame.vlan());
        return topology.hostPorts().contains(inPort) && !left.contains(Map.entry(sender, inPort))
                && (probation.isOver(inPort) || locate(sender).map(inPort::equals).orElse(true));
    }

    /** Tells whether a packet is one that may be steered. */
    public boolean watches(Port inPort, FlowPacket packet) {
        return !env.isObserving() && isSendersPort(inPort, packet.frame()) && !packet.frame().isToGroup()
                && env.settings().scope().contains(packet.tuple());
    }

    /** The way that a frame takes unsteered, if its sender is still at that port, and the target at another. */
    public Optional<Route> plainRoute(Port source, Frame frame, Port target) {
        return isSendersPort(source, frame) && !source.equals(target) && topology.hostPorts().contains(target)
                ? shortestPaths.route(source, target) : Optional.empty();
    }

    /** The label of a frame that was seen coming in by a port, if that is known. Only links bring labels. */
    public Optional<Label> labelOf(Optional<Port> inPort, Frame frame) {
        return Label.on(frame).filter(label -> inPort.map(topology.linkPorts()::contains).orElse(true));
    }

    @Override
    public long nowMs() {
        return env.nowMs();
    }

    @Override
    public Topology topology() {
        return topology;
    }

    @Override
    public ShortestPaths shortestPaths() {
        return shortestPaths;
    }

    @Override
    public LoadModel load() {
        return load;
    }
}
