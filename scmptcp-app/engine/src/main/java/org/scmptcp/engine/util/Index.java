package org.scmptcp.engine.util;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A multimap for keys that nearly always have one value, which it holds without a collection round it. Guava's take
 * about 200 bytes a key, and this one 40. The values of a key keep the order of their adding, and are not lists.
 */
public final class Index<K, V> {
    private final Map<K, Object> entries = new HashMap<>();

    /** An immutable list, so the index may change while it is read. */
    @SuppressWarnings("unchecked") // Only set() writes the entries.
    public List<V> get(K key) {
        Object entry = entries.get(key);
        return entry == null ? List.of() : entry instanceof List ? (List<V>) entry : List.of((V) entry);
    }

    public void put(K key, V value) {
        List<V> values = new ArrayList<>(get(key));
        if (!values.contains(value)) {
            values.add(value);
            set(key, values);
        }
    }

    public void remove(K key, V value) {
        List<V> values = new ArrayList<>(get(key));
        values.remove(value);
        set(key, values);
    }

    private void set(K key, List<V> values) {
        if (values.isEmpty()) {
            entries.remove(key);
        } else {
            entries.put(key, values.size() == 1 ? values.get(0) : List.copyOf(values));
        }
    }
}
