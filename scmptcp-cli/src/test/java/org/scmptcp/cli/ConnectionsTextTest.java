package org.scmptcp.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.onlab.packet.IpAddress;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.SubflowInfo;

class ConnectionsTextTest {
    @Test
    void showsEachSubflowWithItsSwitchesNamesAsPlainText() {
        DeviceId named = DeviceId.deviceId("of:1");
        Device device = mock(Device.class);
        when(device.annotations()).thenReturn(DefaultAnnotations.builder().set("name", "sat\u001b[1m").build());
        DeviceService devices = mock(DeviceService.class);
        when(devices.getDevice(named)).thenReturn(device);
        SubflowInfo subflow = SubflowInfo.builder().src(IpAddress.valueOf("2001:db8::1")).srcPort(40_000)
                .dst(IpAddress.valueOf("2001:db8::2")).dstPort(80).pathId(Optional.of(1)).openedByServer(false)
                .state(SubflowInfo.State.ACTIVE).path(List.of(named, DeviceId.deviceId("of:2"))).build();

        assertEquals(List.of(
                "id=c, version=1, serverToken=000000ff, maxSubflows=unannounced, subflows=1",
                "  [2001:db8::1]:40000 > [2001:db8::2]:80, pathId=1, state=active, path=sat?[1m > of:2"),
                new ConnectionsText(devices).lines(List.of(ConnectionInfo.of(
                        "c", 1, Optional.empty(), Optional.of(255), Optional.empty(), List.of(subflow)))));
    }
}
