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
import org.scmptcp.engine.wire.Tuple;

/**
 * The numbered log of events. It is for the engine's thread only, but what it returns is not.
 *
 * <p>A message is made later and on another thread, so it must capture only immutable values.
 */
public final class Journal {
    /** The events that are kept on each shelf. */
    public static final int LIMIT = 4096;

    private final LongSupplier clock;
    private final Map<Event.Shelf, Deque<Event>> shelves = new EnumMap<>(Event.Shelf.class);
    private final Map<Event.Kind, Long> lastDropped = new EnumMap<>(Event.Kind.class);
    private long last;

    public Journal(LongSupplier clock) {
        this.clock = clock;
    }

    /** Notes an event of a flow. The connection and the cause may be null. */
    public void ofFlow(Event.Kind kind, String connectionId, Tuple tuple, String cause, Supplier<String> message) {
        add(new Event(++last, clock.getAsLong(), kind, Optional.ofNullable(connectionId), Optional.of(tuple),
                Optional.empty(), Optional.ofNullable(cause), message));
    }

    /** Notes an event of a link or a switch or, with null, of the whole. */
    public void ofPlace(Event.Kind kind, String place, Supplier<String> message) {
        add(new Event(++last, clock.getAsLong(), kind, Optional.empty(), Optional.empty(), Optional.ofNullable(place),
                Optional.empty(), message));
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
        Deque<Event> shelf = shelves.computeIfAbsent(event.kind.shelf, key -> new ArrayDeque<>());
        if (shelf.size() == LIMIT) {
            Event dropped = shelf.remove();
            lastDropped.put(dropped.kind, dropped.number);
        }
        shelf.add(event);
    }

    /** The end of the journal, from some number on. */
    public static final class Excerpt {
        public final long last;
        /** The kinds of which some are missing. */
        public final Set<Event.Kind> incomplete;

        private final List<Event> events;

        private Excerpt(List<Event> events, long last, Set<Event.Kind> incomplete) {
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
