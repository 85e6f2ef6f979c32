package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.onlab.util.Bandwidth;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.DefaultLink;
import org.onosproject.net.DefaultPort;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.BandwidthCapacity;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.provider.ProviderId;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

class TopologyReaderTest {
    private static final ProviderId PROVIDER = new ProviderId("of", "test");

    private final DeviceService devices = mock(DeviceService.class);
    private final LinkService links = mock(LinkService.class);
    private final NetworkConfigService configs = mock(NetworkConfigService.class);

    /** A switch with two ports of 1000 Mbit/s, one that is down, and its local port. */
    private Device device(String id) {
        Device device = new DefaultDevice(PROVIDER, DeviceId.deviceId(id), Device.Type.SWITCH, "", "", "", "", null);
        when(devices.getPorts(device.id())).thenReturn(Stream.of(1L, 2L, 3L, PortNumber.LOCAL.toLong())
                .map(n -> new DefaultPort(device, PortNumber.portNumber(n), n != 3,
                        org.onosproject.net.Port.Type.COPPER, 1000))
                .collect(toList()));
        return device;
    }

    private static org.onosproject.net.Link link(String src, String dst, String key, String value) {
        return DefaultLink.builder().providerId(PROVIDER).type(org.onosproject.net.Link.Type.DIRECT)
                .src(ConnectPoint.deviceConnectPoint(src)).dst(ConnectPoint.deviceConnectPoint(dst))
                .annotations(DefaultAnnotations.builder().set(key, value).build()).build();
    }

    @Test
    void capacityComesFromTheConfigurationAndElseFromPortSpeed() {
        List<Device> both = List.of(device("of:1"), device("of:2"));
        when(devices.getAvailableDevices()).thenReturn(both);
        when(links.getLinks()).thenReturn(List.of(
                link("of:1/1", "of:2/1", "bandwidth", "25"), link("of:2/1", "of:1/1", "latency", "20000000")));
        BandwidthCapacity access = mock(BandwidthCapacity.class);
        when(access.capacity()).thenReturn(Bandwidth.mbps(0.5));
        when(configs.getConfig(ConnectPoint.deviceConnectPoint("of:1/2"), BandwidthCapacity.class)).thenReturn(access);

        TopologyReader reader = new TopologyReader(devices, links, configs);
        Topology topology = reader.topology();

        Link back = Link.of(Port.of("of:2", 1), Port.of("of:1", 1));
        assertEquals(25e6, topology.capacityBps(back.dst()));
        assertEquals(1e9, topology.capacityBps(back.src()));
        assertEquals(0.5e6, topology.capacityBps(Port.of("of:1", 2)));
        assertEquals(20, topology.edge(back).orElseThrow().delayMs());
        assertEquals(List.of(back), reader.linksWithoutCapacity());
        assertEquals(Set.of(Port.of("of:1", 2), Port.of("of:2", 2)), topology.hostPorts());
    }
}
