package org.scmptcp.engine.fake;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One kind of standing rules in all switches, with what reboots and a change of engine do to them. */
final class StandingRules<K, V> {
    /** By switch. The controller would give them back to a switch that has lost them. */
    private final Table<String, K, V> known = HashBasedTable.create();
    private final Map<String, Map<K, V>> presentRows = new LinkedHashMap<>();
    private final Table<String, K, V> present = com.google.common.collect.Tables.newCustomTable(
            presentRows, LinkedHashMap::new);
    /** The present engine has not asked for them. */
    private final Table<String, K, V> unclaimed = HashBasedTable.create();

    /** Null if the switch has none. */
    V get(String switchId, K key) {
        return presentRows.getOrDefault(switchId, Map.of()).get(key);
    }

    V known(String switchId, K key) {
        return known.get(switchId, key);
    }

    Collection<V> all() {
        return present.values();
    }

    /** Null removes the rule. A switch that is out of reach gets the change at its {@link #refill}. */
    void put(String switchId, K key, V value, boolean reachable) {
        unclaimed.remove(switchId, key);
        for (Table<String, K, V> table : reachable ? List.of(known, present) : List.of(known)) {
            if (value == null) {
                table.remove(switchId, key);
            } else {
                table.put(switchId, key, value);
            }
        }
    }

    void wipe(String switchId) {
        present.row(switchId).clear();
    }

    void refill(String switchId) {
        present.row(switchId).keySet().removeIf(key -> !unclaimed.contains(switchId, key));
        present.row(switchId).putAll(known.row(switchId));
    }

    void bequeath(boolean forgotten) {
        unclaimed.putAll(present);
        unclaimed.putAll(known);
        if (forgotten) {
            known.clear();
        }
    }

    boolean hasUnclaimed() {
        return !unclaimed.isEmpty();
    }

    void sweep(Predicate<String> reachable) {
        List.copyOf(unclaimed.cellSet()).forEach(
                cell -> put(cell.getRowKey(), cell.getColumnKey(), null, reachable.test(cell.getRowKey())));
    }
}
