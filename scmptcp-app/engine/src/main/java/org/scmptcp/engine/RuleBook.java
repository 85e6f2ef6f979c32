package org.scmptcp.engine;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.wire.Tuple;

/** Every set of pinned rules, from its installation until the dataplane says that it is gone. */
final class RuleBook {
    private final Context context;
    private final Map<Long, Entry> entries = new HashMap<>();
    private final SetMultimap<Tuple, Entry> byTuple = HashMultimap.create();
    private long lastId;

    RuleBook(Context context) {
        this.context = context;
    }

    /** A level above that of every rule which the tuple still has in a switch. */
    int nextLevel(Tuple tuple) {
        return byTuple.get(tuple.canonical()).stream().mapToInt(entry -> entry.first.level() + 1).max().orElse(0);
    }

    long install(Flow flow, List<Rule> rules) {
        long id = ++lastId;
        Entry entry = new Entry(flow, rules.get(0));
        entries.put(id, entry);
        byTuple.put(flow.ends.tuple().canonical(), entry);
        flow.pin.ruleSets.put(id, rules);
        context.decide(dataplane -> dataplane.install(id, rules));
        return id;
    }

    void remove(long id) {
        entries.get(id).flow.pin.ruleSets.remove(id);
        context.decide(dataplane -> dataplane.remove(id));
    }

    /** Forgets a set, and returns the flow that had it. */
    Optional<Flow> removed(long id) {
        Optional<Entry> gone = Optional.ofNullable(entries.remove(id));
        gone.ifPresent(entry -> byTuple.remove(entry.flow.ends.tuple().canonical(), entry));
        return gone.map(entry -> entry.flow);
    }

    boolean hasCopyingRule(Flow flow) {
        return byTuple.get(flow.ends.tuple().canonical()).stream().anyMatch(entry -> entry.first.copies());
    }

    /** The flow that uses the set, unless it has given it up. */
    Optional<Flow> flowOf(long id) {
        return Optional.ofNullable(entries.get(id)).map(entry -> entry.flow)
                .filter(flow -> flow.pin.ruleSets.containsKey(id));
    }

    private static final class Entry {
        final Flow flow;
        /** All the rules of a set have one level and one purpose. */
        final Rule first;

        Entry(Flow flow, Rule first) {
            this.flow = flow;
            this.first = first;
        }
    }
}
