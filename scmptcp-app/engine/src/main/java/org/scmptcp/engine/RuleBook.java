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
        return byTuple.get(tuple.canonical()).stream().mapToInt(entry -> entry.level + 1).max().orElse(0);
    }

    long install(Flow flow, List<Rule> rules) {
        long id = ++lastId;
        Entry entry = new Entry(flow, rules.get(0).level());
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

    void removed(long id) {
        Optional.ofNullable(entries.remove(id))
                .ifPresent(entry -> byTuple.remove(entry.flow.ends.tuple().canonical(), entry));
    }

    /** The flow that uses the set, unless it has given it up. */
    Optional<Flow> flowOf(long id) {
        return Optional.ofNullable(entries.get(id)).map(entry -> entry.flow)
                .filter(flow -> flow.pin.ruleSets.containsKey(id));
    }

    private static final class Entry {
        final Flow flow;
        final int level;

        Entry(Flow flow, int level) {
            this.flow = flow;
            this.level = level;
        }
    }
}
