package org.scmptcp.sim.standin;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One table's rules, each filed under the value of one field that it matches exactly. */
final class FlowTable {
    private static final Rule[] NO_RULES = {};

    /** The highest priority comes first in each. */
    private final Map<Long, Rule[]> buckets = new HashMap<>();
    private int[] keyFields = {};

    /** The rule that takes the packet, or null. */
    Rule lookUp(Packet packet) {
        Rule best = null;
        for (int field : keyFields) {
            for (Rule rule : buckets.getOrDefault(key(field, packet.get(field)), NO_RULES)) {
                if (best != null && rule.priority <= best.priority) {
                    break;
                }
                if (rule.match.takes(packet)) {
                    best = rule;
                }
            }
        }
        return best;
    }

    /** The rule that has the same match and priority. */
    Optional<Rule> find(Rule like) {
        return bucket(like).filter(rule -> rule.priority == like.priority && rule.match.equals(like.match)).findAny();
    }

    void add(Rule rule) {
        keyFields = IntStream.concat(IntStream.of(keyFields), IntStream.of(rule.match.keyField())).distinct().toArray();
        buckets.put(key(rule), Stream.concat(bucket(rule), Stream.of(rule))
                .sorted(Comparator.comparingInt(each -> -each.priority)).toArray(Rule[]::new));
    }

    void remove(Rule rule) {
        Rule[] left = bucket(rule).filter(each -> each != rule).toArray(Rule[]::new);
        buckets.compute(key(rule), (key, old) -> left.length == 0 ? null : left);
    }

    private Stream<Rule> bucket(Rule rule) {
        return Stream.of(buckets.getOrDefault(key(rule), NO_RULES));
    }

    private static long key(Rule rule) {
        int field = rule.match.keyField();
        return key(field, Math.max(0, rule.match.exact(field)));
    }

    /** The odd factor keeps keys distinct, and spreads small ones over a hash table. */
    private static long key(int field, long value) {
        return (value * Long.SIZE + field) * 0x9e37_79b9_7f4a_7c15L;
    }
}
