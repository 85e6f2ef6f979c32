package org.scmptcp.engine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.store.Index;
import org.scmptcp.engine.wire.Tuple;

/** Every set of pinned rules, from its installation until the dataplane says that it is gone. */
final class RuleBook {
    private final Context context;
    private final FlowTable flows;
    private final Map<Long, RuleSet> byId = new HashMap<>();
    /** The sets that their flows have given up, and that may still be in a switch. */
    private final Index<Tuple, RuleSet> leaving = new Index<>();
    /** When some of those are to be removed, and their ids. */
    private final Queue<Map.Entry<Long, Long>> lingering = new PriorityQueue<>(Map.Entry.comparingByKey());
    private final Map<Long, OldRules> inherited = new HashMap<>();
    private final Index<Tuple, OldRules> inheritedByTuple = new Index<>();
    private long lastId;
    private int leastLevel;

    RuleBook(Context context, FlowTable flows) {
        this.context = context;
        this.flows = flows;
    }

    /** A level above that of every rule which the tuple still has in a switch. */
    int nextLevel(Tuple tuple) {
        return Math.max(leastLevel, aboveKnown(tuple));
    }

    /** The switches may hold rules below this level of which the dataplane knows nothing. */
    void setLeastLevel(int level) {
        leastLevel = level;
    }

    /** The same as {@link #nextLevel}, regardless of such rules. */
    int aboveKnown(Tuple tuple) {
        int highest = with(tuple).mapToInt(set -> set.level).max().orElse(-1);
        for (OldRules old : inheritedByTuple.get(tuple.canonical())) {
            highest = Math.max(highest, old.level());
        }
        return highest + 1;
    }

    void inherit(OldRules old) {
        inherited.put(old.id(), old);
        inheritedByTuple.put(old.tuple(), old);
    }

    List<OldRules> inherited(Tuple tuple) {
        return List.copyOf(inheritedByTuple.get(tuple.canonical()));
    }

    boolean isInherited(long id) {
        return inherited.containsKey(id);
    }

    long install(Flow flow, List<Rule> rules) {
        RuleSet set = new RuleSet(++lastId, flow, rules);
        byId.put(set.id, set);
        flow.pin.add(set);
        context.channel.asked(set.id);
        context.decide(dataplane -> dataplane.install(set.id, rules));
        return set.id;
    }

    void remove(long id) {
        remove(id, 0);
    }

    /** Takes a set from its flow now, and from the switches after so long. */
    void remove(long id, long afterMs) {
        RuleSet set = byId.get(id);
        set.flow.pin.remove(set);
        leaving.put(set.flow.ends.tuple().canonical(), set);
        if (afterMs > 0) {
            lingering.add(Map.entry(context.nowMs() + afterMs, id));
        } else {
            context.decide(dataplane -> dataplane.remove(id));
        }
    }

    void tick() {
        while (!lingering.isEmpty() && lingering.element().getKey() <= context.nowMs()) {
            long id = lingering.remove().getValue();
            if (byId.containsKey(id)) {
                context.decide(dataplane -> dataplane.remove(id));
            }
        }
    }

    /** Forgets a set, and returns the flow that had it. */
    Optional<Flow> removed(long id) {
        Optional.ofNullable(inherited.remove(id)).ifPresent(old -> inheritedByTuple.remove(old.tuple(), old));
        Optional<RuleSet> gone = Optional.ofNullable(byId.remove(id));
        gone.ifPresent(set -> {
            set.flow.pin.remove(set);
            leaving.remove(set.flow.ends.tuple().canonical(), set);
        });
        return gone.map(set -> set.flow);
    }

    int levelOf(long id) {
        return byId.get(id).level;
    }

    /** The flow that uses the set, unless it has given it up. */
    Optional<Flow> flowOf(long id) {
        return Optional.ofNullable(byId.get(id)).filter(set -> set.flow.pin.ruleSets().contains(set))
                .map(set -> set.flow);
    }

    private Stream<RuleSet> with(Tuple tuple) {
        return Stream.concat(flows.withTuple(tuple).stream().flatMap(flow -> flow.pin.ruleSets().stream()),
                leaving.get(tuple.canonical()).stream());
    }
}
