package org.scmptcp.app.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;
import static org.scmptcp.app.testing.FakeCluster.await;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Packet;

@Timeout(60)
class EngineLoopTest {
    private final Engine engine = mock(Engine.class, withSettings().stubOnly());
    private final List<Object> handled = Collections.synchronizedList(new ArrayList<>());
    private final CountDownLatch stall = new CountDownLatch(1);
    private final EngineLoop loop = new EngineLoop(engine, () -> true, new FaultLog(), Duration.ofMillis(1));

    @BeforeEach
    void stallTheThread() {
        when(engine.packet(anyLong(), any())).thenAnswer(call -> {
            handled.add(call.<Packet>getArgument(1).kind());
            return List.of();
        });
        loop.run(() -> Uninterruptibles.awaitUninterruptibly(stall));
    }

    @AfterEach
    void stop() {
        stall.countDown();
        loop.stop();
    }

    private EngineLoop.Event noting(String name) {
        return (target, nowMs) -> {
            handled.add(name);
            return List.of();
        };
    }

    @Test
    void aFloodOfCopiesCostsOnlyCopies() {
        assertEquals(Optional.empty(), loop.warning());
        for (int i = 0; i < EngineLoop.MAX_QUEUED + 7; i++) {
            loop.postPacket(Packet.copy(Rig.ROUTE.source(), new byte[0]));
        }
        loop.postPacket(Packet.of(Packet.Kind.HELD, Rig.ROUTE.source(), new byte[0]));
        loop.postPacket(Packet.of(Packet.Kind.FLOOD, Rig.ROUTE.source(), new byte[0]));
        loop.postReading(noting("reading"));
        loop.post(noting("event"));
        assertTrue(loop.isBehind());
        stall.countDown();

        await(() -> handled.size() == EngineLoop.MAX_QUEUED + 4);
        assertTrue(handled.subList(0, EngineLoop.BATCH + 4)
                .containsAll(List.of(Packet.Kind.HELD, Packet.Kind.FLOOD, "reading", "event")));
        assertFalse(loop.isBehind());
        assertEquals(7, loop.counters().get("queueLimit"));
        assertEquals("copiesLost", loop.warning().orElseThrow().kind());
    }

    @Test
    void anOrderThatTimedOutNeverRunsButAStoredChangeDoes() {
        assertThrows(IllegalStateException.class, () -> loop.ask(target -> handled.add("order")));
        loop.insist(noting("stored"));
        stall.countDown();

        await(() -> !handled.isEmpty());
        assertEquals(List.of("stored"), handled);
    }
}
