package org.scmptcp.app.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.onosproject.event.AbstractEvent;
import org.onosproject.event.EventListener;
import org.onosproject.event.ListenerRegistry;

class LifetimeTest {
    private final ListenerRegistry<News, EventListener<News>> onos = new ListenerRegistry<>();
    private final Lifetime lifetime = new Lifetime(new FaultLog());
    private final AtomicInteger heard = new AtomicInteger();
    private final EventListener<News> listener = news -> heard.incrementAndGet();

    private int heardAfterRenewal() {
        lifetime.renewListeners();
        onos.process(new News());
        return heard.getAndSet(0);
    }

    @Test
    void aListenerThatOnosEjectsComesBackUntilTheStop() {
        lifetime.listen(onos, listener);
        assertEquals(1, heardAfterRenewal());
        onos.removeListener(listener);
        assertEquals(1, heardAfterRenewal());
        lifetime.stop();
        assertEquals(0, heardAfterRenewal());
    }

    private static final class News extends AbstractEvent<Thread.State, String> {
        News() {
            super(Thread.State.NEW, "");
        }
    }
}
