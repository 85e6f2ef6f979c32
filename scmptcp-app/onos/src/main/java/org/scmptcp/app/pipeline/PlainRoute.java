package org.scmptcp.app.pipeline;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.flow.FlowRule;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;

/** How each switch reaches one station. */
final class PlainRoute {
    private final Station station;
    private final List<Port> outPorts;
    private final List<Integer> distances;

    PlainRoute(Station station, List<Port> outPorts, List<Integer> distances) {
        this.station = station;
        this.outPorts = outPorts;
        this.distances = distances;
    }

    static PlainRoute none(Station station) {
        return new PlainRoute(station, List.of(), List.of());
    }

    static boolean isPlain(FlowRule rule) {
        return (Table.FORWARD.has(rule) || Table.SOURCE.has(rule)) && rule.priority() == RuleWriter.SPECIFIC;
    }

    boolean isEmpty() {
        return outPorts.isEmpty();
    }

    /** A change of one link turns few of a station's rules, so only those are made. */
    void replace(PlainRoute old, ApplicationId appId, Round round) {
        Map<String, Integer> before = new HashMap<>();
        for (int i = 0; i < old.outPorts.size(); i++) {
            before.put(old.outPorts.get(i).switchId(), i);
        }
        for (int i = 0; i < outPorts.size(); i++) {
            Integer was = before.remove(outPorts.get(i).switchId());
            if (was == null || !old.outPorts.get(was).equals(outPorts.get(i)) || old.isHome(was) != isHome(i)) {
                List<FlowRule> rules = rules(i, appId);
                int distance = distances.get(i);
                rules.forEach(rule -> round.addPlain(rule, distance));
                if (was != null && old.isHome(was)) {
                    old.rules(was, appId).stream().filter(rule -> !rules.contains(rule))
                            .forEach(rule -> round.removePlain(rule, 0));
                }
            }
        }
        before.values().forEach(
                i -> old.rules(i, appId).forEach(rule -> round.removePlain(rule, old.distances.get(i))));
    }

    /** Gives each rule that one of these switches has, and its distance. */
    void rulesAt(Set<String> switchIds, ApplicationId appId, BiConsumer<FlowRule, Integer> taker) {
        IntStream.range(0, outPorts.size()).filter(i -> switchIds.contains(outPorts.get(i).switchId()))
                .forEach(i -> rules(i, appId).forEach(rule -> taker.accept(rule, distances.get(i))));
    }

    private boolean isHome(int index) {
        return distances.get(index) == 0;
    }

    /** The station's own switch also notes that a frame leaves the network, and knows its frames when they enter. */
    private List<FlowRule> rules(int index, ApplicationId appId) {
        Port port = outPorts.get(index);
        RuleWriter writer = new RuleWriter(appId, Matches.device(port));
        MacAddress mac = MacAddress.valueOf(station.mac());
        VlanId tag = Matches.tag(station.vlan());
        long edge = isHome(index) ? Metadata.AT_EDGE : 0;
        FlowRule forward = writer.rule(Table.FORWARD, RuleWriter.SPECIFIC,
                Matches.all().matchEthDst(mac).matchVlanId(tag),
                Table.SOURCE.next().writeMetadata(edge, edge | Metadata.MAY_FLOOD).setOutput(Matches.number(port)));
        return !isHome(index) ? List.of(forward) : List.of(forward, writer.rule(Table.SOURCE, RuleWriter.SPECIFIC,
                Matches.from(port).matchEthSrc(mac).matchVlanId(tag), Table.WATCH.next()));
    }
}
