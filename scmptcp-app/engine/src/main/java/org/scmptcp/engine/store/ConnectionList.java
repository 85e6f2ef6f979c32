package org.scmptcp.engine.store;

import com.google.common.collect.AbstractIterator;
import java.util.AbstractCollection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/**
 * Connections by id, in the order of their first storing. Unlike a {@code LinkedHashMap}'s, its iterators outlast
 * changes: an entry that is removed still leads to those that came after it.
 */
final class ConnectionList extends AbstractCollection<Connection> {
    private final Map<String, Entry> byId = new HashMap<>();
    private final Entry head = new Entry();
    private Entry tail = head;

    /** Null if there is none. */
    Connection get(String id) {
        Entry entry = byId.get(id);
        return entry == null ? null : entry.connection;
    }

    void put(Connection connection) {
        byId.computeIfAbsent(connection.id(), id -> {
            tail.next = new Entry();
            tail.next.previous = tail;
            tail = tail.next;
            return tail;
        }).connection = connection;
    }

    void drop(String id) {
        Entry entry = byId.remove(id);
        entry.connection = null;
        entry.previous.next = entry.next;
        if (entry == tail) {
            tail = entry.previous;
        } else {
            entry.next.previous = entry.previous;
        }
    }

    @Override
    public int size() {
        return byId.size();
    }

    @Override
    public Iterator<Connection> iterator() {
        return new AbstractIterator<>() {
            private Entry at = head;

            @Override
            protected Connection computeNext() {
                do {
                    at = at.next;
                } while (at != null && at.connection == null);
                return at == null ? endOfData() : at.connection;
            }
        };
    }

    private static final class Entry {
        /** Null once it is removed. */
        Connection connection;
        Entry previous;
        Entry next;
    }
}
