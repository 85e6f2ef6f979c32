package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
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

    /** Adds an interface that is always at one switch. */
    Nic attach(String switchName, double mbps, Consumer<Segment> host) {
        Nic nic = addNic(host);
        nic.plugInto(addHostJack(switchName, mbps, nic));
        return nic;
    }

    Nic addNic(Consumer<Segment> host) {
        Nic nic = new Nic(nics.size(), host);
        nics.add(nic);
        return nic;
    }

    /** Adds a port for the interface, as yet without carrier. */
    Jack addHostJack(String switchName, double mbps, Nic nic) {
        Jack jack = named(switchName).addJack(channel(mbps, accessDelayMs), channel(mbps, accessDelayMs));
        jack.nic = nic;
        jack.setResting(true);
        return jack;
    }

    Switch named(String name) {
        return byName.get(name);
    }

    Switch withId(String id) {
        return byId.get(id);
    }

    Nic nic(Address address) {
        return nics.get(Nic.numberOf(address));
    }

    Jack jack(Port port) {
        return withId(port.switchId()).jack(port.number());
    }

    /** The port of one switch that leads to another. */
    Jack jack(String near, String far) {
        return named(near).jacks.stream().filter(each -> each.peer != null && each.peer.owner == named(far)).findAny()
                .orElseThrow();
    }

    /** The network as the controller would discover it now. */
    Topology topology() {
        Topology.Builder builder = new Topology.Builder();
        for (Switch each : switches) {
            builder.addSwitch(each.id);
            for (Jack jack : each.jacks) {
                if (jack.out.resting) {
                    continue;
                }
                builder.setCapacity(jack.port, jack.out.ratedBps);
                if (jack.nic != null) {
                    builder.addHostPort(jack.port);
                } else if (jack.out.isUp()) {
                    builder.addLink(Link.of(jack.port, jack.peer.port), jack.out.ratedDelayMs);
                }
            }
        }
        return builder.build();
    }
}
