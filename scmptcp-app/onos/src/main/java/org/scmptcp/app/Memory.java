package org.scmptcp.app;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionCodec;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.MemoryConnectionStore;

/** One engine's connections, and their records. */
final class Memory {
    private static final String PREFIX = "connection/";

    private final Records records;
    private final AlphabetRecords alphabets;
    private final StationIdRecords stationIds;
    private final ConnectionStore store = new RecordingStore();
    /**
     * An engine first takes these in with every subflow idle. Recording that would lose the routes to a second crash.
     */
    private final Set<String> recalled = ConcurrentHashMap.newKeySet();
    private volatile String unreadable;

    Memory(Records records) {
        this.records = records;
        alphabets = new AlphabetRecords(records);
        stationIds = new StationIdRecords(records);
    }

    /** An empty store for a new engine. What is put into it is recorded. */
    ConnectionStore store() {
        return store;
    }

    AlphabetRecords alphabets() {
        return alphabets;
    }

    StationIdRecords stationIds() {
        return stationIds;
    }

    Records records() {
        return records;
    }

    /** The recorded connections. A record that cannot be read stays, since it may be a later release's. */
    List<Connection> recall() {
        List<Connection> connections = new ArrayList<>();
        List<String> causes = new ArrayList<>();
        Maps.filterKeys(records.all(), key -> key.startsWith(PREFIX)).values().forEach(bytes -> {
            try {
                connections.add(ConnectionCodec.decode(bytes));
            } catch (IOException e) {
                causes.add(Objects.toString(e.getMessage(), "a connection record is cut short"));
            }
        });
        connections.forEach(connection -> recalled.add(connection.id()));
        if (!causes.isEmpty()) {
            unreadable = Words.count(causes.size(), "connection") + " could not be recovered: " + causes.get(0) + ".";
        }
        return connections;
    }

    Optional<Warning> warning() {
        return records.problem().or(() -> Optional.ofNullable(unreadable)).map(WarningKind.RECORDS::warning);
    }

    private final class RecordingStore extends MemoryConnectionStore {
        @Override
        public void put(Connection connection) {
            super.put(connection);
            // One that was never answered is of no use later, and a flood of them should not reach the disk.
            if (!recalled.remove(connection.id()) && connection.serverKey().isPresent()) {
                records.put(PREFIX + connection.id(), ConnectionCodec.encode(connection));
            }
        }

        @Override
        public void remove(String id) {
            if (get(id).map(connection -> connection.serverKey().isPresent()).orElse(true)) {
                records.remove(PREFIX + id);
            }
            recalled.remove(id);
            super.remove(id);
        }
    }
}
