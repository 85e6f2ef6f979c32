package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.scmptcp.api.EventInfo;
import org.scmptcp.api.EventPage;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.EventLog;
import org.scmptcp.engine.topology.Port;

/** Reads the engine's event log. Each term numbers its events from above all those of the terms before. */
public final class EventFeed {
    /** A client in JavaScript counts exactly through 900,000 terms. */
    static final long EVENTS_PER_TERM = 10_000_000_000L;

    private final EngineAccess access;
    private final long base;

    public EventFeed(EngineAccess access, long term) {
        this.access = access;
        base = Math.max(0, term - 1) * EVENTS_PER_TERM;
    }

    EventPage read(EventQuery query) {
        Predicate<ScmptcpEvent.Type> wanted = kind -> kind.severity().compareTo(query.severity()) >= 0
                && (query.kinds().isEmpty() || query.kinds().contains(kind));
        Predicate<Event> filter = query.connection().map(this::ofConnection).orElse(event -> true)
                .and(query.link().map(this::ofPlace).orElse(event -> true));
        long after = query.after().orElse(base) - base;
        EventLog.Excerpt excerpt =
                access.read(reports -> reports.eventsAfter(after <= reports.lastEvent() ? after : 0));
        List<Event> found = excerpt.events().filter(event -> wanted.test(event.kind)).filter(filter).collect(toList());
        int extra = Math.max(0, found.size() - query.limit());
        boolean more = query.after().isPresent() && extra > 0;
        List<Event> page = more ? found.subList(0, query.limit()) : found.subList(extra, found.size());
        // An earlier leader's log went with it.
        boolean missed = query.after().isPresent() && (after < 0 || excerpt.incomplete.stream().anyMatch(wanted));
        Prose prose = access.prose();
        return EventPage.of(Lists.transform(page, event -> info(event, prose)),
                base + (more ? Iterables.getLast(page).number : excerpt.last), more, missed);
    }

    /** An id need not be on record any more. */
    private Predicate<Event> ofConnection(String name) {
        Optional<String> id = Optional.of(name.matches("\\p{XDigit}{16}")
                ? name : access.read(reports -> reports.connection(name)).id());
        return event -> event.connectionId.equals(id);
    }

    private Predicate<Event> ofPlace(String text) {
        NetworkNames names = access.names();
        Predicate<String> test = names.findSwitch("link", text).<Predicate<String>>map(
                id -> place -> place.equals(id) || place.startsWith(id + "/") || place.contains("-" + id + "/"))
                .orElseGet(() -> {
                    Port port = names.port("link", text);
                    return place -> place.startsWith(port + "-") || place.endsWith("-" + port);
                });
        return event -> event.place.filter(test).isPresent();
    }

    private EventInfo info(Event event, Prose prose) {
        return EventInfo.builder().number(base + event.number).timeMs(access.clock.timeMs(event.atMs))
                .kind(event.kind).severity(event.kind.severity())
                .connectionId(event.connectionId).flow(event.tuple.map(Translation::flow)).link(event.place)
                .cause(event.cause).message(prose.apply(event.message())).build();
    }
}
