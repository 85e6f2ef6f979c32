package org.scmptcp.sim.standin;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.scmptcp.sim.Timeline;

/** A script's switches, antennas and connections. They stand as at its second 0 until {@link #start}. */
final class Play {
    /** ONOS admits a switch on one of its few I/O threads, which meanwhile hears none of its other switches. */
    private static final int CONNECTING_AT_ONCE = 4;

    final List<Datapath> switches = new ArrayList<>();
    final List<Antenna> antennas = new ArrayList<>();
    final List<Connection> connections = new ArrayList<>();
    private final Stage stage;
    /** What is to happen, by its time from the start. */
    private final List<Map.Entry<Double, Runnable>> cues = new ArrayList<>();

    Play(Stage stage, Script script) {
        this.stage = stage;
        for (int id = 1; id <= script.switches; id++) {
            switches.add(new Datapath(stage, id));
        }
        stage.unconnected.addAll(switches);
        for (int i = 0; i < CONNECTING_AT_ONCE; i++) {
            stage.connectNext();
        }
        script.links.forEach(this::addLink);
        List<List<Antenna>> sites = new ArrayList<>();
        List<List<Connection>> users = new ArrayList<>();
        for (List<Script.Antenna> site : script.sites) {
            List<Connection> its = new ArrayList<>();
            users.add(its);
            sites.add(site.stream().map(antenna -> addAntenna(antenna, its)).collect(toList()));
        }
        for (Script.Transfer each : script.connections) {
            Connection connection = new Connection(stage, connections.size(),
                    List.of(sites.get(each.client), sites.get(each.server)), each.mbps, script.maxSubflows);
            connections.add(connection);
            users.get(each.client).add(connection);
            users.get(each.server).add(connection);
            cues.add(Map.entry(each.startS, () -> connection.setRunning(true)));
            cues.add(Map.entry(each.stopS, () -> connection.setRunning(false)));
        }
    }

    void start() {
        cues.forEach(cue -> stage.time.after(Timeline.seconds(cue.getKey()), cue.getValue()));
        cues.clear();
    }

    Stream<Subflow> subflows() {
        return connections.stream().flatMap(connection -> connection.subflows.stream());
    }

    private void addLink(Script.Link link) {
        Port a = port(link.a);
        a.peer = port(link.b);
        a.peer.peer = a;
        follow(link.windows, window -> a, port -> {
            port.peer.delayUs = port.delayUs;
            port.peer.setUp(port.isUp());
        });
    }

    private Antenna addAntenna(Script.Antenna script, List<Connection> users) {
        Antenna antenna = new Antenna(stage, antennas.size(), script);
        antennas.add(antenna);
        script.windows.forEach(window -> port(window.place).antenna = antenna);
        follow(script.windows, window -> port(window.place), port -> {
            if (antenna.port != port || !port.isUp()) {
                antenna.port = port.isUp() ? port : null;
                antenna.announce();
                users.forEach(Connection::review);
            }
        });
        return antenna;
    }

    /** Gives ports their carrier and delay in the windows, and tells of each change. */
    private void follow(List<Script.Window> windows, Function<Script.Window, Port> portOf, Consumer<Port> changed) {
        for (int i = 0; i < windows.size(); i++) {
            Script.Window window = windows.get(i);
            Port port = portOf.apply(window);
            Runnable begin = () -> {
                port.delayUs = Timeline.ms(window.delayMs);
                port.setUp(true);
                changed.accept(port);
            };
            if (window.fromS == 0) {
                begin.run();
            } else {
                cues.add(Map.entry(window.fromS, begin));
            }
            Script.Window next = i + 1 < windows.size() ? windows.get(i + 1) : null;
            if (next == null || next.fromS > window.toS || portOf.apply(next) != port) {
                cues.add(Map.entry(window.toS, () -> end(port, changed)));
            }
        }
    }

    private void end(Port port, Consumer<Port> changed) {
        List<Subflow> hit = subflows().filter(subflow -> subflow.crosses(port)).collect(toList());
        hit.forEach(Subflow::trace);
        hit.stream().filter(subflow -> subflow.crosses(port)).forEach(subflow -> stage.count(Stage.Event.CUT));
        port.setUp(false);
        changed.accept(port);
        hit.forEach(Subflow::traceSoon);
    }

    private Port port(Script.Place place) {
        Datapath owner = switches.get(place.datapath - 1);
        return owner.ports.computeIfAbsent(place.port, number -> new Port(owner, number, place.mbps));
    }
}
