package org.scmptcp.app.service;

import java.util.Optional;
import java.util.function.Function;
import org.onosproject.event.ListenerRegistry;
import org.scmptcp.api.EventPage;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.ScmptcpListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's listeners. They are fed from the leader's event log, and so never hold up the engine. */
final class Listeners extends ListenerRegistry<ScmptcpEvent, ScmptcpListener> {
    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Function<EventQuery, EventPage> eventLog;
    /** The last event that the listeners were given. */
    private volatile long delivered;

    Listeners(Function<EventQuery, EventPage> eventLog) {
        this.eventLog = eventLog;
    }

    @Override
    public synchronized void addListener(ScmptcpListener listener) {
        if (listeners.isEmpty()) {
            // Without a leader, all that the next one logs is new.
            delivered = read(EventQuery.builder().limit(1)).map(EventPage::next).orElse(0L);
        }
        super.addListener(listener);
    }

    /** Gives the listeners what has happened since the last call, or one page of it. */
    void deliver() {
        if (!listeners.isEmpty()) {
            read(EventQuery.builder().after(Optional.of(delivered)).limit(EventQuery.MAX_LIMIT)).ifPresent(page -> {
                delivered = page.next();
                page.events().stream().map(ScmptcpEvent::new).forEachOrdered(this::process);
            });
        }
    }

    private Optional<EventPage> read(EventQuery.Builder query) {
        try {
            return Optional.of(eventLog.apply(query.build()));
        } catch (IllegalStateException e) {
            log.debug("The event log cannot be read now", e);
            return Optional.empty();
        }
    }
}
