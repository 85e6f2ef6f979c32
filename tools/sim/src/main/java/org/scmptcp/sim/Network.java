package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Segment;

/** The switches, links and host interfaces of a scenario. */
final class Network {
    final List<Switch> switches = new ArrayList<>();
    final List<Channel> channels = new ArrayList<>();
    final List<Nic> nics = new ArrayList<>();

    private final Timeline time;
    private final double accessDelayMs;
    private final Map<String, Switch> byName = new HashMap<>();
    private final Map<String, Switch> byId = new HashMap<>();

    Network(Timeline time, Job.Scenario scenario) {
        this.time = time;
        accessDelayMs = scenario.accessDelayMs;
        for (String name : scenario.switches) {
            Switch added = new Switch(name, switches.size());
            switches.add(added);
            byName.put(name, added);
            byId.put(added.id, added);
        }
        for (Job.Link link : scenario.links) {
            Jack a = named(link.a).addJack(channel(link.mbps, link.delayMs), channel(link.mbps, link.delayMs));
            a.peer = named(link.b).addJack(a.in, a.out);
            a.peer.peer = a;
        }
    }

    private Channel channel(double mbps, double delayMs) {
        Channel channel = new Channel(time, channels.size(), mbps * 1e6, delayMs);
        channels.add(channel);
        return channel;
    }

    Nic attach(String switchName, double mbps, Consumer<Segment> host) {
        Jack jack = named(switchName).addJack(channel(mbps, accessDelayMs), channel(mbps, accessDelayMs));
        jack.nic = new Nic(nics.size(), jack, host);
        nics.add(jack.nic);
        return jack.nic;
    }

    Switch named(String name) {
        return byName.get(name);
    }

    Jack jack(Port port) {
        return byId.get(port.switchId()).jacks.get((int) port.number() - 1);
    }

    void setLink(String a, String b, boolean up) {
        Switch far = named(b);
        Jack jack = named(a).jacks.stream().filter(each -> each.peer != null && each.peer.owner == far).findAny()
                .orElseThrow();
        jack.out.up = up;
        jack.in.up = up;
    }

    /** The network as the controller would discover it now. */
    Topology topology() {
        Topology.Builder builder = new Topology.Builder();
        for (Switch each : switches) {
            builder.addSwitch(each.id);
            for (Jack jack : each.jacks) {
                builder.setCapacity(jack.port, jack.out.capacityBps);
                if (jack.nic != null) {
                    builder.addHostPort(jack.port);
                } else if (jack.out.up) {
                    builder.addLink(Link.of(jack.port, jack.peer.port), jack.out.delayMs);
                }
            }
        }
        return builder.build();
    }
}
