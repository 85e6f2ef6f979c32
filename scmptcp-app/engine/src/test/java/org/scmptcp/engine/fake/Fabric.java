package org.scmptcp.engine.fake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.scmptcp.engine.Counter;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.Detour;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** A network of fake switches under a real engine. Tests push frames into it and see where they come out. */
public final class Fabric {
    public static final double LINK_BPS = 25e6;
    public static final long INSTALL_MS = 10;
    public static final long POLL_MS = 1000;
    private static final int MAX_HOPS = 64;

    public final Timeline time = new Timeline();
    public final Tables tables = new Tables();
    public ConnectionStore store = new MemoryConnectionStore();
    public Engine engine = new Engine("node", store);
    /** The links that the engine knows of. */
    public final Set<Link> links;
    /** Decides how long a rule set takes to install. A negative time makes it fail after that long. */
    public ToLongFunction<List<Rule>> installMs = rules -> INSTALL_MS;
    public boolean takesDetours = true;
    public LongSupplier removeMs = () -> INSTALL_MS;
    /** Hears of each flow whose rules have changed, or have been confirmed. */
    public Consumer<Tuple> rulesListener = tuple -> { };
    /** A test that only waits for timeouts may make these longer. */
    public long tickMs = Engine.TICK_MS;
    public long pollMs = POLL_MS;
    public int installs;
    public int packetIns;
    public int lost;

    private final Map<Port, Port> cables = new HashMap<>();
    private final Map<Port, Nic> nics = new LinkedHashMap<>();
    private final Map<Port, Double> hostPorts = new LinkedHashMap<>();
    private final Map<Port, Long> sentBytes = new HashMap<>();
    private final Map<Port, Long> receivedBytes = new HashMap<>();
    private final Map<byte[], Trip> trips = new IdentityHashMap<>();
    private final Random order = new Random(1);
    private final Set<String> dark = new HashSet<>();
    private Switches dataplane = new Switches();
    private boolean away;
    private Settings settings = Settings.DEFAULTS;

    public Fabric(List<Link> links) {
        this.links = new HashSet<>(links);
        links.forEach(this::plug);
        time.every(() -> tickMs, () -> tell(Engine::tick));
        time.every(() -> pollMs, this::poll);
        announce();
    }

    public Nic host(int switchName, String address, double accessBps) {
        return host(switchName, address, accessBps, Frame.UNTAGGED);
    }

    public Nic host(int switchName, String address, double accessBps, int vlan) {
        Nic nic = new Nic(0x020000000001L + hostPorts.size(), Address.parse(address), vlan, null);
        attach(nic, switchName, accessBps);
        return nic;
    }

    /** Plugs an interface into a new port of a switch. */
    public void attach(Nic nic, int switchName, double accessBps) {
        nics.remove(nic.port);
        nic.port = Graphs.port(switchName, 1000 + hostPorts.size());
        nics.put(nic.port, nic);
        hostPorts.put(nic.port, accessBps);
        announce();
        locate(nic);
    }

    private void locate(Nic nic) {
        tell((engine, nowMs) ->
                engine.stationSeen(nowMs, Station.of(nic.mac, nic.vlan), nic.port, Set.of(nic.address)));
    }

    /** Until it is replaced, the engine hears nothing, and what it had asked for and not got is lost. */
    public void stopEngine() {
        dataplane = new Switches();
        away = true;
    }

    /**
     * Replaces the engine by one that has only these records. What the last one had asked for and not got is lost.
     *
     * @param restarted whether the controller has forgotten the rules too, as a single node does
     */
    public void replaceEngine(List<Connection> records, boolean restarted) {
        dataplane = new Switches();
        away = false;
        // The bundle sweeps away the standing rules that its own engine has not asked for.
        tables.detours = Set.of();
        store = new MemoryConnectionStore();
        engine = new Engine("successor", store);
        List<OldRules> oldRules = restarted ? List.of() : tables.bequeath();
        if (restarted) {
            tables.forget();
        }
        tell((engine, nowMs) -> engine.settingsChanged(nowMs, settings));
        tell((engine, nowMs) -> engine.recover(nowMs, records, oldRules, restarted));
        announce();
        nics.values().forEach(this::locate);
    }

    public void plug(Link link) {
        cables.put(link.src(), link.dst());
        cables.put(link.dst(), link.src());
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

    /** It has no pinned rules from before until {@link Tables#refill}. */
    public void switchOn(String switchId) {
        dark.remove(switchId);
        announce();
    }

    public boolean isOn(Port port) {
        return dark.isEmpty() || !dark.contains(port.switchId());
    }

    /** The port at the other end of a cable that works, or null. */
    public Port farEnd(Port port) {
        Port far = cables.get(port);
        return far != null && isOn(port) && isOn(far) ? far : null;
    }

    /** Tells whether the engine is there and has taken over, and none of a flow's rules are on their way in or out. */
    public boolean isSettled(Tuple tuple) {
        return !away && !engine.isRecovering() && !tables.hasForgotten()
                && !dataplane.underWay.contains(tuple.canonical());
    }

    /** Tells the engine the topology. A cable that is not among the links has two host ports. */
    public void announce() {
        Topology.Builder builder = Graphs.builder(
                Sets.filter(links, link -> isOn(link.src()) && isOn(link.dst())), LINK_BPS);
        Maps.filterKeys(hostPorts, this::isOn).forEach((port, bps) -> builder.addHostPort(port).setCapacity(port, bps));
        cables.forEach((a, b) -> {
            if (!links.contains(Link.of(a, b)) && !links.contains(Link.of(b, a))) {
                builder.addHostPort(a);
            }
        });
        Topology topology = builder.build();
        tell((engine, nowMs) -> engine.topologyChanged(nowMs, topology));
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
        arrive(from.port, frame.clone(), new Trip(null, null, countedBytes));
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
        if (!away) {
            event.apply(engine, time.nowMs()).forEach(decision -> decision.applyTo(dataplane));
        }
    }

    private void arrive(Port inPort, byte[] frame, Trip before) {
        if (!isOn(inPort) || before.hops == MAX_HOPS - 1 && tables.isBeyondRepair(Frames.segment(frame).tuple())) {
            lost++;
            return;
        }
        Trip trip = new Trip(before, inPort.switchId(), before.countedBytes);
        assertTrue(trip.hops < MAX_HOPS, () -> "a loop: " + trip.path().subList(0, 16)
                + tables.describe(Frames.segment(frame).tuple()));
        receivedBytes.merge(inPort, trip.countedBytes, Long::sum);
        Runnable packetIn = () -> {
            packetIns++;
            tell((engine, nowMs) -> engine.packet(nowMs, Packet.fromSwitch(inPort, frame)));
        };
        Optional<Port> out = tables.lookUp(inPort, frame, trip.countedBytes, () -> time.after(2, packetIn));
        if (out.isEmpty()) {
            trips.put(frame, trip);
            packetIn.run();
        } else if (out.get().equals(inPort)) {
            lost++;
        } else {
            leave(out.get(), frame, trip);
        }
    }

    private void leave(Port port, byte[] frame, Trip trip) {
        sentBytes.merge(port, trip.countedBytes, Long::sum);
        if (!isOn(port)) {
            lost++;
        } else if (nics.containsKey(port)) {
            nics.get(port).received.add(frame);
            nics.get(port).paths.add(trip.path());
            Optional.ofNullable(nics.get(port).listener).ifPresent(host -> host.accept(Frames.segment(frame)));
        } else if (cables.containsKey(port)) {
            Port far = cables.get(port);
            time.after(1, () -> arrive(far, frame.clone(), trip));
        } else {
            lost++;
        }
    }

    private void poll() {
        if (!away && !engine.isRecovering()) {
            tables.sweep();
        }
        for (Port port : Sets.union(cables.keySet(), hostPorts.keySet())) {
            tell((engine, nowMs) -> engine.portCounters(nowMs, PortReading.of(PortReading.Source.OPENFLOW,
                    port, nowMs, receivedBytes.getOrDefault(port, 0L), sentBytes.getOrDefault(port, 0L), 0, 0)));
        }
        new LinkedHashMap<>(tables.ruleSets).forEach((id, rules) -> rules.stream().filter(Rule::ingress).forEach(
                rule -> tell((engine, nowMs) ->
                        engine.ruleCounter(nowMs, id, rule, tables.bytes.getOrDefault(rule, 0L)))));
    }

    private final class Switches implements Dataplane {
        private final Set<Long> removed = new HashSet<>();
        private final Map<Long, Tuple> tuples = new HashMap<>();
        /** The flow of each installation and removal that has not been answered. */
        private final Multiset<Tuple> underWay = HashMultiset.create();

        private void after(long delayMs, Runnable event) {
            time.after(delayMs, () -> {
                if (dataplane == this) {
                    event.run();
                }
            });
        }

        private void answer(Tuple tuple, long delayMs, Runnable event) {
            underWay.add(tuple);
            after(delayMs, () -> {
                event.run();
                underWay.remove(tuple);
                rulesListener.accept(tuple);
            });
        }

        @Override
        public void send(Port port, byte[] frame) {
            Trip trip = trips.getOrDefault(frame, new Trip(null, port.switchId(), frame.length));
            leave(port, frame, trip);
        }

        @Override
        public void install(long id, List<Rule> rules) {
            installs++;
            Tuple tuple = rules.get(0).tuple().canonical();
            tuples.put(id, tuple);
            long delayMs = installMs.applyAsLong(rules);
            // The switches take their rules one by one, and a failure leaves some out.
            for (Rule rule : rules) {
                if (delayMs >= 0 || order.nextBoolean()) {
                    after(1 + order.nextInt((int) Math.abs(delayMs)), () -> {
                        if (!removed.contains(id)) {
                            tables.add(id, List.of(rule));
                            rulesListener.accept(tuple);
                        }
                    });
                }
            }
            answer(tuple, Math.abs(delayMs), () -> tell((engine, nowMs) ->
                    delayMs < 0 ? engine.rulesFailed(nowMs, id) : engine.rulesInstalled(nowMs, id)));
        }

        @Override
        public void remove(long id) {
            Tuple tuple = tuples.containsKey(id) ? tuples.get(id) : tables.ruleSets.get(id).get(0).tuple().canonical();
            answer(tuple, removeMs.getAsLong(), () -> {
                assertTrue(removed.add(id), "removed twice");
                tables.remove(id);
                tell((engine, nowMs) -> engine.rulesRemoved(nowMs, id));
            });
        }

        @Override
        public void setPlainRules(Station station, List<Port> outPorts) {
            tables.plain.put(station, outPorts);
        }

        @Override
        public void intercept(Set<Port> ports, Scope scope) {
            tables.intercepted = ports;
            tables.scope = scope;
        }

        @Override
        public void setDetours(Set<Detour> detours) {
            tables.detours = takesDetours ? detours : Set.of();
        }
    }
}
