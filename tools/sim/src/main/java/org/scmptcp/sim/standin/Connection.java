package org.scmptcp.sim.standin;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;
import org.scmptcp.sim.Segments;

/**
 * One MPTCP connection between two sites. Its client keeps a subflow for each pair of antennas that have carrier, and
 * obeys the controller's commands. It knows the server's addresses without being told.
 */
final class Connection {
    private static final int FIRST_PATH_ID = 1;
    private static final int FIRST_PORT = 32_768;
    private static final int PORTS = 28_232;
    private static final int FIRST_SERVER_PORT = 1024;
    private static final int COMMAND_BYTES = 16;

    final List<Subflow> subflows = new ArrayList<>();
    private final Stage stage;
    private final List<Antenna> client;
    private final List<Antenna> server;
    private final int serverPort;
    private final double mbps;
    private final int limit;
    private final Random random;
    /** The pairs whose subflow the controller has closed, until one of them loses its carrier. */
    private final Set<List<Port>> barred = new HashSet<>();
    /** The subflows that the controller has asked for, until they may be opened. */
    private final Queue<List<Port>> extras = new ArrayDeque<>();
    private Key clientKey;
    private Key serverKey;
    private boolean running;
    private boolean joinable;
    private int lastCounter;

    Connection(Stage stage, int number, List<List<Antenna>> ends, double mbps, int limit) {
        this.stage = stage;
        this.mbps = mbps;
        this.limit = limit;
        client = ends.get(0);
        server = ends.get(1);
        serverPort = FIRST_SERVER_PORT + number % (FIRST_PORT - FIRST_SERVER_PORT);
        random = new Random(number);
    }

    void setRunning(boolean now) {
        running = now;
        if (now) {
            review();
        } else {
            List.copyOf(subflows).forEach(this::close);
        }
    }

    boolean isRunning() {
        return running;
    }

    boolean works() {
        return subflows.stream().anyMatch(Subflow::works);
    }

    Segments segments(Ends ends, int pathId) {
        return new Segments(ends, random.nextInt(), pathId != FIRST_PATH_ID, clientKey, serverKey, 0);
    }

    /** Its rate is spread evenly over the subflows that work, whatever the links could carry. */
    void share() {
        long working = subflows.stream().filter(Subflow::works).count();
        subflows.forEach(subflow -> subflow.setMbps(subflow.works() ? mbps / working : 0));
    }

    /** Drops the subflows that have lost an antenna, and opens those that are wanted and fit. */
    void review() {
        if (!running) {
            return;
        }
        joinable |= works();
        List.copyOf(subflows).stream().filter(subflow -> !isUp(subflow.pair)).forEach(this::close);
        barred.removeIf(pair -> !isUp(pair) || subflows.isEmpty());
        List<List<Port>> wanted = ports(client).flatMap(from -> ports(server).map(to -> List.of(from, to)))
                .filter(pair -> !barred.contains(pair) && subflows.stream().noneMatch(each -> each.pair.equals(pair)))
                .collect(toList());
        if (joinable) {
            wanted.forEach(this::joinPair);
            extras.stream().filter(Connection::isUp).forEach(pair -> join(pair, true));
            extras.clear();
        } else if (subflows.isEmpty() && !wanted.isEmpty()) {
            clientKey = new Key(random.nextLong());
            serverKey = new Key(random.nextLong());
            extras.clear();
            open(wanted.get(0), FIRST_PATH_ID, false);
        }
    }

    /** A pair of antennas takes the place of an extra subflow. */
    private void joinPair(List<Port> pair) {
        if (subflows.size() >= limit) {
            subflows.stream().filter(each -> each.extra && anotherWorks(each)).findAny().ifPresent(this::close);
        }
        join(pair, false);
    }

    void obey(Subflow subject, PathControl control, Port source) {
        stage.count(Stage.Event.COMMANDS);
        if (control.opens()) {
            for (int i = 0; i < control.count() && extras.size() < limit; i++) {
                extras.add(List.of(source, subject.pair.get(1)));
            }
        } else if (anotherWorks(subject)) {
            close(subject);
            barred.add(subject.pair);
        }
        review();
    }

    /** Obeys the command that ends a segment, if its counter is new and its tag is right. */
    void obeySigned(Segment segment) {
        Command command = segment.options().command().orElseThrow();
        byte[] frame = segment.frame().bytes();
        byte[] signed = command.encode(Version.V1, clientKey, serverKey, false);
        if (command.counter() > lastCounter
                && Arrays.equals(signed, 0, COMMAND_BYTES, frame, frame.length - COMMAND_BYTES, frame.length)) {
            lastCounter = command.counter();
            Optional<Port> named = command.addressId()
                    .flatMap(id -> ports(client).filter(port -> port.antenna.addressId == id).findAny());
            withPathId(command.control().pathId())
                    .ifPresent(subject -> obey(subject, command.control(), named.orElse(subject.pair.get(0))));
        }
    }

    private void join(List<Port> pair, boolean extra) {
        if (subflows.size() < limit) {
            int pathId = FIRST_PATH_ID + 1;
            while (withPathId(pathId).isPresent()) {
                pathId++;
            }
            open(pair, pathId, extra);
        }
    }

    private void open(List<Port> pair, int pathId, boolean extra) {
        Tuple tuple;
        do {
            tuple = Tuple.of(Frame.UNTAGGED, pair.get(0).antenna.address, FIRST_PORT + random.nextInt(PORTS),
                    pair.get(1).antenna.address, serverPort);
        } while (stage.sockets.containsKey(tuple));
        Subflow subflow = new Subflow(stage, this, pair, tuple, pathId, extra);
        subflows.add(subflow);
        subflow.connect(limit);
    }

    private void close(Subflow subflow) {
        subflows.remove(subflow);
        subflow.close();
        share();
    }

    private boolean anotherWorks(Subflow except) {
        return subflows.stream().anyMatch(other -> other != except && other.works());
    }

    private Optional<Subflow> withPathId(int pathId) {
        return subflows.stream().filter(subflow -> subflow.pathId == pathId).findAny();
    }

    private static Stream<Port> ports(List<Antenna> site) {
        return site.stream().flatMap(antenna -> Stream.ofNullable(antenna.port));
    }

    private static boolean isUp(List<Port> pair) {
        return pair.stream().allMatch(Port::isUp);
    }
}
