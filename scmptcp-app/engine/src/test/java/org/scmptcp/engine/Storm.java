package org.scmptcp.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Refusal;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Version;

/** One seeded history of traffic, faults, plans and operators' orders on a fake network, and the calm after it. */
final class Storm {
    private static final int SWITCHES = 9;
    private static final List<Link> LINKS = Graphs.lattice(3, 3);
    private static final int STEPS = 40;

    private final Fabric fabric = new Fabric(LINKS);
    private final Random random;
    private final List<Party> parties = new ArrayList<>();
    private final Set<Link> cut = new LinkedHashSet<>();
    private boolean raging = true;
    private boolean silent;

    Storm(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        fabric.set(Settings.POLICY, any(List.of(Policy.values())));
        fabric.set(Settings.CONTROL_DELAY_MS, any(List.of(0, 0, 50)));
        fabric.set(Settings.IDLE_TIMEOUT_S, 3);
        fabric.set(Settings.RETENTION_S, 5);
        fabric.installMs = rules -> !raging ? Fabric.INSTALL_MS
                : (random.nextInt(12) == 0 ? -1 : 1) * (1 + random.nextInt(random.nextInt(8) == 0 ? 900 : 30));
        for (int number = 0; number < 3; number++) {
            parties.add(new Party(number));
        }
    }

    void rage() {
        List<Runnable> events = List.of(() -> any(parties).open(), () -> any(parties).open(), this::flap, this::plan,
                this::order, () -> fabric.attach(any(parties).clients.get(0), 1 + random.nextInt(SWITCHES), 20e6));
        for (int step = 0; step < STEPS; step++) {
            any(events).run();
            fabric.time.run(random.nextInt(random.nextBoolean() ? 20 : 800));
        }
    }

    /** Every subflow that its hosts still have must work, in the end without the controller. */
    void calm() {
        raging = false;
        cut.forEach(fabric::heal);
        fabric.time.run(Pin.RETRY_MS + 3000);
        for (Party party : parties) {
            for (Talk.Leg leg : List.copyOf(party.open)) {
                assertEquals(leg.from.port.switchId(), leg.path().get(0));
                fabric.carry(leg.to, leg.from, leg.data(Direction.REVERSE, 0));
                assertTrue(!party.open.contains(leg) || fabric.tables.rules()
                        .anyMatch(rule -> rule.ingress() && rule.tuple().equals(leg.ends.tuple())), "not pinned");
            }
        }
        silent = true;
        fabric.time.run(20_000);
        fabric.assertNothingRemains();
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void flap() {
        Link link = any(LINKS);
        if (cut.add(link)) {
            fabric.cut(link);
            fabric.time.after(random.nextInt(3000), () -> {
                cut.remove(link);
                fabric.heal(link);
            });
        }
    }

    /** The links of the plan need not keep to it. */
    private void plan() {
        long nowMs = fabric.time.nowMs();
        List<Contact> contacts = new ArrayList<>();
        LINKS.stream().filter(link -> random.nextInt(3) == 0)
                .forEach(link -> contacts.add(Contact.between(link, nowMs, nowMs + 1 + random.nextInt(6000))));
        for (Party party : parties) {
            party.clients.forEach(nic -> contacts.add(
                    Contact.access(nic.station(), nic.port.switchId(), nowMs, nowMs + 1 + random.nextInt(9000))
                            .toBuilder().terminal(party.server.address.toString()).build()));
        }
        ContactPlan plan = ContactPlan.of(nowMs, nowMs + 7000, contacts);
        fabric.tell((engine, at) -> engine.planChanged(at, Optional.of(plan)));
    }

    private void order() {
        if (fabric.connections().isEmpty()) {
            return;
        }
        Connection connection = any(fabric.connections());
        int port = any(connection.subflows()).ends().tuple().srcPort();
        Drain drain = Drain.ofLink(any(LINKS), 0);
        List<BiFunction<Engine, Long, List<Decision>>> orders = List.of(
                (engine, at) -> engine.close(at, connection.id(), port),
                (engine, at) -> engine.reroute(at, connection.id(), port, List.of()),
                (engine, at) -> engine.drain(at, drain));
        try {
            fabric.tell(any(orders));
        } catch (Refusal refusal) {
            assertNotEquals(Refusal.Kind.BAD_INPUT, refusal.kind());
        }
    }

    /** Loses, repeats and delays frames while the storm lasts. */
    private void send(Nic from, byte[] frame, long countedBytes) {
        for (int copies = raging ? any(List.of(0, 1, 1, 1, 1, 1, 2)) : 1; copies > 0; copies--) {
            fabric.time.after(raging ? random.nextInt(15) : 0, () -> fabric.send(from, frame, countedBytes));
        }
    }

    /**
     * A connection's hosts. They repeat what is not answered, and obey every close, even one that they should not get.
     */
    private final class Party {
        private static final int MAX_LEGS = 4;

        final Talk talk = new Talk(fabric, any(List.of(Version.values())), MAX_LEGS, random.nextLong());
        final List<Nic> clients = new ArrayList<>();
        final Nic server;
        final List<Talk.Leg> open = new ArrayList<>();
        final List<Talk.Leg> legs = new ArrayList<>();
        final Set<Talk.Leg> closed = new HashSet<>();
        final Set<Talk.Leg> accepted = new HashSet<>();

        Party(int number) {
            for (int antenna = 1; antenna <= 2; antenna++) {
                clients.add(fabric.host(1 + random.nextInt(SWITCHES), "10.0." + number + "." + antenna, 20e6));
            }
            server = fabric.host(1 + random.nextInt(SWITCHES), "10.0." + number + ".9", 20e6);
            clients.forEach(client -> client.listener = this::atClient);
            server.listener = this::atServer;
            fabric.time.every(200, this::talk);
        }

        void open() {
            if (legs.isEmpty() || !open.isEmpty() && legs.size() < MAX_LEGS) {
                Talk.Leg leg = legs.isEmpty() ? talk.first(clients.get(0), server) : talk.join(any(clients), server);
                legs.add(leg);
                send(leg.from, leg.syn(), 80);
            }
        }

        private void talk() {
            for (Talk.Leg leg : silent ? List.<Talk.Leg>of() : legs) {
                if (open.contains(leg)) {
                    send(leg.from, accepted.contains(leg) ? leg.data(Direction.FORWARD, 0) : leg.ack(), 100_000);
                } else if (!closed.contains(leg)) {
                    send(leg.from, leg.syn(), 80);
                }
            }
        }

        private Optional<Talk.Leg> leg(Segment segment) {
            return legs.stream().filter(leg -> !closed.contains(leg)
                    && leg.ends.tuple().canonical().equals(segment.tuple().canonical())).findAny();
        }

        private void atServer(Segment segment) {
            leg(segment).filter(leg -> !silent).ifPresent(leg -> {
                if (!segment.isSyn()) {
                    accepted.add(leg);
                }
                send(server, segment.isSyn() ? leg.synAck() : leg.data(Direction.REVERSE, 0), 2000);
            });
        }

        private void atClient(Segment segment) {
            leg(segment).filter(leg -> segment.isSynAck() && !open.contains(leg)).ifPresent(leg -> {
                open.add(leg);
                send(leg.from, leg.ack(), 80);
                segment.options().pathControl().ifPresent(this::obey);
            });
            segment.options().command().map(Command::control).ifPresent(this::obey);
        }

        private void obey(PathControl control) {
            open.stream().filter(leg -> !control.opens() && leg.pathId == control.pathId()).findAny().ifPresent(leg -> {
                open.remove(leg);
                closed.add(leg);
                assertFalse(open.isEmpty(), "the last subflow was closed");
            });
        }
    }
}
