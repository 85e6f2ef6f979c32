package org.scmptcp.app;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.onlab.packet.Ethernet;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.packet.DefaultInboundPacket;
import org.onosproject.net.packet.DefaultPacketContext;
import org.onosproject.net.packet.InboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.wire.Frame;

class PacketTapTest {
    private static final Optional<Long> FOREIGN = Optional.of(8L << 48 | 0xffff_ffffL);

    private static final long MIRROR = 7;

    private final List<Packet.Kind> taken = new ArrayList<>();
    private final SortedMap<Integer, PacketProcessor> processors = new TreeMap<>();

    @BeforeEach
    void setUp() {
        PacketService service = mock(PacketService.class);
        doAnswer(call -> processors.put(call.getArgument(1), call.getArgument(0)))
                .when(service).addProcessor(any(), anyInt());
        new PacketTap(service, (device, cookie) -> cookie == MIRROR, packet -> taken.add(packet.kind())).start();
    }

    /** Tells whether an application such as fwd is left to deal with it. */
    private boolean reachesOthers(Optional<Long> cookie, int etherType, boolean theyDeal) {
        InboundPacket in = new DefaultInboundPacket(ConnectPoint.fromString("of:1/1"), null,
                ByteBuffer.allocate(60).putShort(12, (short) etherType), cookie);
        PacketContext context = new DefaultPacketContext(0, in, null, false) {
            @Override
            public void send() {
                block();
            }
        };
        AtomicBoolean reached = new AtomicBoolean();
        processors.put(PacketProcessor.director(0), seen -> {
            reached.set(!seen.isHandled());
            if (theyDeal) {
                seen.send();
            }
        });
        processors.values().forEach(processor -> processor.process(context));
        return reached.get();
    }

    @Test
    void copiesAreTakenOnceAndHiddenFromOthersUnlessTheyAreArp() {
        for (Copy reason : Copy.values()) {
            taken.clear();
            Optional<Long> cookie = Optional.of(reason.cookie(9L << 48 | 1234));
            assertFalse(reachesOthers(cookie, Frame.IPV4, false));
            assertTrue(reachesOthers(cookie, Frame.ARP, false));
            assertEquals(List.of(reason.kind(), reason.kind()), taken);
        }
    }

    @Test
    void anotherRulesPacketIsTakenOnlyIfNobodyDealsWithIt() {
        assertTrue(reachesOthers(FOREIGN, Frame.IPV4, true));
        assertTrue(reachesOthers(FOREIGN, Ethernet.TYPE_LLDP, false));
        assertTrue(reachesOthers(Optional.of(MIRROR), Frame.IPV4, false));
        assertEquals(List.of(), taken);
        assertTrue(reachesOthers(FOREIGN, Frame.IPV4, false));
        assertTrue(reachesOthers(Optional.empty(), Frame.ARP, false));
        assertTrue(reachesOthers(FOREIGN, Frame.ARP, true));
        assertEquals(List.of(Packet.Kind.UNCLAIMED, Packet.Kind.UNCLAIMED, Packet.Kind.BYPASSED), taken);
    }
}
