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
    final List<SimLink> channels = new ArrayList<>();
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
            SimPort a = addSimPort(link.a, link.rates(), link.delayMs);
            a.peer = named(link.b).addSimPort(a.in, a.out);
            a.peer.peer = a;
        }
    }

    private SimPort addSimPort(String switchName, Rates rates, double delayMs) {
        return named(switchName).addSimPort(channel(rates.outMbps, delayMs), channel(rates.inMbps, delayMs));
    }

    private SimLink channel(double mbps, double delayMs) {
        SimLink channel = new SimLink(time, channels.size(), mbps * 1e6, delayMs);
        channels.add(channel);
        return channel;
    }

    /** Adds an interface that is always at one switch. */
    Nic attach(String switchName, Rates rates, Consumer<Segment> host) {
        Nic nic = addNic(host);
        nic.plugInto(addHostSimPort(switchName, rates, nic));
        return nic;
    }

    Nic addNic(Consumer<Segment> host) {
        Nic nic = new Nic(nics.size(), host);
        nics.add(nic);
        return nic;
    }

    /** Adds a port for the interface, as yet without carrier. */
    SimPort addHostSimPort(String switchName, Rates rates, Nic nic) {
        SimPort simPort = addSimPort(switchName, rates, accessDelayMs);
        simPort.nic = nic;
        simPort.setResting(true);
        return simPort;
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

    SimPort simPort(Port port) {
        return withId(port.switchId()).simPort(port.number());
    }

    /** The port of one switch that leads to another. */
    SimPort simPort(String near, String far) {
        return named(near).simPorts.stream().filter(each -> each.peer != null && each.peer.owner == named(far))
                .findAny()
                .orElseThrow();
    }

    /** The network as the controller would discover it now. */
    Topology topology() {
        Topology.Builder builder = new Topology.Builder();
        for (Switch each : switches) {
            builder.addSwitch(each.id);
            for (SimPort simPort : each.simPorts) {
                if (simPort.out.resting) {
                    continue;
                }
                builder.setCapacity(simPort.port, simPort.out.ratedBps);
                if (simPort.nic != null) {
                    builder.addHostPort(simPort.port).setUpCapacity(simPort.port, simPort.in.ratedBps);
                } else if (simPort.out.isUp()) {
                    builder.addLink(Link.of(simPort.port, simPort.peer.port), simPort.out.ratedDelayMs);
                }
            }
        }
        return builder.build();
    }
}
