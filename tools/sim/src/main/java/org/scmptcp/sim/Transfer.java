package org.scmptcp.sim;

import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** One connection between two hosts of its own. The client manages its subflows as the host agent does. */
final class Transfer {
    private static final int SERVER_PORT = 5001;
    private static final int FIRST_PORT = 32_768;
    private static final int PORTS = 28_232;
    private static final int MAX_PORT_STEP = 16;
    private static final int FIRST_PATH_ID = 1;
    private static final int MAX_PATH_ID = 15;
    /** The most that Linux's own path manager allows: the first and eight joins. */
    private static final int KERNEL_MAX_SUBFLOWS = 9;
    private static final int COMMAND_BYTES = 16;
    private static final long EXTRAS_WAIT_US = Timeline.ms(100);
    private static final long JOIN_TIMEOUT_US = Timeline.seconds(16);
    private static final int JOIN_ATTEMPTS = 3;

    final Job.Connection plan;
    final Meter received;
    final Key clientKey;
    final Key serverKey;

    private final Simulation simulation;
    private final Random random;
    private final int limit;
    private final List<Nic> clients = new ArrayList<>();
    private final List<Nic> servers = new ArrayList<>();
    private final List<Subflow> subflows = new ArrayList<>();
    /** The last subflow of each client port. A closed one stays, to answer its FIN. */
    private final Map<Integer, Subflow> byPort = new HashMap<>();
    /** The address pairs that have had their subflow. One that was closed does not get another. */
    private final Set<List<Nic>> paired = new HashSet<>();
    /** The subflows that the controller has asked for, by address pair, until the client may open them. */
    private final Queue<List<Nic>> extras = new ArrayDeque<>();
    private boolean joinsAllowed;
    private boolean extrasAllowed;
    private int lastPort;
    private int lastCounter;

    Transfer(Simulation simulation, Job.Connection plan, int maxSubflows, long seed) {
        this.simulation = simulation;
        this.plan = plan;
        limit = plan.agent ? maxSubflows : KERNEL_MAX_SUBFLOWS;
        received = new Meter(simulation.time);
        random = new Random(seed);
        clientKey = new Key(random.nextLong());
        serverKey = new Key(random.nextLong());
        lastPort = random.nextInt(PORTS);
        plan.sender.forEach(name -> clients.add(simulation.network.attach(name, plan.accessMbps,
                segment -> byPort.get(segment.tuple().dstPort()).atClient(segment))));
        plan.receiver.forEach(name -> servers.add(simulation.network.attach(name, plan.accessMbps,
                segment -> byPort.get(segment.tuple().srcPort()).atServer(segment))));
    }

    void start() {
        simulation.traffic.add(this);
        List<Nic> pair = List.of(clients.get(0), servers.get(0));
        paired.add(pair);
        open(pair, FIRST_PATH_ID);
    }

    void stop() {
        joinsAllowed = false;
        subflows.forEach(Subflow::close);
        subflows.clear();
        received.setBps(0);
        simulation.traffic.remove(this);
    }

    Stream<Subflow> established() {
        return subflows.stream().filter(Subflow::isEstablished);
    }

    Segments segments(Ends ends, int pathId) {
        return new Segments(ends, random.nextInt(), pathId != FIRST_PATH_ID, clientKey, serverKey);
    }

    /** The server has answered a subflow's handshake. With the first, it has announced its addresses. */
    void accepted(Subflow subflow) {
        if (subflow.pathId == FIRST_PATH_ID) {
            joinsAllowed = true;
            advance();
            simulation.time.after(EXTRAS_WAIT_US, () -> {
                extrasAllowed = true;
                advance();
            });
        }
    }

    /** Obeys path control about a subflow, as far as that is safe. New subflows start from the given interface. */
    void obey(Subflow subject, PathControl control, Nic source) {
        if (control.opens() && control.count() < limit) {
            for (int i = 0; i < control.count() && subflows.size() + extras.size() < limit; i++) {
                extras.add(List.of(source, subject.to));
            }
        } else if (!control.opens() && control.count() == 1
                && subflows.stream().anyMatch(other -> other != subject && other.works())) {
            close(subject);
        }
        advance();
    }

    /** Obeys the command that ends a segment, if its tag is right and its counter is new. */
    void obeySigned(Segment segment) {
        Command command = segment.options().command().orElseThrow();
        byte[] frame = segment.frame().bytes();
        boolean authentic = Arrays.equals(command.encode(Version.V1, clientKey, serverKey, false),
                Arrays.copyOfRange(frame, frame.length - COMMAND_BYTES, frame.length));
        if (!plan.agent || !authentic || command.counter() <= lastCounter) {
            return;
        }
        lastCounter = command.counter();
        if (!command.control().opens() || command.addressId().orElse(0) < clients.size()) {
            withPathId(command.control().pathId()).ifPresent(subject -> obey(subject, command.control(),
                    command.addressId().filter(id -> id < clients.size()).map(clients::get).orElse(subject.from)));
        }
    }

    /** Opens what is wanted and fits: address pairs first, and then the controller's extra subflows. */
    private void advance() {
        while (joinsAllowed && hasRoom() && paired.size() < clients.size() * servers.size()) {
            List<Nic> pair = Lists.cartesianProduct(clients, servers).stream().filter(each -> !paired.contains(each))
                    .min(Comparator.comparingLong(this::use).thenComparingInt(each -> servers.indexOf(each.get(1))))
                    .map(List::copyOf).orElseThrow();
            paired.add(pair);
            join(pair, 1);
        }
        while (joinsAllowed && extrasAllowed && !extras.isEmpty()) {
            List<Nic> pair = extras.remove();
            if (hasRoom()) {
                join(pair, 1);
            }
        }
    }

    private long use(List<Nic> pair) {
        return subflows.stream().flatMap(each -> Stream.of(each.from, each.to)).filter(pair::contains).count();
    }

    /** No join gets the first subflow's path id, even after that has closed. */
    private boolean hasRoom() {
        return subflows.size() < limit && freePathId() <= MAX_PATH_ID;
    }

    private int freePathId() {
        int pathId = FIRST_PATH_ID + 1;
        while (withPathId(pathId).isPresent()) {
            pathId++;
        }
        return pathId;
    }

    private Optional<Subflow> withPathId(int pathId) {
        return subflows.stream().filter(subflow -> subflow.pathId == pathId).findAny();
    }

    private void join(List<Nic> pair, int attempt) {
        Subflow subflow = open(pair, freePathId());
        simulation.time.after(JOIN_TIMEOUT_US, () -> {
            if (subflow.isConnecting()) {
                close(subflow);
                if (attempt < JOIN_ATTEMPTS) {
                    join(pair, attempt + 1);
                }
                advance();
            }
        });
    }

    private Subflow open(List<Nic> pair, int pathId) {
        do {
            lastPort = (lastPort + 1 + random.nextInt(MAX_PORT_STEP)) % PORTS;
        } while (subflows.contains(byPort.get(FIRST_PORT + lastPort)));
        Nic from = pair.get(0);
        Nic to = pair.get(1);
        Tuple tuple = Tuple.of(Frame.UNTAGGED, from.address, FIRST_PORT + lastPort, to.address, SERVER_PORT);
        Subflow subflow = new Subflow(simulation, this, from, to, tuple, pathId);
        subflows.add(subflow);
        byPort.put(tuple.srcPort(), subflow);
        subflow.connect(plan.agent ? Optional.of(PathInfo.of(pathId, limit)) : Optional.empty());
        return subflow;
    }

    private void close(Subflow subflow) {
        subflow.close();
        subflows.remove(subflow);
    }
}
