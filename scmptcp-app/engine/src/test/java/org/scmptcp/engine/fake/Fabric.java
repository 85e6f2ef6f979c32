package org.scmptcp.engine.fake;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.load.RateMeter;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** A network of fake switches under a real engine. Tests push frames into it and see where they come out. */
public final class Fabric {
    public static final double LINK_BPS = 25e6;
    public static final long INSTALL_MS = 10;
    public static final long POLL_MS = 1000;
    /** From a third ACK until its subflow has its rules. */
    public static final long STEER_MS = 120;
    /** From a host port's coming up until the switch floods by it. */
    public static final long PROBATION_MS = 7100;
    static final int FIRST_BLIND_PORT = 100_000;
    /** No frame crosses more switches than this, and one for each end of a cable. */
    private static final int SPARE_HOPS = 40;
    /** A loop that branches would fill the memory long before any frame had come that far. */
    private static final int MAX_ARRIVALS = 10_000;

    public final Timeline time = new Timeline();
    public final Tables tables = new Tables();
    public ConnectionStore store = new MemoryConnectionStore();
    public Engine engine = new Engine("node", store);
    /** The links that the engine knows of. */
    public final Set<Link> links;
    /** Decides how long a rule set takes to install. A negative time makes it fail after that long. */
    public ToLongFunction<List<Rule>> installMs = rules -> INSTALL_MS;
    public LongSupplier removeMs = () -> INSTALL_MS;
    /** How long a switch takes to apply a setup, and then again to confirm it. */
    public LongSupplier setupMs = () -> 0;
    /** How long the plain rules of one turn take. */
    public LongSupplier plainMs = () -> 0;
    /** How long a hold or a roll call takes to reach its switch. */
    public LongSupplier holdMs = () -> 0;
    /** How long a packet takes to reach the engine. A negative time loses it. */
    public ToLongFunction<Packet> copyMs = packet -> 0;
    /** The host ports that are no trunks, as of the next {@link #announce}. */
    public final Map<Port, PortVlans> vlans = new HashMap<>();
    /** Tells whether a flow's exit may be missing, so that its frames may keep a label for their source. */
    public Predicate<Tuple> mayLackExit = tuple -> false;
    /** Sees each frame as it comes into a switch. */
    public BiConsumer<Port, byte[]> wireListener = (inPort, frame) -> { };
    /** Hears of each change of a switch's setup. */
    public Runnable setupListener = () -> { };
    /** Hears of each host whose plain rules have changed. */
    public Consumer<HostKey> plainListener = host -> { };
    /** Hears of each direction of a flow whose rules have changed, or have been confirmed. */
    public Consumer<Tuple> rulesListener = tuple -> { };
    /** A test that only waits for timeouts may make these longer. */
    public long tickMs = Engine.TICK_MS;
    public long pollMs = POLL_MS;
    /** What each port says that it has dropped, for each packet of 1,000 bytes that it has sent. */
    public double dropShare;
    public int installs;
    /** Those of the installations that took a set's place in one step. */
    public int replacements;
    public int holds;
    public int rollCalls;
    public int packetIns;
    public int lost;

    /** These two are what the bundle has on record. */
    public final Map<HostKey, Integer> hostIds = new HashMap<>();
    final Map<String, Alphabet> alphabets = new HashMap<>();
    final Map<Port, Port> cables = new HashMap<>();
    final Map<Port, Nic> nics = new LinkedHashMap<>();
    private final Map<Link, Double> delaysMs = new HashMap<>();
    private final Map<Port, Double> hostPorts = new LinkedHashMap<>();
    private final Map<Port, Long> sentBytes = new HashMap<>();
    private final Map<Port, Long> receivedBytes = new HashMap<>();
    private final Map<String, List<Filter>> filters = new LinkedHashMap<>();
    /** The addresses that hosts have, or have sent from. */
    private final Set<Long> senders = new HashSet<>();
    private final Set<Port> blindPorts = new HashSet<>();
    private final Set<String> dark = new HashSet<>();
    private final Set<String> disconnected = new HashSet<>();
    private final Deque<Runnable> due = new ArrayDeque<>();
    private final Pipeline pipeline = new Pipeline(this);
    private Switches dataplane = new Switches(this);
    /** What a frozen engine has yet to hear. Null unless it is frozen. */
    private List<Runnable> backlog;
    /** Of the packet that the engine is handling, if any. */
    private Trip handled;
    private int broadcasts;
    private boolean away;
    /** A switch's first host gets its routes at the next tick. Until then the engine forwards its frames. */
    private boolean awaitsTick;
    private Settings settings = Settings.DEFAULTS;

    public Fabric(List<Link> links) {
        this.links = new HashSet<>(links);
        links.forEach(this::plug);
        time.every(() -> tickMs, this::tick);
        time.every(() -> pollMs, this::poll);
        announce();
    }

    private void tick() {
        if (isListening()) {
            tell(Engine::tick);
            awaitsTick = false;
        }
    }

    public Nic host(int switchName, String address, double accessBps) {
        return host(switchName, address, accessBps, Frame.UNTAGGED);
    }

    public Nic host(int switchName, String address, double accessBps, int vlan) {
        Nic nic = new Nic(0x020000000001L + hostPorts.size(), Address.parse(address), vlan, null);
        senders.add(nic.mac);
        attach(nic, switchName, accessBps);
        tick();
        return nic;
    }

    /** Plugs an interface into a new port of a switch. */
    public void attach(Nic nic, int switchName, double accessBps) {
        attach(nic, Graphs.port(switchName, 1000 + hostPorts.size()), accessBps);
    }

    public void attach(Nic nic, Port port, double accessBps) {
        nics.remove(nic.port);
        nic.port = port;
        nics.put(nic.port, nic);
        hostPorts.put(nic.port, accessBps);
        announce();
        locate(nic);
    }

    private void locate(Nic nic) {
        Port port = nic.port;
        awaitsTick = true;
        tell((engine, nowMs) -> engine.hostSeen(nowMs, nic.hostKey(), port));
    }

    /** Until it is replaced, the engine hears nothing, and what it had asked for and not got is lost. */
    public void stopEngine() {
        dataplane.end();
        dataplane = new Switches(this);
        backlog = null;
        away = true;
    }

    /** Until it thaws, the engine gets no ticks or counters, and all else that it should hear waits. */
    public void freeze() {
        backlog = Objects.requireNonNullElseGet(backlog, ArrayList::new);
    }

    public void thaw() {
        List<Runnable> waiting = Objects.requireNonNullElse(backlog, List.of());
        backlog = null;
        waiting.forEach(Runnable::run);
    }

    /** Tells whether the engine is neither stopped nor frozen. */
    public boolean isListening() {
        return !away && backlog == null;
    }

    /**
     * Replaces the engine by one that has only these records. What the last one had asked for and not got is lost.
     *
     * @param restarted whether the controller has forgotten the rules too, as a single node does
     */
    public void replaceEngine(List<Connection> records, boolean restarted) {
        stopEngine();
        away = false;
        store = new MemoryConnectionStore();
        engine = new Engine("successor", store);
        List<OldRules> oldRules = tables.bequeath(restarted);
        tell((engine, nowMs) -> engine.settingsChanged(nowMs, settings));
        tell((engine, nowMs) -> engine.recover(nowMs, records, oldRules, Map.copyOf(alphabets), restarted));
        tell((engine, nowMs) -> engine.recoverHostIds(nowMs, Map.copyOf(hostIds)));
        new LinkedHashMap<>(filters).forEach(this::filter);
        announce();
        nics.values().forEach(this::locate);
    }

    /** Replaces a switch's filters. The switch does not apply them. */
    public void filter(String switchId, List<Filter> given) {
        filters.put(switchId, given);
        tell((engine, nowMs) -> engine.filtersChanged(nowMs, switchId, given));
    }

    public List<Filter> filtersAt(String switchId) {
        return filters.getOrDefault(switchId, List.of());
    }

    /**
     * Adds links between new switches. Each first gets so many ports that lead to switches out of sight. Those take the
     * short codes, so that even a short route needs the source address and relays.
     */
    public void connect(List<Link> added, int blind) {
        added.stream().flatMap(link -> Stream.of(link.src(), link.dst())).forEach(port ->
                IntStream.range(0, blind).forEach(i -> blindPorts.add(Port.of(port.switchId(), FIRST_BLIND_PORT + i))));
        announce();
        added.forEach(this::plug);
        links.addAll(added);
        announce();
    }

    public void plug(Link link) {
        cables.put(link.src(), link.dst());
        cables.put(link.dst(), link.src());
    }

    /** Replaces the 1 ms that the engine is told for a link, both ways. Frames still take no time. */
    public void setDelay(Link link, double ms) {
        delaysMs.put(link, ms);
        announce();
    }

    public void heal(Link link) {
        plug(link);
        links.add(link);
        announce();
    }

    public void cut(Link link) {
        cables.remove(link.src());
        cables.remove(link.dst());
        links.removeAll(List.of(link, link.reversed()));
        announce();
    }

    /** The switch loses its rules and counters, and the network loses the switch. */
    public void switchOff(String switchId) {
        dark.add(switchId);
        tables.wipe(switchId);
        sentBytes.keySet().removeIf(port -> port.switchId().equals(switchId));
        receivedBytes.keySet().removeIf(port -> port.switchId().equals(switchId));
        announce();
    }

    /** It has no rules from before until {@link Tables#refill}. */
    public void switchOn(String switchId) {
        dark.remove(switchId);
        announce();
    }

    /** The controller loses the switch, which goes on forwarding. Only its standing rules are out of reach. */
    public void disconnect(String switchId) {
        disconnected.add(switchId);
        announce();
    }

    /** It keeps its rules from before until they are replaced, or until {@link Tables#refill}. */
    public void reconnect(String switchId) {
        disconnected.remove(switchId);
        announce();
    }

    boolean isReachable(String switchId) {
        return !dark.contains(switchId) && !disconnected.contains(switchId);
    }

    public boolean isOn(Port port) {
        return dark.isEmpty() || !dark.contains(port.switchId());
    }

    /** The port at the other end of a cable that works, or null. */
    public Port farEnd(Port port) {
        Port far = cables.get(port);
        return far != null && isOn(port) && isOn(far) ? far : null;
    }

    /** Tells whether the engine is there and has taken over, and no standing rules are on their way in or out. */
    public boolean isSettled() {
        return isListening() && !awaitsTick && !engine.isRecovering() && !tables.hasForgotten()
                && !dataplane.isChangingStandingRules();
    }

    /** The same, and none of a flow's rules either. */
    public boolean isSettled(Tuple tuple) {
        return isSettled() && !dataplane.isChanging(tuple);
    }

    /**
     * Tells the engine the topology. A cable that is not among the links has host ports, unless it leads to a switch
     * that is disconnected: the bundle remembers such ports.
     */
    public void announce() {
        Set<Link> known = links.stream().filter(link -> isReachable(link.src().switchId())
                && isReachable(link.dst().switchId())).collect(toSet());
        Topology.Builder builder = Graphs.builder(known, LINK_BPS);
        Maps.filterKeys(delaysMs, known::contains)
                .forEach((link, ms) -> builder.addLink(link, ms).addLink(link.reversed(), ms));
        Maps.filterKeys(hostPorts, port -> isReachable(port.switchId()))
                .forEach((port, bps) -> builder.addHostPort(port).setCapacity(port, bps));
        cables.forEach((a, b) -> {
            if (isReachable(a.switchId()) && !known.contains(Link.of(a, b)) && !known.contains(Link.of(b, a))) {
                if (!isOn(b)) {
                    builder.addDownPort(a);
                } else if (disconnected.contains(b.switchId())) {
                    builder.addLinkPort(a);
                } else {
                    builder.addHostPort(a);
                }
            }
        });
        blindPorts.stream().filter(port -> isReachable(port.switchId())).forEach(builder::addLinkPort);
        vlans.forEach(builder::setVlans);
        Topology topology = builder.build();
        tell((engine, nowMs) -> engine.topologyChanged(nowMs, topology));
    }

    /**
     * Leaves the switches as release 0.1.0 would have, with no pipeline: each has a rule for every host, and one for
     * each direction of every subflow that crosses it.
     */
    public void fallBackToFirstRelease() {
        stopEngine();
        alphabets.clear();
        hostIds.clear();
        Topology topology = engine.topology();
        topology.switches().forEach(tables::erase);
        ShortestPaths paths = new ShortestPaths(topology);
        nics.values().forEach(nic -> topology.switches().forEach(id -> tables.firstPlain.put(id, nic.hostKey(),
                paths.route(Port.of(id, 0), nic.port).orElseThrow().outPort(0))));
        connections().forEach(connection -> connection.subflows().forEach(tables::addAsFirstRelease));
    }

    public void set(Setting<?> setting, Object value) {
        settings = settings.with(setting, value.toString());
        tell((engine, nowMs) -> engine.settingsChanged(nowMs, settings));
    }

    public void send(Nic from, byte[] frame) {
        send(from, frame, frame.length);
    }

    /** Sends one frame that the counters take for many. */
    public void send(Nic from, byte[] frame, long countedBytes) {
        if (frame.length >= Frames.MIN_TAGGED) {
            senders.add(Header.of(frame).srcMac());
        }
        arrive(from.port, frame.clone(), new Trip(from.port, frame.clone(), countedBytes));
    }

    /** Sends a broadcast that is like no other, and returns it. */
    public byte[] broadcast(Nic from) {
        byte[] frame = Frames.ethernet(from.mac, Frames.BROADCAST, from.vlan, 0x88b5,
                Arrays.copyOf(Ints.toByteArray(++broadcasts), 46));
        send(from, frame);
        return frame;
    }

    /** Sends a frame, waits for it at the given interface, and returns it as it arrived. */
    public byte[] carry(Nic from, Nic to, byte[] frame) {
        int before = to.received.size();
        send(from, frame);
        for (int waitedMs = 0; to.received.size() == before; waitedMs++) {
            assertTrue(waitedMs < 1000, "the frame did not arrive before TCP would have sent it again");
            time.run(1);
        }
        return to.last();
    }

    /** Adds to a link's counter, as traffic that no engine routed would. */
    public void load(Link link, double bps) {
        time.every(100, () -> sentBytes.merge(link.src(), (long) (bps / 80), Long::sum));
    }

    public long counted(Counter counter) {
        return engine.counted(counter);
    }

    public List<Connection> connections() {
        return List.copyOf(store.all());
    }

    public Connection connection() {
        return Iterables.getOnlyElement(connections());
    }

    public void assertNothingRemains() {
        assertEquals(List.of(), tables.rules().collect(toList()));
        assertEquals(0, engine.flowCount());
        assertEquals(List.of(), connections());
    }

    public void tell(BiFunction<Engine, Long, List<Decision>> event) {
        if (backlog != null) {
            backlog.add(() -> tell(event));
        } else if (!away) {
            List<Decision> decisions = event.apply(engine, time.nowMs());
            afterDecisions(() -> decisions.forEach(decision -> decision.applyTo(dataplane)));
        }
    }

    /** Runs something now or, if decisions are being applied, as soon as those are done. */
    void afterDecisions(Runnable work) {
        due.add(work);
        if (due.size() == 1) {
            for (; !due.isEmpty(); due.remove()) {
                due.element().run();
            }
        }
    }

    private void arrive(Port inPort, byte[] frame, Trip before) {
        if (!isOn(inPort)) {
            lost++;
            return;
        }
        Trip trip = new Trip(before, inPort.switchId());
        assertTrue(trip.hops < SPARE_HOPS + cables.size() && trip.arrivals() < MAX_ARRIVALS,
                () -> "a loop: " + trip.path());
        wireListener.accept(inPort, frame);
        receivedBytes.merge(inPort, trip.countedBytes, Long::sum);
        pipeline.take(inPort, frame, trip);
    }

    void toController(Packet packet, Trip trip) {
        packetIns++;
        long delayMs = isReachable(packet.inPort().switchId()) ? copyMs.applyAsLong(packet) : -1;
        if (delayMs == 0) {
            deliver(packet, trip);
        } else if (delayMs > 0) {
            time.after(delayMs, () -> deliver(packet, trip));
        }
    }

    private void deliver(Packet packet, Trip trip) {
        if (backlog != null) {
            backlog.add(() -> deliver(packet, trip));
            return;
        }
        Trip outer = handled;
        handled = packet.kind() == Packet.Kind.COPY ? null : trip;
        tell((engine, nowMs) -> engine.packet(nowMs, packet));
        handled = outer;
    }

    void fromController(Port port, byte[] frame) {
        if (isReachable(port.switchId())) {
            leave(port, frame, handled != null ? handled.resumedWith(frame)
                    : new Trip(new Trip(null, frame, frame.length), port.switchId()));
        }
    }

    void leave(Port port, byte[] frame, Trip trip) {
        sentBytes.merge(port, trip.countedBytes, Long::sum);
        if (!isOn(port)) {
            lost++;
        } else if (nics.containsKey(port)) {
            assertUnchanged(frame, trip, nics.get(port));
            nics.get(port).receive(frame, trip.path());
        } else if (cables.containsKey(port)) {
            Port far = cables.get(port);
            time.after(1, () -> arrive(far, frame.clone(), trip));
        } else {
            lost++;
        }
    }

    /** Only a port's own VLAN may add a tag or take it off. */
    private void assertUnchanged(byte[] frame, Trip trip, Nic receiver) {
        Header got = Header.of(frame);
        Header sent = Header.of(trip.sent);
        if (trip.source == null && sent.isLabel()) {
            Label label = Label.in(sent.dstMac());
            // A switch that has lost its rule for the label's host floods the frame to others too.
            boolean named = label.hostId() == hostIds.getOrDefault(
                    HostKey.of(got.dstMac(), label.vlan()), Label.usualHostId(got.dstMac()));
            sent = Header.of(named ? got.dstMac() : receiver.mac, senders.contains(got.srcMac()) ? got.srcMac() : 0,
                    label.vlan());
        }
        if (trip.missedExit && got.srcMac() != sent.srcMac() && mayLackExit.test(Frames.tuple(frame))) {
            sent = sent.from(got.srcMac());
        }
        if (got.vlan() != sent.vlan()) {
            assertEquals(Tables.vlanOf(vlans, trip.source, sent.vlan()),
                    Tables.vlanOf(vlans, receiver.port, got.vlan()), "a frame has changed its VLAN");
        }
        Header expected = sent.in(got.vlan());
        assertArrayEquals(expected.onto(trip.sent), frame, () -> "a frame has come to " + receiver.port + " with "
                + got + " for " + expected + (trip.missedExit ? ", past no exit" : "") + ", by " + trip.path());
    }

    private void poll() {
        if (!isListening()) {
            return;
        }
        if (!engine.isRecovering() && !dataplane.isChangingStandingRules()) {
            tables.sweep(this::isReachable);
            Switches present = dataplane;
            List<String> switchIds = tables.withForgotten();
            Collections.shuffle(switchIds, new Random(time.nowMs()));
            IntStream.range(0, switchIds.size()).forEach(i -> time.after(i, () -> {
                if (dataplane == present) {
                    tables.sweep(switchIds.get(i));
                }
            }));
        }
        for (Port port : Sets.union(cables.keySet(), hostPorts.keySet())) {
            tell((engine, nowMs) -> engine.portCounters(nowMs, PortReading.of(LinkInfo.Source.OPENFLOW,
                    port, nowMs, receivedBytes.getOrDefault(port, 0L), sentBytes.getOrDefault(port, 0L),
                    sentBytes.getOrDefault(port, 0L) / 1000,
                    (long) (sentBytes.getOrDefault(port, 0L) * dropShare / 1000))));
        }
        new LinkedHashMap<>(tables.ruleSets).forEach((id, rules) -> rules.stream()
                .filter(rule -> rule.role() == Rule.Role.ENTRY).forEach(rule -> tell((engine, nowMs) ->
                        engine.ruleCounter(nowMs, id, rule, tables.bytes.getOrDefault(rule, 0L), RateMeter.NO_CLOCK))));
    }
}
