package org.scmptcp.engine.rules;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.pipeline.Alphabets;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** Makes the rules for a flow's route. It has one leg in each direction, unless it is too long for a label. */
final class RouteRules {
    /** In the order of the given directions. */
    final List<Rule> entries = new ArrayList<>();
    final List<Rule> relays = new ArrayList<>();

    RouteRules(Alphabets alphabets, RuleState rules, int priority, Direction... directions) {
        Flow flow = rules.flow;
        Label.Kind relayed = priority == Rule.LOW ? Label.Kind.RELAYED_LOW : Label.Kind.RELAYED_HIGH;
        int vlan = flow.ends.tuple().vlan();
        for (Direction direction : directions) {
            Route way = flow.route().toward(direction);
            int id = rules.hostId(direction);
            Label.Kind kind = Label.Kind.STEERED;
            for (Map.Entry<Integer, Digits> leg : cut(alphabets, way).entrySet()) {
                int at = leg.getKey();
                Label label = Label.of(kind, vlan, id, leg.getValue());
                if (at > 0) {
                    relays.add(draft(flow, direction, Rule.Role.RELAY, priority).label(label)
                            .arrival(LabelMatch.arrived(relayed, vlan, id)).outPort(way.outPort(at)).build());
                } else {
                    Rule.Builder entry = draft(flow, direction, Rule.Role.ENTRY, priority).inPort(way.source())
                            .outPort(way.outPort(0));
                    entries.add((way.hops() == 0 ? entry : entry.label(label)).build());
                }
                kind = relayed;
            }
        }
    }

    /** Each leg's digits by the number of the switch that writes them, from the last leg to the first. */
    private static Map<Integer, Digits> cut(Alphabets alphabets, Route way) {
        Map<Integer, Digits> legs = new LinkedHashMap<>();
        Digits rest = Digits.NONE;
        for (int at = way.hops() - 1; at > 0; at--) {
            Optional<Digits> longer = alphabets.turn(way.inPort(at), way.outPort(at), rest, Digits.MAX);
            if (longer.isEmpty()) {
                legs.put(at, rest);
            }
            rest = longer.orElse(Digits.NONE);
        }
        legs.put(0, rest);
        return legs;
    }

    /** The source addresses that labels would give the frames of one way. */
    static LongStream sources(Alphabets alphabets, Route way) {
        return cut(alphabets, way).values().stream().flatMapToLong(digits -> Label.srcMac(digits).stream());
    }

    static List<Rule> exits(RuleState rules, int priority) {
        Flow flow = rules.flow;
        return Stream.of(Direction.values()).map(direction -> draft(flow, direction, Rule.Role.EXIT, priority)
                .arrival(LabelMatch.arrived(
                        Label.Kind.STEERED, flow.ends.tuple().vlan(), rules.hostId(direction)))
                .outPort(flow.route().toward(direction).target()).build()).collect(toList());
    }

    private static Rule.Builder draft(Flow flow, Direction direction, Rule.Role role, int priority) {
        Ends frames = flow.frames(direction);
        return Rule.builder().role(role).priority(priority).tuple(frames.tuple()).srcMac(frames.srcMac())
                .dstMac(frames.dstMac());
    }
}
