package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A bounded map that knows the age of its entries. When it is full, the oldest gives way. */
final class Recent<K, V> {
    private final int limit;
    private final Map<K, Stamped<V>> entries = new LinkedHashMap<>();

    Recent(int limit) {
        this.limit = limit;
    }

    void put(long nowMs, K key, V value) {
        entries.remove(key);
        if (entries.size() >= limit) {
            removeOldest();
        }
        entries.put(key, new Stamped<>(nowMs, value));
    }

    Optional<V> get(K key) {
        return Optional.ofNullable(entries.get(key)).map(entry -> entry.value);
    }

    /** The value, if it was put after the given time. */
    Optional<V> getNewerThan(long timeMs, K key) {
        return Optional.ofNullable(entries.get(key)).filter(entry -> entry.atMs > timeMs).map(entry -> entry.value);
    }

    List<V> values() {
        return entries.values().stream().map(entry -> entry.value).collect(toList());
    }

    boolean isFull() {
        return entries.size() >= limit;
    }

    void remove(K key) {
        entries.remove(key);
    }

    Optional<V> removeOldest() {
        Iterator<K> keys = entries.keySet().iterator();
        return keys.hasNext() ? Optional.of(entries.remove(keys.next()).value) : Optional.empty();
    }

    /** Removes what was put at or before the given time, and returns it. */
    List<V> expire(long timeMs) {
        List<V> expired = new ArrayList<>();
        while (!entries.isEmpty() && entries.values().iterator().next().atMs <= timeMs) {
            removeOldest().ifPresent(expired::add);
        }
        return expired;
    }

    /** Removes the oldest entries, up to the first whose value is still of use. */
    void expireWhile(Predicate<V> spent) {
        while (!entries.isEmpty() && spent.test(entries.values().iterator().next().value)) {
            removeOldest();
        }
    }

    private static final class Stamped<V> {
        final long atMs;
        final V value;

        Stamped(long atMs, V value) {
            this.atMs = atMs;
            this.value = value;
        }
    }
}
