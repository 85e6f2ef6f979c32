package org.scmptcp.app.topology;

import static java.util.stream.Collectors.toList;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.net.DefaultHost;
import org.onosproject.net.Host;
import org.onosproject.net.HostId;
import org.onosproject.net.HostLocation;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.host.HostService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.provider.ProviderId;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.Records;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;

class NetworkWatcherTest {
    @Test
    void theHostsOnRecordComeBeforeThoseThatMayBeMadeUp() {
        List<Host> found = Stream.of(1, 2).map(MacAddress::valueOf).map(mac -> new DefaultHost(ProviderId.NONE,
                HostId.hostId(mac), mac, VlanId.NONE, new HostLocation(Translation.point(Rig.ROUTE.source()), 0),
                Set.of())).collect(toList());
        HostService hosts = mock(HostService.class);
        when(hosts.getHosts()).thenReturn(found);
        found.forEach(host -> when(hosts.getHost(host.id())).thenReturn(host));
        Engine engine = mock(Engine.class);

        new NetworkWatcher(mock(DeviceService.class), mock(LinkService.class), hosts, mock(NetworkConfigService.class),
                mock(Records.class), Loops.immediate(engine)).start(Rig.lifetime(), found.get(1).id()::equals);

        InOrder order = inOrder(engine);
        Lists.reverse(found).forEach(
                host -> order.verify(engine).hostSeen(0, Translation.hostKey(host.id()), Rig.ROUTE.source()));
    }
}
