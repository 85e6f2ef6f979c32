package org.scmptcp.engine.operate;

import java.util.Optional;
import java.util.function.Supplier;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.engine.wire.Tuple;

/** One entry of the {@link EventLog}. Its message is put into words only when it is read. */
public final class Event {
    public final long number;
    public final long atMs;
    public final ScmptcpEvent.Type kind;
    public final Optional<String> connectionId;
    public final Optional<Tuple> tuple;
    /** A link's name, or a switch's id. */
    public final Optional<String> place;
    public final Optional<String> cause;

    private final Supplier<String> message;

    Event(long number, long atMs, ScmptcpEvent.Type kind, Optional<String> connectionId, Optional<Tuple> tuple,
            Optional<String> place, Optional<String> cause, Supplier<String> message) {
        this.number = number;
        this.atMs = atMs;
        this.kind = kind;
        this.connectionId = connectionId;
        this.tuple = tuple;
        this.place = place;
        this.cause = cause;
        this.message = message;
    }

    public String message() {
        return message.get();
    }
}
