package org.scmptcp.engine.store;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.wire.Tuple;

/** The connections of one engine. No call may block, and a write is read back at once. */
public interface ConnectionStore {
    /** Stores the connection, unless a later revision of it is there. */
    void put(Connection connection);

    void remove(String id);

    Optional<Connection> get(String id);

    /** The connections in which either end has this token. Tokens are unique only per host. */
    List<Connection> withToken(int token);

    /** The connections that have a subflow with this tuple, in either direction. */
    List<Connection> withTuple(Tuple tuple);

    /** A live view, whose iterators may go on after the store has changed. */
    Collection<Connection> all();
}
