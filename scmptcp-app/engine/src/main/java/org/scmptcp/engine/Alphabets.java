package org.scmptcp.engine;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;

/** Each switch's {@link Alphabet}, and the links at which the switch is known to read labels by it. */
final class Alphabets {
    /** A switch that is away keeps its alphabet, since it and the others may still forward by it. */
    private static final int MAX_SWITCHES = 65_536;

    private final Recent<String, Alphabet> bySwitch = new Recent<>(MAX_SWITCHES);
    /** The ports that are links in every setup that a switch may have. */
    private final Map<String, Set<Long>> served = new HashMap<>();

    /** The switches are taken to have what an earlier engine gave them. */
    void inherit(Map<String, Alphabet> earlier) {
        earlier.forEach((id, alphabet) -> {
            bySwitch.put(0, id, alphabet);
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
        bySwitch.put(0, switchId, next);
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

    /** Tells whether a link is in both its switches' last setups, which go in before any later plain rules. */
    boolean names(Link link) {
        return of(link.src().switchId()).links().contains(link.src().number())
                && of(link.dst().switchId()).links().contains(link.dst().number());
    }

    /** Tells whether the switches are known to read labels all along a route. */
    boolean serve(Route route) {
        return route.links().stream().allMatch(link -> serves(link.src()) && serves(link.dst()));
    }

    private boolean serves(Port port) {
        return served.getOrDefault(port.switchId(), Set.of()).contains(port.number());
    }

    /** The digits from one switch on, given those from the next. Empty if there would be more than so many. */
    Optional<Digits> turn(Port in, Port out, Digits rest, int maxDigits) {
        Alphabet alphabet = of(in.switchId());
        return alphabet.links().contains(in.number()) && alphabet.links().contains(out.number())
                ? alphabet.turn(in.number(), out.number(), rest, maxDigits) : Optional.empty();
    }
}
