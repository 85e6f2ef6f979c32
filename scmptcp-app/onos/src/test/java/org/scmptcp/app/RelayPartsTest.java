package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.onosproject.net.Host;
import org.onosproject.net.HostId;
import org.onosproject.net.HostLocation;
import org.onosproject.net.host.HostService;
import org.scmptcp.engine.topology.Port;

class RelayPartsTest {
    private static final Port A = Port.of("of:1", 9);
    private static final Port B = Port.of("of:2", 9);
    private static final long EVERYONE = -1;

    private final HostService hosts = mock(HostService.class);
    private final List<Port> sent = new ArrayList<>();
    private long nowMs = 5000;
    private final Stopgap stopgap =
            new Stopgap(hosts, () -> Set.of(A, B), (port, frame) -> sent.add(port), () -> nowMs);

    private static byte[] frame(long dstMac, int serial) {
        return ByteBuffer.allocate(20).putLong(dstMac << 16).putInt(16, serial).array();
    }

    @Test
    void theOutboxKeepsTheOrderInBoundedBatchesThoughOneFails() {
        Deque<Runnable> tasks = new ArrayDeque<>();
        List<List<Integer>> batches = new ArrayList<>();
        Outbox<Integer> outbox = new Outbox<>(tasks::add, item -> 1024 - Outbox.ITEM_BYTES, batch -> {
            batches.add(batch);
            if (batches.size() == 1) {
                throw new IllegalStateException();
            }
        });
        List<Integer> taken = IntStream.range(0, 20_000).filter(outbox::offer).boxed().collect(toList());
        assertEquals(List.of(Outbox.MAX_BYTES / 1024, 1), List.of(taken.size(), tasks.size()));

        assertThrows(IllegalStateException.class, tasks.remove()::run);
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        assertEquals(taken, batches.stream().flatMap(List::stream).collect(toList()));
        assertEquals(Outbox.MAX_BYTES / Outbox.BATCH_BYTES, batches.size());
        assertTrue(outbox.offer(0) && tasks.size() == 1);
    }

    @Test
    void withoutALeaderAFrameGoesToItsHostAlone() {
        Host host = mock(Host.class);
        HostLocation location = new HostLocation(Translation.point(B), 0);
        when(host.location()).thenReturn(location);
        when(host.locations()).thenReturn(Set.of(location));
        when(hosts.getHost(HostId.hostId("00:00:00:00:00:02/None"))).thenReturn(host);

        assertTrue(stopgap.deliver(Rig.LINK.src(), frame(2, 0)));
        assertFalse(stopgap.deliver(B, frame(2, 0)));
        assertFalse(stopgap.deliver(A, new byte[3]));
        assertEquals(List.of(B), sent);
    }

    @Test
    void floodsComeOnlyFromHostsOnceAndAtALimitedRate() {
        assertFalse(stopgap.deliver(Rig.LINK.src(), frame(EVERYONE, -1)));
        assertTrue(stopgap.deliver(A, frame(7, -1)));
        assertFalse(stopgap.deliver(B, frame(7, -1)));
        assertEquals(List.of(B), sent);

        nowMs += 1000;
        assertEquals(Stopgap.FLOODS_PER_S,
                IntStream.range(0, 1000).filter(serial -> stopgap.deliver(A, frame(EVERYONE, serial))).count());
    }
}
