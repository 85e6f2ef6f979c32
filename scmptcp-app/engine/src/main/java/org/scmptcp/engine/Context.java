package org.scmptcp.engine;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.operate.EventLog;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Stations;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** What all parts of one engine share: the time, the settings, the network, and the decisions made so far. */
final class Context implements NetworkView {
    final Stations stations = new Stations();
    final EventLog events = new EventLog(this::nowMs);
    final PathPins pins = new PathPins(this);
    final Schedule schedule = new Schedule(this::nowMs);
    final ControlChannel channel = new ControlChannel(this);
    final Symptoms symptoms = new Symptoms(this);
    final Probation probation = new Probation(this);
    final Archive archive = new Archive();
    final Alphabets alphabets = new Alphabets();
    final StationIds stationIds = new StationIds();
    /** The stations that have just been given rules at a new port. A label could outrun those, and be dropped. */
    final Recent<Station, Station> newcomers = new Recent<>(Residents.MAX_LEARNED);
    final Filters filters = new Filters(alphabets);
    final Work work = new Work();
    private final LoadModel load = new LoadModel(Settings.DEFAULTS.thresholds());
    final LeftPorts leftPorts = new LeftPorts();
    private final Map<Counter, Long> counters = new EnumMap<>(Counter.class);
    private List<Decision> decisions = new ArrayList<>();
    private Settings settings = Settings.DEFAULTS;
    private Scope scope = settings.scope();
    private Topology topology = Topology.EMPTY;
    private ShortestPaths shortestPaths = new ShortestPaths(topology);
    private long nowMs;

    /** Runs the handling of one event, and returns what was decided meanwhile. */
    List<Decision> at(long timeMs, Runnable handling) {
        nowMs = timeMs;
        handling.run();
        List<Decision> made = decisions;
        decisions = new ArrayList<>();
        return made;
    }

    void decide(Decision decision) {
        decisions.add(decision);
    }

    void send(Port port, byte[] frame) {
        if (!isObserving()) {
            decide(dataplane -> dataplane.send(port, frame));
        }
    }

    boolean isObserving() {
        return setting(Settings.MODE) == Mode.OBSERVE;
    }

    void count(Counter counter) {
        counters.merge(counter, 1L, Long::sum);
    }

    long counted(Counter counter) {
        return counters.getOrDefault(counter, 0L);
    }

    /** The host port behind which a station is. A station that was seen on what is now a link is nowhere. */
    Optional<Port> locate(Station station) {
        return stations.locate(station).filter(topology.hostPorts()::contains);
    }

    /**
     * Tells whether a frame came in by a host port at which its sender may still be. A port on probation may be a link
     * that passes on what a station elsewhere has sent.
     */
    boolean isSendersPort(Port inPort, Frame frame) {
        return topology.hostPorts().contains(inPort) && !leftPorts.isStale(inPort, frame)
                && (probation.isOver(inPort)
                        || locate(Station.of(frame.srcMac(), frame.vlan())).map(inPort::equals).orElse(true));
    }

    /** Tells whether a segment is one that may be steered. */
    boolean watches(Port inPort, Segment segment) {
        return !isObserving() && isSendersPort(inPort, segment.frame()) && !segment.frame().isToGroup()
                && scope.contains(segment.tuple());
    }

    /** The way that a frame takes unsteered, if its sender is still at that port, and the target at another. */
    Optional<Route> plainRoute(Port source, Frame frame, Port target) {
        return isSendersPort(source, frame) && !source.equals(target) && topology.hostPorts().contains(target)
                ? shortestPaths.route(source, target) : Optional.empty();
    }

    Optional<Port> destination(Frame frame) {
        return locate(Station.of(frame.dstMac(), frame.vlan()));
    }

    /** The label of a frame that was seen coming in by a port, if that is known. Only links bring labels. */
    Optional<Label> labelOf(Optional<Port> inPort, Frame frame) {
        return Label.on(frame).filter(label -> inPort.map(topology.linkPorts()::contains).orElse(true));
    }

    Settings settings() {
        return settings;
    }

    <T> T setting(Setting<T> setting) {
        return settings.get(setting);
    }

    void setSettings(Settings newSettings) {
        settings = newSettings;
        scope = settings.scope();
        load.setThresholds(settings.thresholds());
    }

    void setTopology(Topology newTopology) {
        topology = newTopology;
        shortestPaths = shortestPaths.in(topology);
        load.setTopology(topology);
    }

    @Override
    public long nowMs() {
        return nowMs;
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
