package org.scmptcp.engine.store;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.scmptcp.engine.util.Index;
import org.scmptcp.engine.wire.Tuple;

/** One node's connections, indexed in memory. The engine bounds their number. */
public class MemoryConnectionStore implements ConnectionStore {
    private final ConnectionList byId = new ConnectionList();
    private final Index<Integer, String> byToken = new Index<>();
    private final Index<Tuple, String> byTuple = new Index<>();

    @Override
    public void put(Connection connection) {
        Connection old = byId.get(connection.id());
        if (old != null && old.revision() > connection.revision()) {
            return;
        }
        byId.put(connection);
        if (old == null || !hasSameKeys(old, connection)) {
            if (old != null) {
                index(old, byToken::remove, byTuple::remove);
            }
            index(connection, byToken::put, byTuple::put);
        }
    }

    /** Most changes are of a route or a state, and leave the indexes as they are. */
    private static boolean hasSameKeys(Connection one, Connection other) {
        return one.clientKey().equals(other.clientKey()) && one.serverKey().equals(other.serverKey())
                && one.version() == other.version() && Lists.transform(one.subflows(), Subflow::ends)
                        .equals(Lists.transform(other.subflows(), Subflow::ends));
    }

    @Override
    public void remove(String id) {
        get(id).ifPresent(old -> {
            index(old, byToken::remove, byTuple::remove);
            byId.drop(id);
        });
    }

    @Override
    public Optional<Connection> get(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    @Override
    public List<Connection> withToken(int token) {
        return byToken.get(token).stream().map(byId::get).collect(toList());
    }

    @Override
    public List<Connection> withTuple(Tuple tuple) {
        return byTuple.get(tuple.canonical()).stream().map(byId::get).collect(toList());
    }

    @Override
    public Collection<Connection> all() {
        return Collections.unmodifiableCollection(byId);
    }

    private static void index(
            Connection connection, BiConsumer<Integer, String> token, BiConsumer<Tuple, String> tuple) {
        connection.clientToken().ifPresent(value -> token.accept(value, connection.id()));
        connection.serverToken().ifPresent(value -> token.accept(value, connection.id()));
        connection.subflows().forEach(subflow -> tuple.accept(subflow.ends().tuple().canonical(), connection.id()));
    }
}
