package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.ShortestPaths;

/**
 * How one host's unsteered frames get to it, along its tree of shortest paths. The tree is cut into legs from the
 * host outwards, so that long routes share the switches in which their label is written anew.
 */
final class PlainTree {
    private final Network network;
    private final Alphabets alphabets;
    private final Filters filters;
    private final HostKey host;
    private final int hostId;
    private final Port home;
    private final Edge[] tree;
    private final Set<Link> unnamed;
    /** The leg that begins at each switch, as far as it has been asked for. */
    private final Leg[] legs;
    private final Map<PlainRule.Takes, BitSet> ruled = new EnumMap<>(PlainRule.Takes.class);
    private final List<PlainRule> rules = new ArrayList<>();

    PlainTree(Network network, ShortestPaths paths, Alphabets alphabets, Filters filters, HostKey host,
            int hostId, Port home) {
        this.network = network;
        this.alphabets = alphabets;
        this.filters = filters;
        this.host = host;
        this.home = home;
        this.hostId = hostId;
        int root = network.topology().indexOf(home);
        tree = paths.tree(root);
        unnamed = alphabets.unnamedLinks(network.topology());
        legs = new Leg[tree.length];
        legs[root] = new Leg(null, root, 0);
    }

    /** All the host's rules, given the switches at which its frames may enter the network, or come without a label. */
    List<PlainRule> rules(Set<String> entrances, Set<String> unlabelled) {
        int root = number(home.switchId());
        add(root, PlainRule.Takes.UNLABELLED);
        if (hostId != HostIds.NONE) {
            add(root, PlainRule.Takes.ARRIVED);
        }
        entrances.stream().mapToInt(this::number).filter(at -> at >= 0 && at != root)
                .forEach(at -> add(at, PlainRule.Takes.FROM_HOSTS));
        unlabelled.stream().mapToInt(this::number).filter(at -> at >= 0)
                .forEach(at -> add(at, PlainRule.Takes.UNLABELLED));
        Set<Integer> forwarding = filters.forwarding(host).map(this::number).collect(toSet());
        if (!forwarding.isEmpty()) {
            network.topology().edges().stream().filter(edge -> forwarding.contains(edge.from()))
                    .forEach(edge -> add(edge.to(), PlainRule.Takes.UNLABELLED));
        }
        return rules;
    }

    /** What a switch does with the host's frames, if it can reach it. */
    Optional<PlainRule> ruleAt(String switchId) {
        return number(switchId) < 0 ? Optional.empty() : rule(number(switchId), PlainRule.Takes.FROM_HOSTS);
    }

    /** Adds a switch's rule, and those that its frames meet later. */
    private void add(int first, PlainRule.Takes firstTakes) {
        PlainRule.Takes takes = firstTakes;
        for (int at = first; !ruled.computeIfAbsent(takes, key -> new BitSet()).get(at); at = legs[at].end) {
            ruled.get(takes).set(at);
            Optional<PlainRule> rule = rule(at, takes);
            if (rule.isEmpty()) {
                return;
            }
            rules.add(rule.get());
            takes = rule.get().label().isPresent() ? PlainRule.Takes.ARRIVED : PlainRule.Takes.UNLABELLED;
        }
    }

    private Optional<PlainRule> rule(int at, PlainRule.Takes takes) {
        if (tree[at] == null && legs[at] == null) {
            return Optional.empty();
        }
        Leg leg = leg(at);
        // The next switch would read such a frame as a label, and its host could so choose any route and VLAN.
        if (tree[at] != null && leg.route == null && Label.isLike(host.mac(), host.vlan())) {
            return Optional.empty();
        }
        Optional<Label> label = Optional.ofNullable(leg.route)
                .map(route -> Label.of(Label.Kind.PLAIN, host.vlan(), hostId, route));
        Port out = tree[at] == null ? home : tree[at].link().src();
        return Optional.of(PlainRule.of(takes, hostId, label, out, leg.turn));
    }

    private Leg leg(int from) {
        Deque<Edge> unknown = new ArrayDeque<>();
        for (int at = from; legs[at] == null; at = tree[at].to()) {
            unknown.push(tree[at]);
        }
        unknown.forEach(edge -> legs[edge.from()] = leg(edge, legs[edge.to()]));
        return legs[from];
    }

    /** The leg that begins with a link, given the one that would begin at its far end. */
    private Leg leg(Edge edge, Leg next) {
        Link link = edge.link();
        if (hostId == HostIds.NONE || unnamed.contains(link) || filters.bar(link.dst(), host)) {
            return new Leg(null, edge.to(), next.turn + 1);
        }
        return Optional.ofNullable(next.route)
                .flatMap(rest -> alphabets.turn(link.dst(), tree[edge.to()].link().src(), rest, Digits.MAX_LOW))
                .map(route -> new Leg(route, next.end, next.turn))
                .orElseGet(() -> new Leg(Digits.NONE, edge.to(), next.turn + 1));
    }

    private int number(String switchId) {
        return network.topology().indexOf(Port.of(switchId, 0));
    }

    /** The way from one switch to the next that has a rule for the host. */
    private static final class Leg {
        /** Null for a single link that the frame crosses without a label. */
        final Digits route;
        final int end;
        final int turn;

        Leg(Digits route, int end, int turn) {
            this.route = route;
            this.end = end;
            this.turn = turn;
        }
    }
}
