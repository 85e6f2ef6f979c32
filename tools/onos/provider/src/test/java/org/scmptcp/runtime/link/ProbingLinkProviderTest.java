package org.scmptcp.runtime.link;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.DefaultLink;
import org.onosproject.net.DefaultPort;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.Link;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.packet.OutboundPacket;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.runtime.OpenFlowIds;

/** The provider's two timed tasks, called directly, on two switches with one cable. */
class ProbingLinkProviderTest {
    private static final ConnectPoint NEAR = ConnectPoint.deviceConnectPoint("of:0000000000000001/1");
    private static final ConnectPoint FAR = ConnectPoint.deviceConnectPoint("of:0000000000000002/1");

    private final ProbingLinkProvider provider = new ProbingLinkProvider();
    private final List<Link> known = new ArrayList<>();
    private final List<DeviceId> probedFrom = new ArrayList<>();

    @BeforeEach
    void wire() {
        provider.probes = new Probes("secret");
        provider.devices = mock(DeviceService.class);
        provider.links = mock(LinkService.class);
        provider.mastership = mock(MastershipService.class);
        provider.packets = mock(PacketService.class);
        when(provider.devices.getAvailableDevices())
                .thenReturn(Stream.of(NEAR, FAR).map(ProbingLinkProviderTest::device).collect(toList()));
        when(provider.devices.isAvailable(any())).thenReturn(true);
        for (ConnectPoint end : List.of(NEAR, FAR)) {
            when(provider.devices.getPort(end)).thenReturn(new DefaultPort(device(end), end.port(), true));
        }
        when(provider.links.getActiveLinks()).thenReturn(known);
        when(provider.mastership.isLocalMaster(any())).thenReturn(true);
        doAnswer(call -> probedFrom.add(call.<OutboundPacket>getArgument(0).sendThrough()))
                .when(provider.packets).emit(any());
    }

    @Test
    void aLinkThatIsKnownOneWayIsProbedFromItsOtherEndAtEveryCheck() {
        find(NEAR, FAR);
        provider.checkAges();
        provider.checkAges();
        assertEquals(2, probedFrom.stream().filter(FAR.deviceId()::equals).count());
    }

    @Test
    void aLinkThatAnotherNodeHasHeardTheOtherWayIsLeftAlone() {
        when(provider.mastership.isLocalMaster(NEAR.deviceId())).thenReturn(false);
        find(NEAR, FAR);
        find(FAR, NEAR);
        provider.checkAges();
        assertEquals(0, probedFrom.stream().filter(FAR.deviceId()::equals).count());
    }

    private void find(ConnectPoint src, ConnectPoint dst) {
        Link link = DefaultLink.builder().providerId(OpenFlowIds.PROVIDER).src(src).dst(dst).type(Link.Type.DIRECT)
                .build();
        known.add(link);
        when(provider.links.getLink(src, dst)).thenReturn(link);
        provider.probeAll();
        probedFrom.clear();
    }

    private static Device device(ConnectPoint end) {
        return new DefaultDevice(OpenFlowIds.PROVIDER, end.deviceId(), Device.Type.SWITCH, "", "", "", "", null);
    }
}
