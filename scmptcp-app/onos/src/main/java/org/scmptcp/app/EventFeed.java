package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.scmptcp.api.EventInfo;
import org.scmptcp.api.EventPage;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.ScmptcpListener;
import org.scmptcp.engine.Reports;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.Journal;
import org.scmptcp.engine.topology.Port;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the engine's journal: for queries, and for listeners, which so never hold up the engine. */
final class EventFeed {
    private final Desk desk;
    private final List<ScmptcpListener> listeners = new CopyOnWriteArrayList<>();
    private final Logger log = LoggerFactory.getLogger(getClass());
    /** The last event that the listeners were given. */
    private volatile long delivered;

    EventFeed(Desk desk) {
        this.desk = desk;
    }

    synchronized void add(ScmptcpListener listener) {
        if (listeners.isEmpty()) {
            delivered = desk.read(Reports::lastEvent);
        }
        if (!listeners.contains(Objects.requireNonNull(listener))) {
            listeners.add(listener);
        }
    }

    void remove(ScmptcpListener listener) {
        listeners.remove(listener);
    }

    /** Gives the listeners what has happened since the last call. */
    void deliver() {
        if (listeners.isEmpty()) {
            return;
        }
        Journal.Excerpt excerpt = desk.read(reports -> reports.eventsAfter(delivered));
        delivered = excerpt.last;
        excerpt.events().map(this::info).map(ScmptcpEvent::new).forEachOrdered(this::deliver);
    }

    private void deliver(ScmptcpEvent event) {
        for (ScmptcpListener listener : listeners) {
            try {
                if (listener.isRelevant(event)) {
                    listener.event(event);
                }
            } catch (RuntimeException e) {
                log.warn("A listener failed on event {}", event.subject().number(), e);
            }
        }
    }

    EventPage read(EventQuery query) {
        Predicate<Event.Kind> wanted = kind -> kind.severity.ordinal() >= query.severity().ordinal()
                && (query.kinds().isEmpty() || query.kinds().contains(type(kind)));
        Predicate<Event> filter = query.connection().map(this::ofConnection).orElse(event -> true)
                .and(query.link().map(this::ofPlace).orElse(event -> true));
        Journal.Excerpt excerpt = desk.read(reports ->
                reports.eventsAfter(query.after().filter(after -> after <= reports.lastEvent()).orElse(0L)));
        List<Event> found = excerpt.events().filter(event -> wanted.test(event.kind)).filter(filter).collect(toList());
        int extra = Math.max(0, found.size() - query.limit());
        boolean more = query.after().isPresent() && extra > 0;
        List<Event> page = more ? found.subList(0, query.limit()) : found.subList(extra, found.size());
        return EventPage.of(Lists.transform(page, this::info), more ? Iterables.getLast(page).number : excerpt.last,
                more, query.after().isPresent() && excerpt.incomplete.stream().anyMatch(wanted));
    }

    /** An id need not be on record any more. */
    private Predicate<Event> ofConnection(String name) {
        Optional<String> id = Optional.of(name.matches("\\p{XDigit}{16}")
                ? name : desk.read(reports -> reports.connection(name)).id());
        return event -> event.connectionId.equals(id);
    }

    private Predicate<Event> ofPlace(String text) {
        Places places = desk.places();
        Predicate<String> test = places.findSwitch("link", text).<Predicate<String>>map(
                id -> place -> place.equals(id) || place.startsWith(id + "/") || place.contains("-" + id + "/"))
                .orElseGet(() -> {
                    Port port = places.port("link", text);
                    return place -> place.startsWith(port + "-") || place.endsWith("-" + port);
                });
        return event -> event.place.filter(test).isPresent();
    }

    private EventInfo info(Event event) {
        return EventInfo.builder().number(event.number).timeMs(desk.clock.timeMs(event.atMs)).kind(type(event.kind))
                .severity(EventInfo.Severity.valueOf(event.kind.severity.name()))
                .connectionId(event.connectionId).flow(event.tuple.map(Translation::flow)).link(event.place)
                .cause(event.cause).message(event.message()).build();
    }

    private static ScmptcpEvent.Type type(Event.Kind kind) {
        return ScmptcpEvent.Type.valueOf(kind.name());
    }
}
