package org.scmptcp.app.topology;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.onosproject.net.Link.Type.DIRECT;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.onlab.util.Bandwidth;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.DefaultLink;
import org.onosproject.net.DefaultPort;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.config.NetworkConfigEvent;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.BandwidthCapacity;
import org.onosproject.net.config.basics.InterfaceConfig;
import org.onosproject.net.config.basics.PortAnnotationConfig;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.provider.ProviderId;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Frame;

class TopologyReaderTest {
    private static final ProviderId PROVIDER = new ProviderId("of", "test");
    private static final Port ONE = Port.of("of:1", 1);
    private static final Port TWO = Port.of("of:2", 1);

    private final DeviceService devices = mock(DeviceService.class);
    private final LinkService links = mock(LinkService.class);
    private final NetworkConfigService configs = mock(NetworkConfigService.class);
    private final Map<DeviceId, Device> available = new HashMap<>();
    private final Map<ConnectPoint, org.onosproject.net.Port> ports = new HashMap<>();
    private final List<org.onosproject.net.Link> found = new ArrayList<>();
    private Path recordPath;
    private RecordFile records;
    private LinkPorts linkPorts;

    @BeforeEach
    void connectTwoSwitches(@TempDir Path folder) {
        when(devices.getAvailableDevices()).thenReturn(available.values());
        when(devices.isAvailable(any())).thenAnswer(call -> available.containsKey(call.<DeviceId>getArgument(0)));
        when(devices.getDevice(any())).thenAnswer(call -> available.get(call.<DeviceId>getArgument(0)));
        when(devices.getPort(any())).thenAnswer(call -> ports.get(call.<ConnectPoint>getArgument(0)));
        when(devices.getPorts(any())).thenAnswer(call -> List.copyOf(
                Maps.filterKeys(ports, point -> point.deviceId().equals(call.getArgument(0))).values()));
        when(configs.getSubjects(any(), any())).thenAnswer(call -> Set.copyOf(ports.keySet()));
        when(links.getLinks()).thenReturn(found);
        connect("of:1", Device.Type.SWITCH);
        connect("of:2", Device.Type.SWITCH);
        recordPath = folder.resolve("records");
        open();
    }

    @AfterEach
    void close() {
        records.close();
    }

    private void open() {
        records = new RecordFile(recordPath, new FaultLog());
        linkPorts = new LinkPorts(records, devices);
    }

    /** A device with two ports of 1000 Mbit/s, one that is down, and its local port. */
    private void connect(String id, Device.Type type) {
        Device device = new DefaultDevice(PROVIDER, DeviceId.deviceId(id), type, "", "", "", "", null);
        available.put(device.id(), device);
        Stream.of(1L, 2L, 3L, PortNumber.LOCAL.toLong()).forEach(n -> set(Port.of(id, n), n != 3, "first"));
    }

    private void set(Port port, boolean up, String address) {
        ports.put(Translation.point(port), new DefaultPort(available.get(Translation.device(port)),
                Translation.number(port), up, org.onosproject.net.Port.Type.COPPER, 1000,
                DefaultAnnotations.builder().set(AnnotationKeys.PORT_MAC, address).build()));
    }

    private void link(Port src, Port dst, org.onosproject.net.Link.Type type, String key, String value) {
        found.add(DefaultLink.builder().providerId(PROVIDER).type(type).src(Translation.point(src))
                .dst(Translation.point(dst)).annotations(DefaultAnnotations.builder().set(key, value).build()).build());
    }

    private void join(Port one, Port other, org.onosproject.net.Link.Type type) {
        link(one, other, type, "bandwidth", "25");
        link(other, one, type, "latency", "20000000");
    }

    private TopologyReader reader() {
        PortConfigs copy = new PortConfigs();
        copy.load(configs);
        return new TopologyReader(devices, links, new SwitchPorts(devices, copy).read(), linkPorts::update);
    }

    private Topology read() {
        return reader().topology();
    }

    private void loseTheLink() {
        join(ONE, TWO, DIRECT);
        read();
        found.clear();
    }

    private Set<Port> linkPortsAfter(int reviews) {
        read();
        IntStream.range(0, reviews).forEach(review -> linkPorts.review());
        return read().linkPorts();
    }

    @Test
    void onlyASwitchThatHasChangedIsReadAgain() {
        SwitchPorts kept = new SwitchPorts(devices, new PortConfigs());
        kept.read();
        set(ONE, false, "first");
        set(TWO, false, "first");
        kept.changed(Translation.device(TWO));

        Topology topology = new TopologyReader(devices, links, kept.read(), linkPorts::update).topology();
        assertEquals(Set.of(Port.of("of:1", 3), TWO, Port.of("of:2", 3)), topology.downPorts());
        available.remove(Translation.device(ONE));
        assertEquals(Set.of(Translation.device(TWO)), kept.read().keySet());
    }

    @Test
    void aPortsConfigurationFollowsItsEvents() {
        PortConfigs copy = new PortConfigs();
        ConnectPoint point = Translation.point(ONE);
        BandwidthCapacity given = mock(BandwidthCapacity.class);
        when(given.capacity()).thenReturn(Bandwidth.mbps(2));

        assertEquals(Optional.of(point), copy.follow(new NetworkConfigEvent(
                NetworkConfigEvent.Type.CONFIG_ADDED, point, given, null, BandwidthCapacity.class)));
        assertEquals(Optional.of(2e6), copy.capacityBps(point));
        copy.follow(new NetworkConfigEvent(
                NetworkConfigEvent.Type.CONFIG_REMOVED, point, null, given, BandwidthCapacity.class));
        assertEquals(Optional.empty(), copy.capacityBps(point));
    }

    @Test
    void capacityComesFromTheConfigurationAndElseFromPortSpeed() {
        join(ONE, TWO, DIRECT);
        BandwidthCapacity access = mock(BandwidthCapacity.class);
        when(access.capacity()).thenReturn(Bandwidth.mbps(0.5));
        when(configs.getConfig(ConnectPoint.deviceConnectPoint("of:1/2"), BandwidthCapacity.class)).thenReturn(access);

        TopologyReader reader = reader();
        Topology topology = reader.topology();
        Link back = Link.of(TWO, ONE);
        assertEquals(25e6, topology.capacityBps(back.dst()));
        assertEquals(1e9, topology.capacityBps(back.src()));
        assertEquals(0.5e6, topology.capacityBps(Port.of("of:1", 2)));
        assertEquals(20, topology.edge(back).orElseThrow().delayMs());
        assertEquals(List.of(back), reader.linksWithoutCapacity());
        assertEquals(Set.of(Port.of("of:1", 2), Port.of("of:2", 2)), topology.hostPorts());
    }

    @Test
    void aHostPortReceivesAsFastAsItSendsUnlessItsAnnotationSaysOtherwise() {
        when(configs.getConfig(Translation.point(ONE), PortAnnotationConfig.class))
                .thenReturn(new PortAnnotationConfig(Translation.point(ONE)).annotation("upMbps", "2.5"));
        Topology topology = read();
        assertEquals(List.of(1e9, 2.5e6, 1e9),
                List.of(topology.capacityBps(ONE), topology.upBps(ONE), topology.upBps(TWO)));
    }

    @Test
    void otherDevicesAndIndirectLinksAreNotOursAndLeadToNoHosts() {
        connect("netconf:3", Device.Type.SWITCH);
        connect("of:4", Device.Type.ROADM);
        join(ONE, TWO, org.onosproject.net.Link.Type.INDIRECT);
        join(Port.of("of:1", 2), Port.of("netconf:3", 1), DIRECT);

        Topology topology = read();
        assertEquals(List.of("of:1", "of:2"), topology.switches());
        assertEquals(List.of(), topology.edges());
        assertEquals(Set.of(ONE, TWO, Port.of("of:1", 2)), topology.linkPorts());
        assertEquals(Set.of(Port.of("of:2", 2)), topology.hostPorts());
    }

    private Optional<PortVlans> vlans(String interfaces) throws IOException {
        InterfaceConfig config = new InterfaceConfig();
        ObjectMapper mapper = new ObjectMapper();
        config.init(Translation.point(ONE), "interfaces", mapper.readTree(interfaces.replace('\'', '"')), mapper, null);
        when(configs.getConfig(Translation.point(ONE), InterfaceConfig.class)).thenReturn(config);
        return Optional.ofNullable(read().vlans().get(ONE));
    }

    @Test
    void interfacesGiveAPortItsVlans() throws IOException {
        assertEquals(Optional.of(PortVlans.of(Set.of(), Optional.of(10))), vlans("[{'vlan-untagged': 10}]"));
        assertEquals(Optional.of(PortVlans.of(Set.of(5, 6), Optional.empty())), vlans("[{'vlan': 5}, {'vlan': 6}]"));
        assertEquals(Optional.of(PortVlans.of(Set.of(5, 6), Optional.of(7))),
                vlans("[{'vlan-tagged': [5, 6], 'vlan-native': 7}, {'name': 'bare'}]"));
        assertEquals(Optional.of(PortVlans.of(Set.of(5), Optional.of(Frame.UNTAGGED))),
                vlans("[{'vlan': 5}, {'name': 'bare'}]"));
        assertEquals(Optional.empty(), vlans("[{'ips': ['10.0.0.1/24']}]"));
    }

    @Test
    void aLinkThatTimedOutKeepsItsPortsAndBringsAWarning() {
        loseTheLink();
        assertEquals(Set.of(ONE, TWO), linkPortsAfter(LinkPorts.REVIEWS_TO_WARN - 1));
        assertEquals(Optional.empty(), linkPorts.warning());
        linkPorts.review();
        assertTrue(linkPorts.warning().orElseThrow().problem().contains("of:1/1"));

        join(ONE, TWO, DIRECT);
        linkPortsAfter(1);
        assertEquals(Optional.empty(), linkPorts.warning());
    }

    @Test
    void aPortWhosePeerIsAwayStaysALinkPortAcrossARestart() {
        loseTheLink();
        records.close();
        available.remove(Translation.device(TWO));
        set(ONE, false, "first");
        open();
        linkPortsAfter(LinkPorts.REVIEWS_TO_RELEASE - 1);
        set(ONE, true, "first");
        assertEquals(Set.of(ONE), linkPortsAfter(100));

        linkPorts.forget(Translation.device(TWO));
        assertEquals(Set.of(), read().linkPorts());
    }

    @Test
    void aPortThatStaysDownIsReleasedAndThenItsPeer() {
        loseTheLink();
        set(ONE, false, "first");
        assertEquals(Set.of(TWO), linkPortsAfter(LinkPorts.REVIEWS_TO_RELEASE));
        set(ONE, true, "first");
        assertEquals(Set.of(), linkPortsAfter(LinkPorts.REVIEWS_TO_RELEASE));
        assertEquals(Map.of(), records.all());
    }

    @Test
    void aPortThatWasMadeAnewIsReleasedAtOnce() {
        loseTheLink();
        set(ONE, true, "second");
        assertEquals(Set.of(TWO), read().linkPorts());
    }
}
