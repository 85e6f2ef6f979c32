package org.scmptcp.engine.operate;

import com.google.common.collect.Maps;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.scmptcp.api.EventInfo;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.wire.Tuple;

/**
 * The numbered log of events. It is for the engine's thread only, but what it returns is not.
 *
 * <p>A message is made later and on another thread, so it must capture only immutable values.
 */
public final class EventLog {
    /** The events that are kept on each shelf. */
    public static final int LIMIT = 4096;

    /** The kinds of one shelf share its room, and push out no others. */
    private enum Shelf { CHURN, TRAFFIC, BOTTLENECKS, LINKS, LIMITS, RARE }

    private final LongSupplier clock;
    private final Map<Shelf, Deque<Event>> shelves = new EnumMap<>(Shelf.class);
    private final Map<Type, Long> lastDropped = new EnumMap<>(Type.class);
    private long last;

    public EventLog(LongSupplier clock) {
        this.clock = clock;
    }

    /** Notes an event of a flow. The connection and the cause may be null. */
    public void ofFlow(Type kind, String connectionId, Tuple tuple, String cause, Supplier<String> message) {
        add(new Event(++last, clock.getAsLong(), kind, Optional.ofNullable(connectionId), Optional.of(tuple),
                Optional.empty(), Optional.ofNullable(cause), message));
    }

    /** Notes an event of a link or a switch or, with null, of the whole. */
    public void ofPlace(Type kind, String place, Supplier<String> message) {
        add(new Event(++last, clock.getAsLong(), kind, Optional.empty(), Optional.empty(), Optional.ofNullable(place),
                Optional.empty(), message));
    }

    /** Begins anew, before anybody has read it. */
    public void clear() {
        shelves.clear();
        lastDropped.clear();
        last = 0;
    }

    /** The number of the latest event, or 0. */
    public long last() {
        return last;
    }

    /** The events with a higher number, in no order. The time that it takes grows only with their count. */
    public Excerpt after(long number) {
        List<Event> found = new ArrayList<>();
        for (Deque<Event> shelf : shelves.values()) {
            for (Iterator<Event> events = shelf.descendingIterator(); events.hasNext();) {
                Event event = events.next();
                if (event.number <= number) {
                    break;
                }
                found.add(event);
            }
        }
        return new Excerpt(found, last, Set.copyOf(Maps.filterValues(lastDropped, gone -> gone > number).keySet()));
    }

    private void add(Event event) {
        Deque<Event> shelf = shelves.computeIfAbsent(shelfOf(event.kind), key -> new ArrayDeque<>());
        if (shelf.size() == LIMIT) {
            Event dropped = shelf.remove();
            lastDropped.put(dropped.kind, dropped.number);
        }
        shelf.add(event);
    }

    private static Shelf shelfOf(Type kind) {
        switch (kind) {
            case MOVED: case COMMAND_ISSUED: case COMMAND_CONFIRMED: case COMMAND_GIVEN_UP:
                return Shelf.TRAFFIC;
            case BOTTLENECK_BEGAN: case BOTTLENECK_ENDED:
                return Shelf.BOTTLENECKS;
            case LINK_UP: case LINK_DOWN: case SWITCH_UP: case SWITCH_DOWN: case HANDOVER_BEGAN: case HANDOVER_MISSED:
                return Shelf.LINKS;
            case TABLE_FULL: case TABLE_FREED:
                return Shelf.LIMITS;
            default:
                return kind.severity() == EventInfo.Severity.ROUTINE ? Shelf.CHURN : Shelf.RARE;
        }
    }

    /** The end of the log, from some number on. */
    public static final class Excerpt {
        public final long last;
        /** The kinds of which some are missing. */
        public final Set<Type> incomplete;

        private final List<Event> events;

        private Excerpt(List<Event> events, long last, Set<Type> incomplete) {
            this.events = events;
            this.last = last;
            this.incomplete = incomplete;
        }

        /** Oldest first. */
        public Stream<Event> events() {
            return events.stream().sorted(Comparator.comparingLong(event -> event.number));
        }
    }
}
