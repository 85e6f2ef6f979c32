package org.scmptcp.app.service;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.EventInfo;
import org.scmptcp.api.EventPage;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.ScmptcpListener;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.EventLog;

class EventFeedTest {
    private final Rig rig = new Rig();
    private EventFeed feed = new EventFeed(rig.access, 1);
    private final Listeners listeners = new Listeners(query -> feed.read(query));

    /** Makes two events. */
    private void drainAndRestore(Drain drain) {
        rig.access.ask(engine -> {
            engine.drain(Time.nowMs(), drain);
            return engine.restore(Time.nowMs(), drain.id());
        });
    }

    private String read(String query) {
        EventPage page = feed.read(EventQuery.parse(Splitter.on('&').withKeyValueSeparator('=').split(query)));
        return Lists.transform(page.events(), EventInfo::number) + " next " + page.next()
                + (page.more() ? " more" : "") + (page.missed() ? " missed" : "");
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void logIsReadOnwardsAndFiltered() {
        drainAndRestore(Drain.ofLink(Rig.LINK, 0));
        drainAndRestore(Drain.ofSwitch("of:2", 0));
        assertEquals("[3, 4] next 4", read("limit=2"));
        assertEquals("[2, 3] next 3 more", read("after=1&limit=2"));
        assertEquals("[] next 4", read("after=4"));
        assertEquals("[1] next 1 more", read("after=99&limit=1"));
        assertEquals("[2, 4] next 4", read("kind=restored,linkUp"));
        assertEquals("[] next 4", read("severity=warning"));
        assertEquals("[1, 2] next 4", read("link=of:2/1"));
        assertEquals("[1, 2] next 4", read("link=of:1"));
        assertEquals("[] next 4", read("connection=0000000000000001"));

        IntStream.range(0, EventLog.LIMIT / 2).forEach(i -> drainAndRestore(Drain.ofSwitch("of:2", 0)));
        assertEquals("[5] next 5 more missed", read("after=1&limit=1"));
    }

    @Test
    void aClientReadsOnUnderTheNextLeader() {
        drainAndRestore(Drain.ofSwitch("of:2", 0));
        feed = new EventFeed(rig.access, 3);
        assertEquals("[20000000001, 20000000002] next 20000000002 missed", read("after=1"));
        assertEquals("[20000000002] next 20000000002", read("after=20000000001"));
    }

    @Test
    void listenerHearsEachLaterEventOnceThoughAnotherFails() {
        List<ScmptcpEvent.Type> heard = new ArrayList<>();
        ScmptcpListener listener = event -> heard.add(event.type());
        drainAndRestore(Drain.ofSwitch("of:1", 0));
        listeners.addListener(event -> {
            throw new IllegalStateException();
        });
        listeners.addListener(listener);
        drainAndRestore(Drain.ofSwitch("of:1", 0));
        listeners.deliver();
        listeners.deliver();
        listeners.removeListener(listener);
        drainAndRestore(Drain.ofSwitch("of:1", 0));
        listeners.deliver();
        assertEquals(List.of(ScmptcpEvent.Type.DRAIN_BEGAN, ScmptcpEvent.Type.RESTORED), heard);
    }

    @Test
    void serviceAndEngineHaveTheSameKinds() {
        assertEquals(Arrays.toString(ScmptcpEvent.Type.values()), Arrays.toString(Type.values()));
    }
}
