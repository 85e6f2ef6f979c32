package org.scmptcp.engine.fake;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Tuple;

/**
 * The flows whose sets may be incomplete. A set's rules go in in any order, which is safe over the plain routes that it
 * was planned for. If those change meanwhile, a gap can lead back into the set until it is complete or gone.
 */
final class Gaps {
    private final SetMultimap<Station, Tuple> open = HashMultimap.create();
    private final Set<Tuple> undermined = new HashSet<>();

    void open(List<Rule> rules, Predicate<Station> isChanging) {
        for (Rule rule : rules) {
            Station station = Station.of(rule.dstMac(), rule.tuple().vlan());
            open.put(station, rule.tuple());
            if (isChanging.test(station)) {
                undermined.add(rule.tuple());
            }
        }
    }

    void plainRuleChanged(Station station) {
        undermined.addAll(open.get(station));
    }

    void closeIf(Predicate<Tuple> isWhole) {
        open.values().removeIf(isWhole);
        undermined.removeIf(isWhole);
    }

    boolean isUndermined(Tuple tuple) {
        return undermined.contains(tuple);
    }
}
