package org.scmptcp.engine.storm;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Floods;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Frame;

/** One seeded history of a random network without flows, whose switches take their setups in any order. */
final class FloodStorm {
    private static final int STEPS = 25;
    /** Discovery finds a link within this time, if the controller is there. */
    private static final int DISCOVERY_MS = 3000;
    private static final List<Integer> VLANS = List.of(10, 20);

    final Weather weather;
    private final Fabric fabric = new Fabric(List.of());
    private final int switches;
    private final List<Link> cables = new ArrayList<>();
    private final Set<Object> busy = new HashSet<>();
    /** The VLAN of each host, whether its port adds the tag or it does so itself. A trunk gets every VLAN. */
    private final Map<Nic, Integer> members = new LinkedHashMap<>();

    FloodStorm(long seed) {
        weather = new Weather(fabric, seed, () -> Floods.assertNoLoop(fabric));
        fabric.tickMs = 200;
        fabric.pollMs = 4000;
        fabric.setupMs = () -> weather.raging ? weather.random.nextInt(weather.oneIn(3) ? 1500 : 30) : 0;
        fabric.setupListener = () -> Floods.assertNoLoop(fabric);
        switches = 4 + weather.random.nextInt(6);
        for (int at = 1; at <= switches; at++) {
            addHost(at);
            // Long rings matter most: a link can then be replaced by one between two other switches.
            addCable(at, at == 1 ? switches : weather.oneIn(4) ? 1 + weather.random.nextInt(at - 1) : at - 1);
        }
        // These may run beside another, or from a switch to itself.
        for (int left = weather.random.nextInt(switches); left > 0; left--) {
            addCable(anySwitch(), anySwitch());
        }
        cables.forEach(fabric::plug);
        fabric.announce();
        cables.forEach(this::discover);
    }

    private void addHost(int at) {
        int vlan = weather.any(VLANS);
        boolean tagged = weather.oneIn(2);
        Nic nic = fabric.host(at, "10.0.0." + at, 1e8, tagged ? vlan : Frame.UNTAGGED);
        if (!tagged || weather.oneIn(2)) {
            fabric.vlans.put(nic.port,
                    PortVlans.of(tagged ? Set.of(vlan) : Set.of(), tagged ? Optional.empty() : Optional.of(vlan)));
        }
        members.put(nic, vlan);
    }

    private void addCable(int from, int to) {
        cables.add(Link.of(Graphs.port(from, 1 + 2 * cables.size()), Graphs.port(to, 2 + 2 * cables.size())));
    }

    private int anySwitch() {
        return 1 + weather.random.nextInt(switches);
    }

    void play() {
        List<Runnable> events = new ArrayList<>(List.of(this::flap, this::overlook, this::drain, this::broadcast));
        List.<Runnable>of(this::reboot, this::disconnect, this::freeze, this::restart)
                .stream().filter(fault -> weather.oneIn(2)).forEach(events::add);
        // Most faults matter only once there is a tree.
        fabric.time.run(weather.oneIn(4) ? 0 : 2 * DISCOVERY_MS);
        for (int step = 0; step < STEPS; step++) {
            weather.any(events).run();
            Floods.assertNoLoop(fabric);
            fabric.time.run(weather.random.nextInt(weather.oneIn(2) ? 20 : 2000));
        }
        weather.raging = false;
        weather.note("calms", "");
        for (long untilMs = fabric.time.nowMs() + 120_000;
                !busy.isEmpty() || !fabric.isSettled() || fabric.engine.reports().portsOnProbation() > 0;) {
            assertTrue(fabric.time.nowMs() < untilMs, "the network does not settle");
            fabric.time.run(500);
        }
        fabric.time.run(1000);
        members.forEach((from, vlan) -> Floods.assertReaches(fabric, from, receivers(vlan)));
    }

    /** The hosts that must get a VLAN's floods, each with the tag that they must have. */
    private Map<Nic, Integer> receivers(int vlan) {
        Map<Nic, Integer> tags = new HashMap<>();
        members.forEach((nic, own) -> {
            if (own == vlan || !fabric.vlans.containsKey(nic.port)) {
                tags.put(nic, own == vlan ? nic.vlan : vlan);
            }
        });
        return tags;
    }

    /** Runs the first part of a fault, unless its subject is in another. The last part must free the subject. */
    private void begin(String what, Object subject, Runnable event) {
        if (busy.add(subject)) {
            weather.note(what, subject);
            event.run();
        }
    }

    private void plug(Link link) {
        fabric.plug(link);
        fabric.announce();
        discover(link);
    }

    private void discover(Link link) {
        busy.add(link);
        weather.after(DISCOVERY_MS, "discovers", link, () -> {
            fabric.heal(link);
            busy.remove(link);
        });
    }

    private void flap() {
        Link link = weather.any(cables);
        begin("cuts", link, () -> {
            fabric.cut(link);
            weather.after(weather.oneIn(4) ? 10_000 : 50, "plugs", link, () -> plug(link));
        });
    }

    /** The controller loses a link that still works. */
    private void overlook() {
        Link link = weather.any(cables);
        begin("overlooks", link, () -> {
            fabric.links.remove(link);
            plug(link);
        });
    }

    private void reboot() {
        String name = Integer.toString(anySwitch());
        begin("switches off", name, () -> {
            fabric.switchOff(name);
            weather.after(10_000, "switches on", name, () -> {
                fabric.switchOn(name);
                refill(name);
            });
        });
    }

    private void disconnect() {
        String name = Integer.toString(anySwitch());
        begin("disconnects", name, () -> {
            fabric.disconnect(name);
            weather.after(20_000, "reconnects", name, () -> {
                fabric.reconnect(name);
                refill(name);
            });
        });
    }

    private void refill(String name) {
        weather.after(1000, "refills", name, () -> {
            fabric.tables.refill(name);
            busy.remove(name);
        });
    }

    private void freeze() {
        begin("freezes", "the engine", () -> {
            fabric.freeze();
            weather.after(15_000, "thaws", "the engine", () -> {
                fabric.thaw();
                busy.remove("the engine");
            });
        });
    }

    /** A controller that has restarted must discover every link again. */
    private void restart() {
        boolean storesLost = weather.oneIn(2);
        begin("stops", "the engine", () -> {
            fabric.stopEngine();
            weather.after(15_000, storesLost ? "restarts" : "replaces", "the engine", () -> {
                cables.stream().filter(link -> storesLost && busy.add(link)).forEach(link -> {
                    fabric.links.remove(link);
                    discover(link);
                });
                fabric.replaceEngine(List.of(), storesLost);
                busy.remove("the engine");
            });
        });
    }

    private void drain() {
        Drain drain = weather.oneIn(2) ? Drain.ofLink(weather.any(cables), 0)
                : Drain.ofSwitch(Integer.toString(anySwitch()), 0);
        weather.note("drains", drain.id());
        fabric.tell((engine, nowMs) -> engine.drain(nowMs, drain));
        if (!weather.oneIn(8)) {
            weather.after(1000, "restores", drain.id(),
                    () -> fabric.tell((engine, nowMs) -> engine.restore(nowMs, drain.id())));
        }
    }

    private void broadcast() {
        Nic from = weather.any(List.copyOf(members.keySet()));
        weather.note("broadcasts from", from.port);
        fabric.broadcast(from);
    }
}
