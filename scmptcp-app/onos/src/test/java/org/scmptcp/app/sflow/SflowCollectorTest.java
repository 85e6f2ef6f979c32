package org.scmptcp.app.sflow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.onosproject.cfg.ComponentConfigService;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.settings.SettingsBinder;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.wire.Address;

/** Real sockets, on loopback. */
@Timeout(60)
class SflowCollectorTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

    private final EngineLoop loop = Loops.of(new Engine("node", new MemoryConnectionStore()));
    private final Lifetime lifetime = Rig.lifetime();
    private volatile boolean clustered;
    private volatile boolean leads;
    private final BlockingQueue<byte[]> relayed = new LinkedBlockingQueue<>();
    private final SflowCollector collector = new SflowCollector(SflowConfigTest.switches("127.0.0.1:1", null),
            () -> clustered, () -> Optional.of(loop).filter(own -> leads), (source, bytes) -> relayed.add(bytes),
            new FaultLog(), InetAddress.getLoopbackAddress());
    private final SettingsBinder binder =
            new SettingsBinder(mock(ComponentConfigService.class), "component", collector::moveTo, () -> { });

    @BeforeEach
    void start() {
        collector.start(lifetime);
    }

    @AfterEach
    void stop() {
        lifetime.stop();
        loop.stop();
    }

    @ParameterizedTest
    @ValueSource(strings = {"taken", "localhost:6343", "127.0.0.1", "127.0.0.1:0", "::1:6343"})
    void aBadAddressIsRefusedAndTheOldOneStays(String text) throws IOException, InterruptedException {
        InetSocketAddress first = freeAddress();
        binder.apply(Map.of("sflowAddress", "127.0.0.1:" + first.getPort()));
        try (DatagramSocket taken = new DatagramSocket(ANY_PORT)) {
            binder.apply(Map.of("sflowAddress", text.replace("taken", "127.0.0.1:" + taken.getLocalPort())));
        }
        assertTrue(Iterables.getOnlyElement(binder.warnings()).problem()
                .startsWith("Refused the setting sflowAddress: "));
        assertEquals(Optional.of(first), binder.current().get(Settings.SFLOW_ADDRESS));
        assertCollectsAt(first);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stoppingOrAnEmptyAddressLeavesNoThreadOrSocket(boolean stop) throws IOException, InterruptedException {
        InetSocketAddress address = freeAddress();
        collector.listenOrWarn(Optional.of(address));
        assertCollectsAt(address);
        assertTrue(threadRuns());

        if (stop) {
            lifetime.stop();
        } else {
            binder.apply(Map.of("sflowAddress", ""));
        }
        assertFalse(threadRuns());
        new DatagramSocket(address).close();
    }

    @Test
    void aPortThatIsTakenAtTheStartIsOnlyAWarning() throws IOException {
        try (DatagramSocket taken = new DatagramSocket(ANY_PORT)) {
            collector.listenOrWarn(Optional.of((InetSocketAddress) taken.getLocalSocketAddress()));
            assertTrue(collector.warning().orElseThrow().problem().contains("UDP port " + taken.getLocalPort()));
        }
        collector.moveTo(Optional.of(freeAddress()));
        assertEquals(Optional.empty(), collector.warning());
    }

    @Test
    void aFollowerPassesDatagramsOnAndTheLeaderTakesEachOnce() throws IOException, InterruptedException {
        clustered = true;
        InetSocketAddress address = freeAddress();
        collector.listenOrWarn(Optional.of(address));
        byte[] sent = ByteBuffer.allocate(28).putInt(5).putInt(1).put(address.getAddress().getAddress()).array();
        try (DatagramSocket socket = new DatagramSocket(ANY_PORT)) {
            socket.send(new DatagramPacket(sent, sent.length, address));
        }
        byte[] bytes = relayed.take();

        leads = true;
        Stream.of("10.0.0.9", "127.0.0.1", "127.0.0.1", "127.0.0.1")
                .forEach(source -> collector.take(Address.parse(source), bytes, bytes.length));
        assertEquals(Map.of("sflowWrongSource", 1L, "sflowDatagrams", 1L, "sflowDuplicate", 2L),
                Maps.filterValues(collector.counters(), count -> count > 0));
    }

    private void assertCollectsAt(InetSocketAddress address) throws IOException, InterruptedException {
        ByteBuffer empty = ByteBuffer.allocate(28).putInt(5).putInt(1).put(address.getAddress().getAddress());
        try (DatagramSocket socket = new DatagramSocket(ANY_PORT)) {
            socket.send(new DatagramPacket(empty.array(), 27, address));
            socket.send(new DatagramPacket(empty.array(), 28, address));
        }
        while (collector.counters().get("sflowDatagrams") == 0) {
            Thread.sleep(5);
        }
        assertEquals(1, collector.counters().get("sflowMalformed"));
    }

    private static boolean threadRuns() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName)
                .anyMatch(SflowCollector.THREAD_NAME::equals);
    }

    private static InetSocketAddress freeAddress() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(ANY_PORT)) {
            return (InetSocketAddress) socket.getLocalSocketAddress();
        }
    }
}
