package org.scmptcp.engine.storm;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Floods;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Tuple;

/** One seeded history of traffic, faults, plans and operators' orders on a fake network, and the calm after it. */
final class Storm {
    static final int SWITCHES = 9;
    private static final List<Link> LINKS = Graphs.lattice(3, 3);
    private static final int STEPS = 40;
    private static final int MAX_STREAMERS = 5;
    private static final List<Setting<Integer>> LIMITS = List.of(Settings.MAX_FLOWS, Settings.MAX_SWITCH_RULES,
            Settings.MAX_FLOW_RATE, Settings.MAX_PORT_RATE, Settings.MAX_PORT_FLOWS);
    /** For a hung rule set, a recovery, and a failed flow's next try. */
    private static final long SETTLING_MS = 30_000;
    private static final List<Integer> BLIND_PORTS = List.of(0, 0, 0, 3, 15, 15, 15, 207);

    final Fabric fabric = new Fabric(List.of());
    final Weather weather;
    private final List<Party> parties = new ArrayList<>();
    private final List<Streamer> streamers = new ArrayList<>();
    private final Lookout lookout = new Lookout(fabric, parties, streamers);
    private final Set<Link> cut = new LinkedHashSet<>();
    private final Set<String> rebooting = new HashSet<>();
    private final List<Nic> hosts = new ArrayList<>();
    private final Set<Address> moved = new HashSet<>();
    private boolean restarting;
    private boolean withUdp;

    Storm(long seed) {
        weather = new Weather(fabric, seed, lookout::checkAll);
        int blind = weather.any(BLIND_PORTS);
        weather.note("has blind ports:", blind);
        fabric.connect(LINKS, blind);
        // When a host has moved, its flows' exits go without waiting for the frames that are on their way.
        fabric.mayLackExit = tuple -> fabric.tables.robbedOfExit.contains(tuple) || moved.contains(tuple.src())
                || moved.contains(tuple.dst());
        fabric.set(Settings.POLICY, weather.any(List.of(Policy.values())));
        fabric.set(Settings.IDLE_TIMEOUT_S, 3);
        fabric.set(Settings.RETENTION_S, 5);
        weather.note("runs", fabric.engine.settings().get(Settings.POLICY));
        if (weather.oneIn(4)) {
            Setting<Integer> limit = weather.any(LIMITS);
            int value = 2 + weather.random.nextInt(10);
            weather.note("limits " + limit.name() + " to", value);
            fabric.set(limit, value);
        }
        for (int number = 0; number < 3; number++) {
            Party party = new Party(fabric, weather, number);
            parties.add(party);
            hosts.addAll(party.clients);
            hosts.add(party.server);
        }
    }

    /** It gives the seed another history. */
    Storm withUdp() {
        withUdp = true;
        return this;
    }

    void play() {
        rage();
        calm();
        fallSilent();
    }

    private void rage() {
        Runnable open = () -> weather.any(parties).open();
        List<Runnable> events = new ArrayList<>(List.of(open, open, open, this::order, this::order, this::broadcast));
        if (withUdp) {
            events.addAll(List.of(this::stream, this::stream, this::disturbStream, this::disturbStream));
        }
        // Each storm has only some kinds of fault, or the frequent ones would hide what the others do.
        List.<Runnable>of(this::flap, this::flap, this::plan, this::moveHost, this::reboot, this::restart, this::freeze,
                this::filter, () -> weather.any(parties).forge(), () -> weather.any(parties).end())
                .stream().filter(fault -> !weather.oneIn(3)).forEach(events::add);
        for (int step = 0; step < STEPS; step++) {
            weather.any(events).run();
            lookout.checkAll();
            fabric.time.run(weather.random.nextInt(weather.oneIn(2) ? 20 : 800));
        }
    }

    /** First with the links that are still down, and then with all. */
    private void calm() {
        weather.raging = false;
        weather.note("calms, without", List.copyOf(cut));
        fabric.tickMs = 5 * Engine.TICK_MS;
        fabric.thaw();
        await("the restart and the reboots", () -> !restarting && rebooting.isEmpty());
        awaitTraffic();
        cut.forEach(fabric::heal);
        IntStream.rangeClosed(1, SWITCHES).forEach(at -> fabric.filter(Integer.toString(at), List.of()));
        LIMITS.stream().filter(limit -> !fabric.engine.settings().get(limit).equals(Settings.DEFAULTS.get(limit)))
                .forEach(limit -> fabric.set(limit, Settings.DEFAULTS.get(limit)));
        awaitTraffic();
        await("every subflow to be steered", () -> !fabric.engine.isRecovering() && live().stream().allMatch(subflow ->
                fabric.tables.steers(subflow.leg.from.port, subflow.leg.ends)));
        await("every large UDP flow to be steered",
                () -> streamers.stream().allMatch(streamer -> !streamer.large || streamer.isSteered()));
        parties.forEach(this::checkStillJoinable);
    }

    /** The lookout sees the rules. This also finds what the engine holds and does not send on. */
    private void awaitTraffic() {
        List<Party.Subflow> due = live().stream().filter(each -> lookout.hasPath(each.leg.from, each.leg.to))
                .collect(toList());
        due.forEach(subflow -> subflow.answers = 0);
        await("an answer on every subflow that has a path: there is a black hole", () ->
                due.stream().allMatch(subflow -> subflow.closed || subflow.answers > 1));
        Map<Streamer, Long> before = Maps.toMap(
                Iterables.filter(streamers, each -> lookout.hasPath(each.from, each.to)), Streamer::arrivals);
        await("more of every UDP flow that has a path: there is a black hole",
                () -> before.keySet().stream().allMatch(each -> each.arrivals() > before.get(each)));
    }

    private void checkStillJoinable(Party party) {
        fabric.connections().stream().filter(connection -> connection.clientKey().isPresent()
                && connection.subflows().stream().anyMatch(subflow -> subflow.isLive()
                        && subflow.ends().tuple().dst().equals(party.server.address))
                && connection.serverKey().isPresent()).findAny().ifPresent(connection -> {
                    Talk.Leg join = party.lastJoin();
                    fabric.carry(join.from, join.to, join.syn());
                    fabric.time.run(Party.PERIOD_MS);
                    fabric.send(join.to, join.synAck());
                    fabric.time.run(20);
                    fabric.send(join.from, join.ack());
                    fabric.time.run(20);
                    assertNotEquals(List.of(), fabric.store.withTuple(join.ends.tuple()), "an honest join is kept out");
                });
    }

    private void fallSilent() {
        weather.note("falls silent", "");
        parties.forEach(Party::fallSilent);
        streamers.forEach(Streamer::fallSilent);
        fabric.tell((engine, nowMs) -> engine.planChanged(nowMs, Optional.empty()));
        fabric.tickMs = Party.PERIOD_MS;
        fabric.time.run(Fabric.PROBATION_MS + 2 * fabric.tickMs);
        assertEquals(0, fabric.engine.reports().portsOnProbation(), "ports on probation");
        Nic from = weather.any(hosts);
        Floods.assertReaches(fabric, from, Maps.toMap(hosts, host -> from.vlan));
        fabric.tickMs = Fabric.POLL_MS;
        fabric.time.run(Weather.HUNG_MS + 5000 - Fabric.PROBATION_MS);
        fabric.tickMs = 5000;
        fabric.pollMs = 5000;
        fabric.time.run(15_000);
        fabric.assertNothingRemains();
        // What is remembered to damp decisions and to warn of hosts lasts up to an hour.
        fabric.tickMs = 1_000_000;
        fabric.pollMs = 1_000_000;
        fabric.time.run(4_010_000);
        assertEquals(Set.of(), Leftovers.in(fabric.engine), "left over in the engine");
    }

    private List<Party.Subflow> live() {
        return parties.stream().flatMap(party -> party.subflows.stream()).filter(subflow -> !subflow.closed)
                .collect(toList());
    }

    private void await(String what, BooleanSupplier condition) {
        for (long untilMs = fabric.time.nowMs() + SETTLING_MS; !condition.getAsBoolean();) {
            assertTrue(fabric.time.nowMs() < untilMs, () -> "waited in vain for " + what);
            fabric.time.run(Party.PERIOD_MS);
            lookout.checkAll();
        }
    }

    /** Where it can, it takes the addresses and ports of a subflow. */
    private void stream() {
        Party party = weather.any(parties);
        Optional<Talk.Leg> twin = party.subflows.stream().map(subflow -> subflow.leg).findFirst();
        Nic from = twin.map(leg -> leg.from).orElse(party.clients.get(0));
        Ends ends = from.udpTo(party.server, twin.map(leg -> leg.ends.tuple().srcPort())
                .filter(port -> weather.oneIn(2)).orElse(2000 + streamers.size()), Talk.SERVER_PORT);
        if (streamers.size() < MAX_STREAMERS && streamers.stream().noneMatch(each -> each.has(ends.tuple()))) {
            streamers.add(new Streamer(fabric, weather, from, party.server, ends));
        }
    }

    private void disturbStream() {
        if (streamers.isEmpty() || !fabric.isListening()) {
            return;
        }
        Streamer streamer = weather.any(streamers);
        Tuple tuple = streamer.ends.toward(weather.any(List.of(Direction.values()))).tuple();
        if (weather.oneIn(3)) {
            streamer.pause();
        } else if (weather.oneIn(2)) {
            weather.note("orders reroute", tuple);
            give((engine, at) -> engine.reroute(at, tuple, List.of()));
        } else {
            weather.note("orders pin", tuple);
            give((engine, at) -> engine.pin(at, engine.draftPin(tuple, List.of(), at)));
        }
    }

    /** One link in four stays down until the storm is over. */
    private void flap() {
        Link link = weather.any(LINKS);
        if (cut.add(link)) {
            weather.note("cuts", link);
            fabric.cut(link);
            if (!weather.oneIn(4)) {
                weather.after(3000, "heals", link, () -> {
                    fabric.plug(link);
                    fabric.announce();
                    weather.after(weather.oneIn(2) ? 1 : 3000, "discovers", link, () -> {
                        cut.remove(link);
                        fabric.heal(link);
                    });
                });
            }
        }
    }

    /** It replaces any that the switch has. One in four stays until the storm is over. */
    private void filter() {
        Port port = weather.any(LINKS).dst();
        Filter.Builder filter = Filter.builder().forwards(weather.oneIn(3));
        weather.any(List.<Runnable>of(() -> filter.dstMac(weather.any(hosts).mac).dstMask(Frames.BROADCAST),
                () -> filter.srcMac(weather.any(hosts).mac).srcMask(Frames.BROADCAST),
                () -> filter.inPort(port.number()), () -> filter.dstPort(Talk.SERVER_PORT))).run();
        weather.note("filters at " + port.switchId(), filter.build());
        fabric.filter(port.switchId(), List.of(filter.build()));
        if (!weather.oneIn(4)) {
            weather.after(4000, "filters no more at", port.switchId(), () -> fabric.filter(port.switchId(), List.of()));
        }
    }

    private void broadcast() {
        Nic from = weather.any(hosts);
        weather.note("broadcasts from", from.address);
        fabric.broadcast(from);
    }

    private void freeze() {
        if (weather.oneIn(2) && fabric.isListening()) {
            weather.note("freezes the engine", "");
            fabric.freeze();
            weather.after(weather.oneIn(4) ? 12_000 : 1500, "thaws the engine", "", fabric::thaw);
        }
    }

    private void moveHost() {
        Nic nic = weather.any(parties).clients.get(0);
        int to = 1 + weather.random.nextInt(SWITCHES);
        weather.note("moves to switch " + to + ":", nic.address);
        moved.add(nic.address);
        fabric.attach(nic, to, 20e6);
    }

    private void reboot() {
        String name = Integer.toString(1 + weather.random.nextInt(SWITCHES));
        if (weather.oneIn(2) && rebooting.add(name)) {
            weather.note("switches off", name);
            fabric.switchOff(name);
            weather.after(2000, "switches on", name, () -> {
                fabric.switchOn(name);
                weather.after(1000, "refills", name, () -> {
                    fabric.tables.refill(name);
                    rebooting.remove(name);
                });
            });
        }
    }

    /** The next engine gets the records of this moment, and this one runs a little longer. */
    private void restart() {
        if (restarting || !weather.oneIn(3)) {
            return;
        }
        restarting = true;
        List<Connection> records = fabric.connections();
        boolean storesLost = weather.oneIn(2);
        weather.note("saves the records", "");
        weather.after(500, "stops the engine", "", () -> {
            fabric.stopEngine();
            weather.after(1500, "starts an engine", storesLost ? "without the rule sets" : "with the rule sets", () -> {
                fabric.replaceEngine(records, storesLost);
                restarting = false;
            });
        });
    }

    /** The links of the plan need not keep to it. */
    private void plan() {
        long nowMs = fabric.time.nowMs();
        List<Contact> contacts = new ArrayList<>();
        LINKS.stream().filter(link -> weather.oneIn(3))
                .forEach(link -> contacts.add(Contact.between(link, nowMs, nowMs + 1 + weather.random.nextInt(6000))));
        for (Party party : parties) {
            party.clients.forEach(nic -> contacts.add(
                    Contact.access(nic.hostKey(), nic.port.switchId(), nowMs, nowMs + 1 + weather.random.nextInt(9000))
                            .toBuilder().terminal(party.server.address.toString()).build()));
        }
        ContactPlan plan = ContactPlan.of(nowMs, nowMs + 7000, contacts);
        weather.note("plans", contacts.size() + " contacts");
        fabric.tell((engine, at) -> engine.planChanged(at, Optional.of(plan)));
    }

    private void order() {
        if (fabric.connections().isEmpty() || !fabric.isListening()) {
            return;
        }
        Connection connection = weather.any(fabric.connections());
        int port = weather.any(connection.subflows()).ends().tuple().srcPort();
        Drain drain = Drain.ofLink(weather.any(LINKS), 0);
        List<BiFunction<Engine, Long, List<Decision>>> orders = List.of(
                (engine, at) -> engine.close(at, connection.id(), port),
                (engine, at) -> engine.open(at, connection.id(), port, 1, Optional.empty(), false),
                (engine, at) -> engine.reroute(at, connection.id(), port, List.of()),
                (engine, at) -> engine.pin(at, engine.draftPin(connection.id(), port, List.of(), at)),
                (engine, at) -> engine.drain(at, drain));
        int which = weather.random.nextInt(orders.size());
        weather.note("orders " + List.of("close", "open", "reroute", "pin", "drain").get(which),
                which == 4 ? drain.id() : port);
        give(orders.get(which));
    }

    private void give(BiFunction<Engine, Long, List<Decision>> order) {
        try {
            fabric.tell(order);
        } catch (ScmptcpException refusal) {
            assertNotEquals(ScmptcpException.Kind.BAD_INPUT, refusal.kind());
        }
    }
}
