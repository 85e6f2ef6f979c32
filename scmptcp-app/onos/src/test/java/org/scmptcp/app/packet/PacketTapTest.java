package org.scmptcp.app.packet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.onlab.packet.DeserializationException;
import org.onlab.packet.Ethernet;
import org.onlab.packet.MacAddress;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Host;
import org.onosproject.net.host.HostService;
import org.onosproject.net.packet.DefaultInboundPacket;
import org.onosproject.net.packet.DefaultPacketContext;
import org.onosproject.net.packet.InboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.app.foreign.ForeignRules;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.wire.Frame;

class PacketTapTest {
    private static final Optional<Long> FOREIGN = Optional.of(8L << 48 | 0xffff_ffffL);

    private static final long MIRROR = 7;
    private static final long YIELD = Copy.RESOLUTION.cookie(2L << 48);
    private static final MacAddress SENDER = MacAddress.valueOf(1);

    private final List<Packet.Kind> taken = new ArrayList<>();
    private final List<Probe> probes = new ArrayList<>();
    /** As a host provider sees them. */
    private final Set<MacAddress> senders = new HashSet<>();
    private final HostService hosts = mock(HostService.class);
    private final SortedMap<Integer, PacketProcessor> processors = new TreeMap<>();

    @BeforeEach
    void setUp() {
        PacketService service = mock(PacketService.class);
        doAnswer(call -> processors.put(call.getArgument(1), call.getArgument(0)))
                .when(service).addProcessor(any(), anyInt());
        ForeignRules foreign = mock(ForeignRules.class);
        when(foreign.forwards(any(), eq(MIRROR))).thenReturn(true);
        when(foreign.isYield(YIELD)).thenReturn(true);
        new PacketTap(service, hosts, foreign, packet -> taken.add(packet.kind()), (port, probe) -> probes.add(probe))
                .start(Rig.lifetime());
    }

    private static byte[] labelled() {
        return new Ethernet().setDestinationMACAddress("3e:ff:12:30:00:06").setSourceMACAddress(SENDER)
                .setVlanID((short) (Label.ARRIVED_VID + 2)).setEtherType((short) 0x8863).setPad(true).serialize();
    }

    /** Tells whether an application such as fwd is left to deal with it. */
    private boolean reachesOthers(Optional<Long> cookie, int etherType, boolean theyDeal) {
        return reachesOthers(cookie, ByteBuffer.allocate(60).putShort(12, (short) etherType), null, theyDeal);
    }

    private boolean reachesOthers(Optional<Long> cookie, byte[] frame) throws DeserializationException {
        Ethernet parsed = Ethernet.deserializer().deserialize(frame, 0, frame.length);
        processors.put(PacketProcessor.advisor(1), seen -> senders.add(parsed.getSourceMAC()));
        return reachesOthers(cookie, ByteBuffer.wrap(frame), parsed, false);
    }

    private boolean reachesOthers(Optional<Long> cookie, ByteBuffer frame, Ethernet parsed, boolean theyDeal) {
        InboundPacket in = new DefaultInboundPacket(ConnectPoint.fromString("of:1/1"), parsed, frame, cookie);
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
    void aLabelledFrameShowsNoHostAndReachesNoApplication() throws DeserializationException {
        assertFalse(reachesOthers(Optional.of(MIRROR), labelled()));
        assertFalse(reachesOthers(Optional.of(YIELD), labelled()));
        assertFalse(taken.contains(Packet.Kind.UNCLAIMED));
        taken.clear();
        assertFalse(reachesOthers(FOREIGN, labelled()));
        assertEquals(List.of(Packet.Kind.UNCLAIMED), taken);
        assertEquals(Set.of(MacAddress.BROADCAST), senders);
    }

    @Test
    void aLabelIsInTheOuterOfTwoTags() throws DeserializationException {
        Ethernet frame = Ethernet.deserializer().deserialize(labelled(), 0, labelled().length);
        assertFalse(reachesOthers(FOREIGN, frame.setQinQVID(frame.getVlanID()).setVlanID((short) 7).serialize()));
    }

    @Test
    void aHostsOwnFrameInTheLabelsVlansIsLeftAsItIs() throws DeserializationException {
        reachesOthers(Optional.of(Copy.STRANGER.cookie(9L << 48)), labelled());
        when(hosts.getConnectedHosts(any(ConnectPoint.class))).thenReturn(Set.of(mock(Host.class)));
        assertTrue(reachesOthers(FOREIGN, labelled()));
        assertEquals(Set.of(SENDER), senders);
    }

    @Test
    void aProbeCountsOnlyIfItIsWhole() throws DeserializationException {
        for (Probe probe : Probe.values()) {
            assertFalse(reachesOthers(FOREIGN, probe.frame()));
        }
        assertEquals(List.of(), taken);
        reachesOthers(FOREIGN, Arrays.copyOf(Probe.FULL_LABELLED.frame(), Probe.FULL_BYTES - 4));
        assertEquals(List.of(Probe.values()), probes);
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
