package org.scmptcp.app.recovery;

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
import org.scmptcp.app.store.Records;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionCodec;
import org.scmptcp.engine.store.MemoryConnectionStore;

/** An engine's store of connections, which records what is put into it. It starts empty. */
public final class ConnectionRecords extends MemoryConnectionStore {
    private static final String PREFIX = "connection/";

    private final Records records;
    /** An engine first takes these in with every subflow idle. Recording that would lose routes to a second crash. */
    private final Set<String> recalled = ConcurrentHashMap.newKeySet();
    private volatile String unreadable;

    public ConnectionRecords(Records records) {
        this.records = records;
    }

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

    public Optional<Warning> warning() {
        return Optional.ofNullable(unreadable).map(WarningKind.RECORDS::warning);
    }
}
