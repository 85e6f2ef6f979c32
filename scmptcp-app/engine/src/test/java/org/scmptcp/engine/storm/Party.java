package org.scmptcp.engine.storm;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/**
 * One connection's hosts, and someone who forges joins to it. The hosts repeat what is not answered, and obey every
 * command, even a close that they should not get.
 */
final class Party {
    static final long PERIOD_MS = 250;
    private static final int MAX_LIVE = 4;
    /** So no path id is used twice. */
    private static final int MAX_SUBFLOWS = 12;
    private static final int FORGED_PORT = 80;

    final List<Nic> clients = new ArrayList<>();
    final Nic server;
    final List<Subflow> subflows = new ArrayList<>();

    private final Fabric fabric;
    private final Weather weather;
    private final int vlan;
    private final Talk talk;
    /** It makes the same tokens, and has path ids of its own. */
    private final Talk forger;
    private final List<Talk.Leg> forged = new ArrayList<>();
    /** The subflows that the hosts ended of their own accord. */
    private final List<Subflow> unbidden = new ArrayList<>();
    /** The last join is open too, though it is not among the subflows. */
    private boolean joinedLast;
    private int lastCommand;
    private boolean silent;

    Party(Fabric fabric, Weather weather, int number) {
        this.fabric = fabric;
        this.weather = weather;
        vlan = weather.any(List.of(Frame.UNTAGGED, Frame.UNTAGGED, 10, 20));
        Version version = weather.any(List.of(Version.values()));
        long seed = weather.random.nextLong();
        talk = new Talk(fabric, version, MAX_LIVE, seed);
        forger = new Talk(fabric, version, MAX_LIVE, seed);
        for (int antenna = 1; antenna <= 2; antenna++) {
            clients.add(host(number, antenna));
        }
        server = host(number, 9);
        clients.forEach(client -> client.listener = this::atClient);
        server.listener = this::atServer;
        fabric.time.after(PERIOD_MS, this::talk);
    }

    static boolean isForged(Tuple tuple) {
        return tuple.dstPort() == FORGED_PORT;
    }

    private Nic host(int number, int last) {
        return fabric.host(1 + weather.random.nextInt(Storm.SWITCHES), "10.0." + number + "." + last,
                weather.any(List.of(20e6, 100e6)), vlan);
    }

    /** Opens the connection, or a join if there is room for one. */
    void open() {
        if (subflows.isEmpty()) {
            start(talk.first(clients.get(0), server));
        } else if (subflows.stream().anyMatch(Subflow::isOpen)) {
            join(weather.any(clients));
        }
    }

    private void join(Nic from) {
        if (subflows.size() < MAX_SUBFLOWS && subflows.stream().filter(each -> !each.closed).count() < MAX_LIVE) {
            start(talk.join(from, server));
        }
    }

    private void start(Talk.Leg leg) {
        // Ports are drawn at random, and a host uses none twice.
        if (subflows.stream().anyMatch(each -> each.leg.ends.tuple().equals(leg.ends.tuple()))) {
            return;
        }
        weather.note("opens", leg.ends.tuple());
        subflows.add(new Subflow(leg));
        weather.send(leg.from, leg.syn(), 80);
    }

    /** Ends a subflow that is not the last. */
    void end() {
        List<Subflow> open = subflows.stream().filter(Subflow::isOpen).collect(toList());
        if (open.size() > 1) {
            Subflow subflow = weather.any(open);
            subflow.end();
            unbidden.add(subflow);
        }
    }

    /** The hosts stop, and only some say so. */
    void fallSilent() {
        silent = true;
        if (weather.oneIn(2)) {
            subflows.stream().filter(Subflow::isOpen).forEach(Subflow::end);
        }
    }

    /** A join that goes through at once, whatever the limits. */
    Talk.Leg lastJoin() {
        joinedLast = true;
        return talk.join(subflows.stream().filter(Subflow::isOpen).findFirst().orElseThrow().leg.from, server);
    }

    /** Sends a burst of joins with the right token. Some of their SYN/ACKs get a third ACK with a wrong HMAC. */
    void forge() {
        Nic from = weather.any(clients);
        int count = 1 + weather.random.nextInt(weather.oneIn(8) ? 20 : 3);
        weather.note("forges " + count + " joins from", from.address);
        for (int i = 0; i < count; i++) {
            Talk.Leg leg = forger.forgedJoin(from, server).between(from.to(server, 1 + forged.size(), FORGED_PORT));
            forged.add(leg);
            weather.send(from, leg.syn(), 80);
        }
    }

    private void talk() {
        if (silent) {
            return;
        }
        for (Subflow subflow : subflows) {
            if (subflow.isOpen()) {
                weather.send(subflow.leg.from, subflow.accepted ? subflow.data : subflow.leg.ack(), subflow.bytes);
            } else if (!subflow.closed) {
                weather.send(subflow.leg.from, subflow.leg.syn(), 80);
            }
        }
        fabric.time.after(PERIOD_MS, this::talk);
    }

    private Optional<Subflow> subflow(Tuple fromClient) {
        for (Subflow subflow : subflows) {
            if (!subflow.closed && subflow.leg.ends.tuple().equals(fromClient)) {
                return Optional.of(subflow);
            }
        }
        return Optional.empty();
    }

    private void atServer(Segment segment) {
        if (silent || weather.loses()) {
            return;
        }
        if (isForged(segment.tuple()) && segment.isSyn() && segment.tuple().dst().equals(server.address)) {
            weather.send(server, forged.get(segment.tuple().srcPort() - 1).synAck(), 80);
        }
        subflow(segment.tuple()).ifPresent(subflow -> {
            subflow.arrivals++;
            weather.send(server, segment.isSyn() ? subflow.leg.synAck() : subflow.answer, 2000);
        });
    }

    private void atClient(Segment segment) {
        if (silent || weather.loses()) {
            return;
        }
        Tuple tuple = segment.tuple().reversed();
        if (isForged(tuple) && tuple.dst().equals(server.address) && weather.oneIn(2)) {
            Talk.Leg leg = forged.get(tuple.srcPort() - 1);
            weather.send(leg.from, leg.ack(), 80);
        }
        subflow(tuple).ifPresent(subflow -> {
            subflow.answers++;
            if (segment.isSynAck() && !subflow.established) {
                subflow.established = true;
                weather.send(subflow.leg.from, subflow.leg.ack(), 80);
                segment.options().pathControl().ifPresent(this::obey);
            }
            subflow.accepted |= subflow.established && segment.isPlainAck();
            segment.options().command().filter(command -> command.counter() > lastCommand).ifPresent(command -> {
                lastCommand = command.counter();
                obey(command.control());
            });
        });
    }

    private void obey(PathControl control) {
        weather.note("obeys", control);
        subflows.stream().filter(each -> each.isOpen() && each.leg.pathId == control.pathId()).findAny()
                .ifPresent(subject -> {
                    for (int i = 0; control.opens() && i < control.count(); i++) {
                        join(subject.leg.from);
                    }
                    if (!control.opens()) {
                        close(subject);
                    }
                });
    }

    /** Only an engine that has missed the end of another subflow may ask for the last. The hosts then refuse. */
    private void close(Subflow subject) {
        if (subflows.stream().anyMatch(other -> other != subject && other.isOpen())) {
            subject.end();
        } else if (!joinedLast) {
            assertTrue(unbidden.stream().anyMatch(ended -> !fabric.store.withTuple(ended.leg.ends.tuple()).isEmpty()),
                    () -> "the last subflow was closed: " + subject.leg.ends.tuple() + ", of "
                            + fabric.store.withTuple(subject.leg.ends.tuple()));
        }
    }

    /** A subflow as its client knows it. */
    final class Subflow {
        final Talk.Leg leg;
        final byte[] data;
        final byte[] answer;
        /** What each of its data segments counts for. The larger fills a link. */
        final long bytes = weather.any(List.of(100_000, 750_000));
        /** How many segments have reached its server, and its client. */
        int arrivals;
        int answers;
        boolean established;
        /** Tells whether its third ACK has been acknowledged. */
        boolean accepted;
        boolean closed;

        Subflow(Talk.Leg leg) {
            this.leg = leg;
            data = leg.data(Direction.FORWARD, 0);
            answer = leg.data(Direction.REVERSE, 0);
        }

        void end() {
            closed = true;
            boolean resets = weather.oneIn(3);
            weather.note(resets ? "resets" : "closes", leg.ends.tuple());
            weather.send(leg.from, resets ? leg.reset(Direction.FORWARD) : leg.fin(Direction.FORWARD), 80);
            if (!resets) {
                weather.send(leg.to, leg.fin(Direction.REVERSE), 80);
            }
        }

        boolean isOpen() {
            return established && !closed;
        }
    }
}
