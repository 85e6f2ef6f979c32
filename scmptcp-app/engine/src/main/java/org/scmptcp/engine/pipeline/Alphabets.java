package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.BoundedTable;

/** Each switch's {@link Alphabet}, and the links at which the switch is known to read labels by it. */
public final class Alphabets {
    /** A switch that is away keeps its alphabet, since it and the others may still forward by it. */
    private static final int MAX_SWITCHES = 65_536;

    private final BoundedTable<String, Alphabet> bySwitch = new BoundedTable<>(MAX_SWITCHES);
    /** The ports that are links in every setup that a switch may have. */
    private final Map<String, Set<Long>> served = new HashMap<>();
    /** Every host's tree asks for these. The topology is null once an alphabet may have changed. */
    private Set<Link> unnamed;
    private Topology searched;

    /** The switches are taken to have what an earlier engine gave them. */
    public void inherit(Map<String, Alphabet> earlier) {
        searched = null;
        earlier.forEach((id, alphabet) -> {
            bySwitch.put(id, alphabet);
            served.put(id, alphabet.links());
        });
    }

    Alphabet of(String switchId) {
        return bySwitch.get(switchId).orElse(Alphabet.EMPTY);
    }

    /** Gives the alphabet for a setup that is about to be sent. */
    Alphabet follow(String switchId, Set<Port> linkPorts, Set<Port> downPorts) {
        Alphabet next = of(switchId).following(linkPorts.stream().map(Port::number).collect(toSet()),
                number -> downPorts.contains(Port.of(switchId, number)));
        searched = next.equals(of(switchId)) ? searched : null;
        bySwitch.put(switchId, next);
        served.computeIfPresent(switchId, (id, links) -> Set.copyOf(Sets.intersection(links, next.links())));
        return next;
    }

    /** The switch has the last setup that it was sent. */
    void confirm(String switchId) {
        served.put(switchId, of(switchId).links());
    }

    /** The switch may come back without its rules. */
    void doubt(String switchId) {
        served.remove(switchId);
    }

    /** The links that are missing from a last setup of their switches. Setups go in before any later plain rules. */
    Set<Link> unnamedLinks(Topology topology) {
        if (topology != searched) {
            searched = topology;
            unnamed = topology.edges().stream().map(Edge::link).filter(link -> !names(link)).collect(toSet());
        }
        return unnamed;
    }

    /** Tells whether a switch has had a setup, and would take a frame that comes by the port for a host's. */
    boolean mistakes(Port linkPort) {
        return bySwitch.get(linkPort.switchId()).filter(known -> !known.links().contains(linkPort.number()))
                .isPresent();
    }

    private boolean names(Link link) {
        return of(link.src().switchId()).links().contains(link.src().number())
                && of(link.dst().switchId()).links().contains(link.dst().number());
    }

    /** Tells whether the switches are known to read labels all along a route. */
    public boolean serve(Route route) {
        return route.links().stream().allMatch(link -> serves(link.src()) && serves(link.dst()));
    }

    private boolean serves(Port port) {
        return served.getOrDefault(port.switchId(), Set.of()).contains(port.number());
    }

    /** The digits from one switch on, given those from the next. Empty if there would be more than so many. */
    public Optional<Digits> turn(Port in, Port out, Digits rest, int maxDigits) {
        Alphabet alphabet = of(in.switchId());
        return alphabet.links().contains(in.number()) && alphabet.links().contains(out.number())
                ? alphabet.turn(in.number(), out.number(), rest, maxDigits) : Optional.empty();
    }
}
