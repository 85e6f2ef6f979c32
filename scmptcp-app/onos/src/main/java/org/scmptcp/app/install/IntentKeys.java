package org.scmptcp.app.install;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.onosproject.net.intent.Key;

/**
 * Gives each rule set an intent's key, and uses old keys again. ONOS keeps two tombstones for every key that was
 * purged until all its peers have heard of them, and a single node keeps them for ever. With reuse, they are bounded by
 * the most intents that there were at once.
 */
final class IntentKeys {
    /** Longer than an event takes and than the nodes' clocks differ, since ONOS orders a key's versions by those. */
    static final long REST_MS = 10_000;

    private final LongFunction<Key> fresh;
    private final Predicate<Key> isStored;
    private final LongSupplier epochMs;
    private final Map<Long, Key> byId = new HashMap<>();
    /** With the time from which each may be used, the earliest first. */
    private final Deque<Map.Entry<Key, Long>> resting = new ArrayDeque<>();

    IntentKeys(LongFunction<Key> fresh, Predicate<Key> isStored, LongSupplier epochMs) {
        this.fresh = fresh;
        this.isStored = isStored;
        this.epochMs = epochMs;
    }

    /** The same key for a set until it is released. */
    Key of(long id) {
        return byId.computeIfAbsent(id, this::take);
    }

    /** Gives one set's key to another, which has none yet. */
    void pass(long fromId, long toId) {
        byId.put(toId, byId.remove(fromId));
    }

    /** The set's intent is being purged. */
    void release(long id) {
        Key key = byId.remove(id);
        if (key != null) {
            rest(key);
        }
    }

    private Key take(long id) {
        if (!resting.isEmpty() && resting.peek().getValue() <= epochMs.getAsLong()) {
            Key key = resting.remove().getKey();
            if (!isStored.test(key)) {
                return key;
            }
            rest(key);
        }
        return fresh.apply(id);
    }

    private void rest(Key key) {
        resting.add(Map.entry(key, epochMs.getAsLong() + REST_MS));
    }
}
