package org.scmptcp.gui.overlay;

import static java.util.stream.Collectors.toList;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.onlab.packet.IpAddress;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Page;
import org.scmptcp.api.Query;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status;
import org.scmptcp.api.SubflowInfo;

/** Values of the service API. Switches are digits, and a link leaves by the port with its far switch's number. */
final class Samples {
    private Samples() {
    }

    /** Every search finds the connections c0, c1 and so on. */
    static ScmptcpService service(List<LinkInfo> links, int connections) {
        ScmptcpService service = mock(ScmptcpService.class);
        Status status = mock(Status.class);
        when(status.connections()).thenReturn(connections);
        when(service.status()).thenReturn(status);
        when(service.links()).thenReturn(links);
        when(service.connections(any())).thenAnswer(call -> {
            Query query = call.getArgument(0);
            return Page.of(IntStream.range(query.offset(), connections).limit(query.limit())
                    .mapToObj(i -> connection("c" + i, subflow(i, "12", SubflowInfo.State.ACTIVE))).collect(toList()),
                    connections, query.offset(), query.limit());
        });
        return service;
    }

    static LinkInfo.Builder link(int from, int to, double utilisation) {
        return LinkInfo.builder().src(new ConnectPoint(device(from), PortNumber.portNumber(to)))
                .dst(new ConnectPoint(device(to), PortNumber.portNumber(from))).capacityBps(1e6)
                .rateBps(utilisation * 1e6).loss(0).flows(1).bottleneck(false)
                .source(Optional.of(LinkInfo.Source.SFLOW)).ageMs(Optional.of(0L));
    }

    static SubflowInfo subflow(int srcPort, String path, SubflowInfo.State state) {
        return SubflowInfo.builder().src(IpAddress.valueOf("10.0.0.1")).srcPort(srcPort)
                .dst(IpAddress.valueOf("fd00::2")).dstPort(80).vlan(Optional.empty()).pathId(Optional.empty())
                .openedByServer(false).state(state)
                .path(path.chars().mapToObj(digit -> device(digit - '0')).collect(toList())).build();
    }

    static ConnectionInfo connection(String id, SubflowInfo... subflows) {
        return ConnectionInfo.of(id, 1, Optional.empty(), Optional.of(0xcafe0000 + subflows[0].srcPort()),
                Optional.of(5), List.of(subflows));
    }

    private static DeviceId device(int number) {
        return DeviceId.deviceId("of:" + number);
    }
}
