package org.scmptcp.engine.fake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

/** Bulk uploads over a {@link Fabric}. Subflows share links max-min fairly, and the clients obey every command. */
public final class Bulk {
    private final Fabric fabric;
    private final List<Upload> uploads = new ArrayList<>();
    private final Map<Talk.Leg, Double> ratesBps = new HashMap<>();
    private final Map<Port, Double> accessBps = new HashMap<>();

    public Bulk(Fabric fabric) {
        this.fabric = fabric;
        fabric.time.every(500, this::share);
    }

    /** With a limit of 0, the client has no agent. */
    public Upload start(int from, int to, double bps, int maxSubflows) {
        Upload upload = new Upload(from, to, bps, maxSubflows);
        uploads.add(upload);
        upload.add(upload.talk.first(upload.client, upload.server));
        return upload;
    }

    public void run(long ms) {
        for (long untilMs = fabric.time.nowMs() + ms; fabric.time.nowMs() < untilMs; fabric.time.run(250)) {
            uploads.forEach(Upload::obey);
        }
    }

    private Optional<Route> route(Talk.Leg leg) {
        return fabric.stores.get(0).withTuple(leg.ends.tuple()).stream().findAny()
                .flatMap(connection -> connection.subflow(leg.ends)).map(Subflow::route);
    }

    /** Raises all rates together, and freezes those on each link that fills. */
    private void share() {
        Map<Talk.Leg, List<Port>> rising = new LinkedHashMap<>();
        uploads.stream().flatMap(upload -> upload.legs.stream())
                .forEach(leg -> route(leg).ifPresent(route -> rising.put(
                leg, Stream.concat(Stream.of(route.source()), route.links().stream().map(Link::src))
                        .collect(toList()))));
        Map<Port, Double> left = new HashMap<>();
        rising.values().forEach(ports -> ports.forEach(p -> left.put(p, accessBps.getOrDefault(p, Fabric.LINK_BPS))));
        ratesBps.clear();
        while (!rising.isEmpty()) {
            Map<Port, Long> users = rising.values().stream().flatMap(List::stream)
                    .collect(Collectors.groupingBy(port -> port, Collectors.counting()));
            double step = users.keySet().stream().mapToDouble(p -> left.get(p) / users.get(p)).min().orElseThrow();
            users.forEach((port, count) -> left.merge(port, -step * count, Double::sum));
            rising.keySet().forEach(leg -> ratesBps.merge(leg, step, Double::sum));
            rising.values().removeIf(ports -> ports.stream().anyMatch(port -> left.get(port) < 1));
        }
    }

    /** One connection. */
    public final class Upload {
        public final List<Talk.Leg> legs = new ArrayList<>();
        private final Talk talk;
        private final Nic client;
        private final Nic server;
        private int lastCounter;

        Upload(int from, int to, double bps, int maxSubflows) {
            talk = new Talk(fabric, Version.V1, maxSubflows, uploads.size());
            client = fabric.host(from, "10.1.0." + uploads.size(), bps);
            server = fabric.host(to, "10.2.0." + uploads.size(), bps);
            accessBps.put(client.port, bps);
        }

        public Talk.Leg join() {
            return add(talk.join(client, server));
        }

        /** Puts a subflow on a path, as an operator would. */
        public void force(int index, String path) {
            Talk.Leg leg = legs.get(index);
            String id = fabric.stores.get(0).withTuple(leg.ends.tuple()).get(0).id();
            fabric.tellAll((engine, nowMs) ->
                    engine.reroute(nowMs, id, leg.ends.tuple().srcPort(), List.of(path.split("-"))));
        }

        public void stop() {
            legs.clear();
        }

        public double bps() {
            return legs.stream().mapToDouble(leg -> ratesBps.getOrDefault(leg, 0.0)).sum();
        }

        public List<String> paths() {
            return legs.stream().map(leg -> String.join("-", route(leg).orElseThrow().switches())).collect(toList());
        }

        private Talk.Leg add(Talk.Leg leg) {
            fabric.send(client, leg.syn());
            fabric.time.run(25);
            fabric.send(server, leg.synAck());
            fabric.time.run(15);
            fabric.send(client, leg.ack());
            legs.add(leg);
            leg.stream(Direction.FORWARD, () -> ratesBps.getOrDefault(leg, 0.0));
            client.received.stream().map(Frames::segment).filter(found -> found.tuple().equals(leg.back.tuple()))
                    .flatMap(found -> found.options().pathControl().stream()).findAny().ifPresent(this::obey);
            return leg;
        }

        private void obey() {
            List<Command> commands = talk.commands(client, false);
            client.received.clear();
            server.received.clear();
            for (Command command : commands) {
                if (command.counter() > lastCounter) {
                    lastCounter = command.counter();
                    obey(command.control());
                }
            }
        }

        private void obey(PathControl control) {
            if (control.opens()) {
                IntStream.range(0, control.count()).forEach(i -> join());
            } else {
                legs.removeIf(leg -> leg.pathId % 16 == control.pathId());
                assertFalse(legs.isEmpty(), "told to close the last subflow");
            }
        }
    }
}
