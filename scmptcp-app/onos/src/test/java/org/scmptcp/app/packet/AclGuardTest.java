package org.scmptcp.app.packet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.onlab.packet.Ethernet;
import org.onlab.packet.ICMP6;
import org.onlab.packet.IPv6;
import org.onlab.packet.IpAddress;
import org.onlab.packet.ndp.NeighborSolicitation;
import org.onosproject.app.ApplicationService;
import org.onosproject.app.ApplicationState;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.Host;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.host.HostService;
import org.onosproject.net.packet.DefaultInboundPacket;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketRequest;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.testing.Rig;

class AclGuardTest {
    private static final ApplicationId ACL = new DefaultApplicationId(3, AclGuard.ACL);
    private static final long OURS = Copy.RESOLUTION.cookie(9L << 48);

    private final ApplicationService applications = mock(ApplicationService.class);
    private final PacketService packets = mock(PacketService.class);
    private final HostService hosts = mock(HostService.class);
    private final AclGuard guard = new AclGuard(applications, packets, hosts);
    private PacketProcessor processor;

    @BeforeEach
    void startBesideTheAcl() {
        when(applications.getId(AclGuard.ACL)).thenReturn(ACL);
        when(applications.getState(ACL)).thenReturn(ApplicationState.ACTIVE);
        doAnswer(call -> processor = call.getArgument(0)).when(packets).addProcessor(any(), anyInt());
        guard.start(Rig.lifetime());
    }

    @Test
    void onlyOurOwnCopiesLoseTheirAddresses() {
        assertFalse(showsAddresses(OURS));
        assertTrue(showsAddresses(8L << 48));
    }

    @Test
    void nothingIsHiddenWithoutTheAcl() {
        when(applications.getState(ACL)).thenReturn(ApplicationState.INSTALLED);
        knowHost("fe80::1");
        assertTrue(showsAddresses(OURS));
        assertEquals(Optional.empty(), guard.warning());
    }

    @Test
    void nothingIsHiddenFromAnApplicationThatAskedForIpv6() {
        PacketRequest request = mock(PacketRequest.class);
        when(request.selector()).thenReturn(DefaultTrafficSelector.builder().matchEthType(Ethernet.TYPE_IPV6).build());
        when(packets.getRequests()).thenReturn(List.of(request));
        guard.review();
        assertTrue(showsAddresses(OURS));
    }

    @Test
    void anAddressThatWasLearnedEarlierIsWarnedOf() {
        knowHost("10.0.0.1");
        assertEquals(Optional.empty(), guard.warning());
        knowHost("fe80::1");
        assertEquals("aclDisabled", guard.warning().orElseThrow().kind());
    }

    private void knowHost(String address) {
        Host host = mock(Host.class);
        when(host.ipAddresses()).thenReturn(Set.of(IpAddress.valueOf(address)));
        when(hosts.getHosts()).thenReturn(List.of(host));
        guard.review();
    }

    private boolean showsAddresses(long cookie) {
        ICMP6 message = new ICMP6();
        message.setPayload(new NeighborSolicitation());
        Ethernet frame = new Ethernet();
        frame.setPayload(new IPv6().setPayload(message));
        PacketContext context = mock(PacketContext.class);
        when(context.inPacket()).thenReturn(new DefaultInboundPacket(
                ConnectPoint.fromString("of:1/1"), frame, ByteBuffer.allocate(0), Optional.of(cookie)));
        processor.process(context);
        return message.getPayload() != null;
    }
}
