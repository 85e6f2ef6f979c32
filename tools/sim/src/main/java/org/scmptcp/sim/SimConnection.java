package org.scmptcp.sim;

import com.google.common.collect.Lists;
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
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** One connection between two hosts. They manage its addresses and subflows as the host agent does. */
final class SimConnection {
    private static final int FIRST_PORT = 32_768;
    private static final int PORTS = 28_232;
    private static final int MAX_PORT_STEP = 16;
    private static final int FRESH_PORT_TRIES = 100;
    private static final int MAX_PORT_TRIES = 100_000;
    private static final int FIRST_PATH_ID = 1;
    private static final int MAX_PATH_ID = 15;
    /** The most that Linux's own path manager allows: the first and eight joins. */
    private static final int KERNEL_MAX_SUBFLOWS = 9;
    private static final int COMMAND_BYTES = 16;
    private static final long EXTRAS_WAIT_US = Timeline.ms(100);
    private static final long JOIN_TIMEOUT_US = Timeline.seconds(16);
    private static final double MAX_DRAIN_MS = 400;
    private static final int JOIN_ATTEMPTS = 3;

    final Job.Connection plan;
    final Delivery delivery;
    final Outages outages;
    Key clientKey;
    Key serverKey;
    /** How often one of its subflows was still working on a link whose contact ended. */
    int subflowsCut;
    /** The most that were established at once. */
    long mostSubflows;

    private final Simulation simulation;
    private final Random random;
    private final int limit;
    private final Host client;
    private final Host server;
    private final int serverPort;
    private final List<Subflow> subflows = new ArrayList<>();
    /** The subflows that the controller has asked for, by address pair, until the client may open them. */
    private final Queue<List<Nic>> extras = new ArrayDeque<>();
    /** The server's addresses, as it has told the client. */
    private final Set<Nic> announced = new HashSet<>();
    private AddressPairs pairs;
    private boolean joinsAllowed;
    private boolean extrasAllowed;
    private int lastPort;
    private int lastCounter;

    SimConnection(Simulation simulation, Job.Connection plan, Host client, Host server, long seed) {
        this.simulation = simulation;
        this.plan = plan;
        this.client = client;
        this.server = server;
        serverPort = plan.port != null ? plan.port : server.nextServerPort();
        limit = plan.agent ? simulation.job.scenario.maxSubflows : KERNEL_MAX_SUBFLOWS;
        delivery = new Delivery(simulation.time,
                plan.sizeBytes == null ? Double.POSITIVE_INFINITY : inFrames(plan.sizeBytes), this::finish);
        outages = new Outages(simulation.time);
        random = new Random(seed);
        drawKeys();
        lastPort = random.nextInt(PORTS);
    }

    private void drawKeys() {
        clientKey = new Key(random.nextLong());
        serverKey = new Key(random.nextLong());
    }

    void start() {
        simulation.traffic.add(this);
        client.transfers.add(this);
        server.transfers.add(this);
        connect();
    }

    void stop() {
        joinsAllowed = false;
        client.transfers.remove(this);
        server.transfers.remove(this);
        List.copyOf(subflows).forEach(this::close);
        outages.stop();
        delivery.bytes.setBps(0);
        simulation.traffic.remove(this);
    }

    /** The last byte has been sent. Data is delivered in order, so the application waits for the slowest subflow. */
    private void finish() {
        double lagMs = established().filter(each -> each.bps() > 0).mapToDouble(Subflow::lagMs).max().orElse(0);
        mostSubflows = Math.max(mostSubflows, established().count());
        established().forEach(subflow -> subflow.setBps(0));
        simulation.traffic.ratesChanged();
        simulation.time.after(Timeline.ms(lagMs), () -> {
            if (client.transfers.contains(this)) {
                delivery.arrived();
                stop();
            }
        });
    }

    double inFrames(double payload) {
        return payload / simulation.job.payloadShare;
    }

    /** What the application offers, which may be infinite. */
    double demandBps() {
        return plan.demandMbps == null ? Double.POSITIVE_INFINITY : inFrames(plan.demandMbps * 1e6);
    }

    boolean isFirst(Subflow subflow) {
        return subflow.pathId == FIRST_PATH_ID;
    }

    /** The application waits until both hosts have an address, and tries anew if one goes during the handshake. */
    private void connect() {
        if (!subflows.isEmpty() && (subflows.get(0).isStranded() || !subflows.get(0).to.usable)) {
            close(subflows.get(0));
            extras.clear();
            lastCounter = 0;
            drawKeys();
        }
        if (subflows.isEmpty() && !client.usableNics().isEmpty() && !server.usableNics().isEmpty()) {
            List<Nic> pair = List.of(client.usableNics().get(0), server.usableNics().get(0));
            pairs = new AddressPairs(pair);
            pairs.setLocals(client.usableNics());
            open(pair, FIRST_PATH_ID, false);
        }
    }

    void addressesChanged() {
        if (joinsAllowed) {
            pairs.setLocals(client.usableNics());
            advance();
        } else {
            connect();
        }
    }

    /** One of its subflows has begun or ceased to work. News of addresses may have been waiting for that. */
    void workingChanged(boolean works) {
        outages.subflowChanged(works);
        mostSubflows = Math.max(mostSubflows, established().count());
        if (works && (client.isSite || server.isSite)) {
            simulation.time.after(0, this::advance);
        }
    }

    Stream<Subflow> established() {
        return subflows.stream().filter(Subflow::isEstablished);
    }

    Segments segments(Ends ends, int pathId) {
        return new Segments(ends, random.nextInt(), pathId != FIRST_PATH_ID, clientKey, serverKey, plan.dscp);
    }

    /** The server has answered a subflow's handshake. With the first, it has announced its addresses. */
    void accepted(Subflow subflow) {
        if (isFirst(subflow)) {
            joinsAllowed = true;
            pairs.setLocals(client.usableNics());
            announced.addAll(limit > 1 ? server.usableNics() : List.of(subflow.to));
            server.nics.stream().filter(announced::contains).forEach(pairs::addRemote);
            advance();
            simulation.time.after(EXTRAS_WAIT_US, () -> {
                extrasAllowed = true;
                wantFixedExtras();
                advance();
            });
        }
    }

    /** Makes up the number of subflows that the scenario fixes, on each address pair in turn. */
    private void wantFixedExtras() {
        for (int i = subflows.size(); !subflows.isEmpty() && i < plan.subflows; i++) {
            extras.add(subflows.get(i % subflows.size()).pair());
        }
    }

    /** Obeys path control about a subflow, as far as that is safe. New subflows start from the given interface. */
    void obey(Subflow subject, PathControl control, Nic source) {
        if (control.opens() && control.count() < limit) {
            for (int i = 0; i < control.count() && holdingPlaces().count() + extras.size() < limit; i++) {
                extras.add(List.of(source, subject.to));
            }
        } else if (!control.opens() && control.count() == 1 && anotherWorks(subject)) {
            close(subject);
            if (!subject.extra) {
                pairs.bar(subject.pair());
            }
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
        withPathId(command.control().pathId()).ifPresent(subject -> command.addressId()
                .filter(id -> command.control().opens()).map(pairs::local).orElse(Optional.of(subject.from))
                .ifPresent(source -> obeyGently(subject, command.control(), source)));
    }

    /** A subflow that carries data gets no more, and is closed two round trips later if another still works. */
    private void obeyGently(Subflow subject, PathControl control, Nic source) {
        if (control.opens() || !subject.works()) {
            obey(subject, control, source);
        } else if (subject.carries() && anotherWorks(subject)) {
            subject.setDraining(true);
            double drainMs = Math.min(MAX_DRAIN_MS, 2 * subject.idleRoundTripMs());
            simulation.time.after(Timeline.ms(drainMs), () -> {
                if (subject.isEstablished()) {
                    subject.setDraining(false);
                    obey(subject, control, source);
                }
            });
        }
    }

    /** Opens what is wanted and fits: address pairs first, and then the controller's extra subflows. */
    private void advance() {
        if (!joinsAllowed) {
            return;
        }
        // Until another works, stranded subflows stay, and go on if their address returns.
        subflows.stream().filter(Subflow::works).findFirst().ifPresent(carrier -> {
            announce(carrier);
            List.copyOf(subflows).stream().filter(each -> each.isStranded() && anotherWorks(each)).forEach(this::close);
        });
        if (holdingPlaces().findAny().isEmpty()) {
            pairs.startAgain();
        }
        while (holdingPlaces().filter(each -> !each.extra).count() < limit) {
            Optional<List<Nic>> pair = pairs.next(this::isServed, this::use);
            if (pair.isEmpty() || !makeRoom()) {
                break;
            }
            pairs.take(pair.get());
            join(pair.get(), false, 1);
        }
        while (extrasAllowed && !extras.isEmpty()) {
            List<Nic> pair = extras.remove();
            if (hasRoom() && pairs.mayJoin(pair)) {
                join(pair, true, 1);
            }
        }
    }

    /** The server's ADD_ADDR and REMOVE_ADDR, which need a subflow that works. */
    private void announce(Subflow carrier) {
        for (Nic nic : server.nics) {
            boolean added = nic.usable && limit > 1 && announced.add(nic);
            if (added || !nic.usable && announced.remove(nic)) {
                simulation.time.after(Timeline.ms(carrier.back.delayMs()), () -> heardOf(nic, added));
            }
        }
    }

    private void heardOf(Nic remote, boolean added) {
        if (added) {
            pairs.addRemote(remote);
        } else {
            pairs.removeRemote(remote);
            List.copyOf(subflows).stream().filter(each -> each.to == remote && (!each.works() || anotherWorks(each)))
                    .forEach(this::close);
        }
        advance();
    }

    private boolean anotherWorks(Subflow except) {
        return subflows.stream().anyMatch(other -> other != except && other.carries() && !other.isStranded());
    }

    private Stream<Subflow> holdingPlaces() {
        return subflows.stream().filter(subflow -> !subflow.isStranded());
    }

    private boolean isServed(List<Nic> pair) {
        return holdingPlaces().anyMatch(each -> !each.extra && each.pair().equals(pair));
    }

    private long use(List<Nic> pair) {
        return holdingPlaces().filter(each -> !each.extra).flatMap(each -> each.pair().stream()).filter(pair::contains)
                .count();
    }

    /** An address pair takes the place of a stranded subflow, or of the newest extra one that is surplus. */
    private boolean makeRoom() {
        if (!hasRoom()) {
            subflows.stream().filter(Subflow::isStranded).findFirst()
                    .or(() -> Lists.reverse(subflows).stream().filter(this::isSurplus).findFirst())
                    .ifPresent(this::close);
        }
        return hasRoom();
    }

    private boolean isSurplus(Subflow subflow) {
        return subflow.extra && anotherWorks(subflow)
                && subflows.stream().anyMatch(other -> other != subflow && other.pair().equals(subflow.pair()));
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

    private void join(List<Nic> pair, boolean extra, int attempt) {
        Subflow subflow = open(pair, freePathId(), extra);
        simulation.time.after(JOIN_TIMEOUT_US, () -> {
            if (subflow.isConnecting()) {
                close(subflow);
                if ((attempt < JOIN_ATTEMPTS || !anotherWorks(subflow)) && pairs.mayJoin(pair)) {
                    join(pair, extra, attempt + 1);
                }
                advance();
            }
        });
    }

    private Subflow open(List<Nic> pair, int pathId, boolean extra) {
        Tuple tuple = freeTuple(pair);
        Subflow subflow = new Subflow(simulation, this, pair, tuple, pathId, extra);
        subflows.add(subflow);
        simulation.sockets.add(subflow);
        subflow.connect(
                plan.agent ? Optional.of(PathInfo.of(pathId, limit)) : Optional.empty(), pairs.addressId(subflow.from));
        return subflow;
    }

    /** Where few ports are left, that of a closed subflow will do. */
    private Tuple freeTuple(List<Nic> pair) {
        for (int tries = 0; tries < MAX_PORT_TRIES; tries++) {
            lastPort = (lastPort + 1 + random.nextInt(MAX_PORT_STEP)) % PORTS;
            Tuple tuple = Tuple.of(
                    Frame.UNTAGGED, pair.get(0).address, FIRST_PORT + lastPort, pair.get(1).address, serverPort);
            if (!(tries < FRESH_PORT_TRIES ? simulation.sockets.isTaken(tuple) : simulation.sockets.isInUse(tuple))) {
                return tuple;
            }
        }
        throw new IllegalStateException("two hosts have too many subflows open to port " + serverPort);
    }

    private void close(Subflow subflow) {
        subflow.close();
        subflows.remove(subflow);
        simulation.sockets.release(subflow);
    }
}
