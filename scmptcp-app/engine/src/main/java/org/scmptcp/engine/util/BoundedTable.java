package org.scmptcp.engine.util;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A map with a limit, which knows the age of its entries. When it is full, the one put longest ago gives way. */
public final class BoundedTable<K, V> {
    private final LongSupplier clock;
    private final int limit;
    private final Map<K, Stamped<V>> entries = new LinkedHashMap<>();

    /** For entries whose age is never asked. */
    public BoundedTable(int limit) {
        this(limit, () -> 0);
    }

    public BoundedTable(int limit, LongSupplier clock) {
        this.clock = clock;
        this.limit = limit;
    }

    /** Makes the entry the newest, and tells whether another had to give way. */
    public boolean put(K key, V value) {
        entries.remove(key);
        boolean full = isFull();
        if (full) {
            removeOldest();
        }
        entries.put(key, new Stamped<>(clock.getAsLong(), value));
        return full;
    }

    /** Gives the value, or a new one, and makes its entry the newest. */
    public V renew(K key, Supplier<V> first) {
        V value = get(key).orElseGet(first);
        put(key, value);
        return value;
    }

    public Optional<V> get(K key) {
        return Optional.ofNullable(entries.get(key)).map(entry -> entry.value);
    }

    public boolean contains(K key) {
        return entries.containsKey(key);
    }

    /** The time since the key was put, or the greatest long if it is not there. */
    public long ageMs(K key) {
        return contains(key) ? clock.getAsLong() - entries.get(key).atMs : Long.MAX_VALUE;
    }

    /** A copy, oldest first. */
    public List<V> values() {
        return entries.values().stream().map(entry -> entry.value).collect(toList());
    }

    public int size() {
        return entries.size();
    }

    public boolean isFull() {
        return entries.size() >= limit;
    }

    /** Tells whether the key was there. */
    public boolean remove(K key) {
        return entries.remove(key) != null;
    }

    public Optional<V> removeOldest() {
        return entries.isEmpty() ? Optional.empty()
                : Optional.of(entries.remove(entries.keySet().iterator().next()).value);
    }

    /** Removes what is at least so old, and returns it. */
    public List<V> expire(long ageMs) {
        List<V> expired = new ArrayList<>();
        while (!entries.isEmpty() && clock.getAsLong() - oldest().atMs >= ageMs) {
            removeOldest().ifPresent(expired::add);
        }
        return expired;
    }

    /** Removes the oldest entries, up to the first whose value is still of use. */
    public void expireWhile(Predicate<V> spent) {
        while (!entries.isEmpty() && spent.test(oldest().value)) {
            removeOldest();
        }
    }

    private Stamped<V> oldest() {
        return entries.values().iterator().next();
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
