package org.scmptcp.engine.operate;

import java.util.Optional;
import java.util.function.Supplier;
import org.scmptcp.engine.wire.Tuple;

/** One entry of the {@link Journal}. Its message is put into words only when it is read. */
public final class Event {
    /** How much an event matters. */
    public enum Severity { ROUTINE, INFO, WARNING }

    /** The kinds of one shelf share its room in the journal, and push out no others. */
    enum Shelf { CHURN, TRAFFIC, BOTTLENECKS, LINKS, LIMITS, RARE }

    /** What happened. */
    public enum Kind {
        CONNECTION_OPENED(Severity.ROUTINE, Shelf.CHURN),
        CONNECTION_ENDED(Severity.ROUTINE, Shelf.CHURN),
        SUBFLOW_OPENED(Severity.ROUTINE, Shelf.CHURN),
        SUBFLOW_ENDED(Severity.ROUTINE, Shelf.CHURN),
        MOVED(Severity.INFO, Shelf.TRAFFIC),
        COMMAND_ISSUED(Severity.INFO, Shelf.TRAFFIC),
        COMMAND_CONFIRMED(Severity.INFO, Shelf.TRAFFIC),
        COMMAND_GIVEN_UP(Severity.WARNING, Shelf.TRAFFIC),
        BOTTLENECK_BEGAN(Severity.INFO, Shelf.BOTTLENECKS),
        BOTTLENECK_ENDED(Severity.INFO, Shelf.BOTTLENECKS),
        LINK_UP(Severity.INFO, Shelf.LINKS),
        LINK_DOWN(Severity.WARNING, Shelf.LINKS),
        FALLBACK(Severity.ROUTINE, Shelf.CHURN),
        OVERLOAD_BEGAN(Severity.WARNING, Shelf.RARE),
        OVERLOAD_ENDED(Severity.INFO, Shelf.RARE),
        SETTINGS_CHANGED(Severity.INFO, Shelf.RARE),
        PINNED(Severity.INFO, Shelf.RARE),
        UNPINNED(Severity.INFO, Shelf.RARE),
        DRAIN_BEGAN(Severity.INFO, Shelf.RARE),
        DRAIN_FINISHED(Severity.INFO, Shelf.RARE),
        RESTORED(Severity.INFO, Shelf.RARE),
        HANDOVER_BEGAN(Severity.INFO, Shelf.LINKS),
        HANDOVER_MISSED(Severity.WARNING, Shelf.LINKS),
        PLAN_CHANGED(Severity.INFO, Shelf.RARE),
        PLAN_EXPIRED(Severity.WARNING, Shelf.RARE),
        TABLE_FULL(Severity.WARNING, Shelf.LIMITS),
        TABLE_FREED(Severity.INFO, Shelf.LIMITS);

        public final Severity severity;
        final Shelf shelf;

        Kind(Severity severity, Shelf shelf) {
            this.severity = severity;
            this.shelf = shelf;
        }
    }

    public final long number;
    public final long atMs;
    public final Kind kind;
    public final Optional<String> connectionId;
    public final Optional<Tuple> tuple;
    /** A link's name, or a switch's id. */
    public final Optional<String> place;
    public final Optional<String> cause;

    private final Supplier<String> message;

    Event(long number, long atMs, Kind kind, Optional<String> connectionId, Optional<Tuple> tuple,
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
